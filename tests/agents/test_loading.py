import subprocess
import sys

RUN = """
import sys
from pathlib import Path
from pactrun.api import Pact
with Pact() as pact:
    print(pact.run(Path(sys.argv[1]), yes=True).state, *sys.modules)
"""


def test_a_job_with_no_agent_step_imports_no_agent(desk):
    contract = desk.contract("## Steps\n1. run: `touch a`\n\n## Done when\n- `test -f a`\n")
    done = subprocess.run(
        [sys.executable, "-c", RUN, contract], cwd=desk.root, env=desk.env, capture_output=True, text=True
    )
    state, *modules = done.stdout.split()
    assert state == "landed"
    assert not [name for name in modules if name.startswith(("pactrun.agents", "pactrun.engine.host"))]
