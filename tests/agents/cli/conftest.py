import json
import os
import shutil
from textwrap import dedent

import pytest

from support.agent_clis import stand_in


@pytest.fixture
def desk(desk):
    """With a PATH that cannot lead to an agent CLI of the developer's own."""
    tools = desk.folder / "tools"
    tools.mkdir()
    for name in ("git", "sh", "env", "cat", "grep", "test", "touch", "find", "xargs", "node", "bash"):
        if program := shutil.which(name):
            (tools / name).symlink_to(os.path.realpath(program))
    desk.env["PATH"] = str(tools)
    desk.home.mkdir(mode=0o700)
    return desk


@pytest.fixture
def configure(desk):
    def append(text):
        with (desk.home / "config.toml").open("a") as config:
            config.write(f"{text}\n")

    return append


@pytest.fixture
def mine(desk, configure):
    """Makes Python source the backend. It finds its task in `task`."""

    def install(source, *arguments):
        preamble = "import json, os, sys\nfrom pathlib import Path\ntask = sys.stdin.read()\n"
        stand_in(desk, "my-agent", preamble + dedent(source))
        configure(f"[backends.mine]\ncommand = {json.dumps(['my-agent', *arguments])}")
        desk.env["PACT_BACKEND"] = "mine"

    return install
