import subprocess
import sys
import threading

from pactrun.board.work.repository import Repository
from pactrun.engine import on_board
from support.planning import plan, write

LIB = {"lib.py": "def price():\n    return 1\n"}
CONTRACT = "# Add a caller\n## Steps\n1. Add use.py.\n## Done when\n- `test -e use.py` passes\n"


def test_a_job_shares_its_staged_work_hears_of_a_break_and_lands_despite_it_and_a_lease(desk, pair, provider):
    desk.use(provider, "planner")
    pair.start(LIB, {"lib.py": "def cost():\n    return 1\n"})
    ada, seen = pair.join("ada"), []
    ada.lease("use.py")
    provider.script(
        "planner",
        plan(write("use.py", "from lib import price\n"), more=True),
        lambda _: seen.append((ada.look(), (desk.root / "use.py").exists())) or plan(write("more.txt", "")),
    )
    assert desk.run(CONTRACT).state == "landed"
    first, second = provider.calls("planner")
    assert "ada's task" in first.text and "break in lib.py::price" in second.text
    ((view, landed),) = seen
    assert not landed and view.agents[0].objective == "Add a caller" and "use.py:1" in view.actions[0].text
    assert ada.look().agents[0].state == "left"


def test_a_job_alone_only_joins_and_leaves_and_loads_no_parser(desk):
    desk.commit(LIB)
    contract = desk.contract("# T\n## Steps\n1. run: `touch a`\n2. run: `touch b`\n")
    program = f"""
import pathlib, sys
from pactrun.api import Pact
pact = Pact()
print(pact.run(pathlib.Path("{contract}"), yes=True).state, "tree_sitter" in sys.modules)
print(any(f"pactrun.board.{{part}}" in sys.modules for part in ("work", "remote")), pact.store.journal.head(f"board/{{pact.settings.project.identity()}}").seq)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=desk.root, env=desk.env, capture_output=True, text=True
    )
    assert done.stdout.split() == ["landed", "False", "False", "2"], done.stderr


def test_a_job_lands_and_hears_of_its_peers_while_reading_the_repository_hangs(
    desk, pair, provider, monkeypatch
):
    desk.use(provider, "planner")
    pair.start(LIB)
    ada, released, gave_up = pair.join("ada"), threading.Event(), []
    monkeypatch.setattr(on_board, "PATIENCE", 1)
    monkeypatch.setattr(Repository, "snapshot", lambda _: gave_up.append(not released.wait(20)))
    provider.script("planner", plan(write("use.py", "")))
    try:
        assert desk.run(CONTRACT).state == "landed" and not gave_up
    finally:
        released.set()
    assert "ada's task" in provider.calls("planner")[0].text and ada.look().agents == ()


def test_the_person_is_told_of_a_break_that_the_last_action_made(desk, pair, provider):
    desk.use(provider, "planner")
    pair.start(LIB, {"lib.py": "def cost():\n    return 1\n"})
    pair.join("ada")
    provider.script("planner", plan(write("use.py", "from lib import price\n")))
    done = desk.pact("run", desk.contract(CONTRACT), "--yes")
    said = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 0 and said.count("open for this job: break in lib.py::price") == 1
