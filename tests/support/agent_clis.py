"""The real agents, as installed for the tests, and stand-ins for them.

They are looked for in `.tools` and never on PATH, where a developer's own signed-in copy would be.
"""

import os
import sys
import textwrap
from pathlib import Path

import pytest

from support.provider import ToolCall

TOOLS = Path(__file__).parents[2] / ".tools"
BIN = TOOLS / "npm/node_modules/.bin"
MORE = ("qwen", "claude-agent-acp", "codex-acp")
"""Those that only `scripts/test-agents` installs and tests. Pact has no code for the last two."""
PROVIDER = {
    **dict.fromkeys(("claude", "opencode", "claude-agent-acp"), "anthropic"),
    **dict.fromkeys(("codex", "qwen", "codex-acp"), "openai"),
    "gemini": "gemini",
}
_DEFAULTS = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-6.2-sol", "gemini": "gemini-3.8-flash"}
MODEL = {name: _DEFAULTS[provider] for name, provider in PROVIDER.items()}
"""What each asks the gateway for, by default."""


def agent_cli(name):
    """The path of its program. Skips the test if it is not installed."""
    path = TOOLS / "agents/node_modules/.bin" / name if name in MORE else BIN / name
    if not path.exists():
        pytest.skip(f"{name} is not installed in .tools; CONTRIBUTING.md says how")
    return path


def use_agent_cli(desk, provider, name):
    """Put the real CLI first on the desk's PATH, with `provider` behind a dummy key."""
    desk.env["PATH"] = f"{agent_cli(name).parent}{os.pathsep}{desk.env['PATH']}"
    desk.env |= provider.environ(PROVIDER[name])
    if name in MORE:
        desk.env["PATH"] = f"{TOOLS / 'node/bin'}{os.pathsep}{desk.env['PATH']}"
    if name.endswith("-acp"):
        _configure(desk, f'[backends.{name}]\nacp = ["{name}"]\nmodel = "{MODEL[name]}"\n')


def shell_call(name, script):
    """The model's reply that makes that CLI run `script`."""
    if name.startswith("codex"):
        return ToolCall("exec_command", {"cmd": script})
    tool = {"gemini": "run_shell_command", "qwen": "run_shell_command", "opencode": "bash"}.get(name, "Bash")
    return ToolCall(tool, {"command": script, "description": "A step"})


def stand_in(desk, name, source):
    """Put a Python program called `name` first on the desk's PATH."""
    folder = desk.folder / "stand-ins"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{textwrap.dedent(source)}")
    (folder / name).chmod(0o755)
    desk.env["PATH"] = f"{folder}{os.pathsep}{desk.env['PATH']}"


def use_acp_stand_in(desk, source):
    """Make Python `source` the backend `stranger`. It defines `turn(prompt)`; see `acp_stand_in`."""
    start = Path(__file__).with_name("acp_stand_in.py").read_text()
    stand_in(desk, "stranger", f"{start}\n{textwrap.dedent(source)}\nserve(turn)\n")
    _configure(desk, '[backends.stranger]\nacp = ["stranger"]\n')
    # With a role set there is no default verifier, so the checks decide.
    desk.env |= {"PACT_BACKEND": "stranger", "PACT_PLANNER": "ollama:unused"}


def _configure(desk, text):
    desk.home.mkdir(mode=0o700, exist_ok=True)
    with (desk.home / "config.toml").open("a") as config:
        config.write(text)
