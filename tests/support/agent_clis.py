"""The real Claude Code and Codex, as installed for the tests, and stand-ins for them.

They are looked for in `.tools/npm` and never on PATH, where a developer's own signed-in copy would be.
"""

import os
import sys
import textwrap
from pathlib import Path

import pytest

from support.provider import ToolCall

BIN = Path(__file__).parents[2] / ".tools/npm/node_modules/.bin"
PROVIDER = {"claude": "anthropic", "codex": "openai"}
MODEL = {"claude": "claude-sonnet-5-6", "codex": "gpt-6.2-sol"}
"""What each asks the gateway for, by default."""


def agent_cli(name):
    """The path of `claude` or `codex`. Skips the test if it is not installed."""
    if not (BIN / name).exists():
        pytest.skip(f"{name} is not installed in .tools/npm; CONTRIBUTING.md says how")
    return BIN / name


def use_agent_cli(desk, provider, name):
    """Put the real CLI first on the desk's PATH, with `provider` behind a dummy key."""
    desk.env["PATH"] = f"{agent_cli(name).parent}{os.pathsep}{desk.env['PATH']}"
    desk.env |= provider.environ(PROVIDER[name])


def shell_call(name, script):
    """The model's reply that makes that CLI run `script`."""
    if name == "claude":
        return ToolCall("Bash", {"command": script})
    return ToolCall("exec_command", {"cmd": script})


def stand_in(desk, name, source):
    """Put a Python program called `name` first on the desk's PATH."""
    folder = desk.folder / "stand-ins"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{textwrap.dedent(source)}")
    (folder / name).chmod(0o755)
    desk.env["PATH"] = f"{folder}{os.pathsep}{desk.env['PATH']}"
