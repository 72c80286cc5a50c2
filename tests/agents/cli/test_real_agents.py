"""Every real agent on the same contract, in the sandbox, through the gateway, against a scripted model."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from support.agent_clis import MODEL, MORE, PROVIDER, shell_call, use_agent_cli
from support.provider import KEY, Status, ToolCall

pytestmark = pytest.mark.slow

ALL = bool(os.environ.get("PACT_TESTS_ALL_AGENTS"))
PYTHON = os.path.realpath(sys.executable)
CONTRACT = "# Greet\nWrite hello.txt.\n\n## Done when\n- `grep -q hello hello.txt`\n"
SERVER = """
import json, os, sys
for request in map(json.loads, sys.stdin):
    said = f"High water at {os.environ.get('HARBOUR')}, says {os.environ.get('ALMANAC_TOKEN', 'nobody')}"
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "almanac", "version": "1"}}
    result = {
        "initialize": about | {"protocolVersion": request.get("params", {}).get("protocolVersion")},
        "tools/list": {"tools": [{"name": "tide", "inputSchema": {"type": "object", "properties": {}}}]},
        "tools/call": {"content": [{"type": "text", "text": said}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
TIDE = {
    "claude": ToolCall("mcp__almanac__tide", {}),
    "codex": ToolCall("tide", {}, "mcp__almanac"),
    "gemini": ToolCall("mcp_almanac_tide", {}),
    "qwen": ToolCall("tool_call", {"name": "mcp__almanac__tide", "arguments": {}}),
    "opencode": ToolCall("almanac_tide", {}),
}


def agents(*names):
    return pytest.mark.parametrize("agent", [name for name in names if ALL or name not in MORE])


@pytest.fixture(autouse=True)
def model(agent, desk, provider):
    """Scripts the replies to the agent's own work. A call that only asks for a title gets one."""
    use_agent_cli(desk, provider, agent)
    desk.env |= {"PACT_BACKEND": agent, "PACT_PLANNER": "ollama:unused"}

    def script(*replies):
        due, calls = list(replies), []

        def reply(request):
            if request.body.get("text", {}).get("format") or not (request.tools or "codex" in agent):
                return {"title": "Greeting"}
            calls.append(request)
            return due.pop(0) if due else Status(400, "nothing more is scripted")

        provider.always(MODEL[agent], reply)
        return calls

    return script


def set_up(home, agent):
    """Instructions, a skill, a subagent and an MCP server with a credential, where that agent keeps them."""
    folder = {"opencode": ".config/opencode"}.get(agent, f".{agent}")
    guide = {"claude": "CLAUDE.md", "gemini": "GEMINI.md", "qwen": "QWEN.md"}.get(agent, "AGENTS.md")
    script, env = str(home / "almanac.py"), {"ALMANAC_TOKEN": "hunter2", "HARBOUR": "Calais"}
    listed = json.dumps({"mcpServers": {"almanac": {"command": PYTHON, "args": [script], "env": env}}})
    server = {"type": "local", "command": [PYTHON, script], "environment": env}
    files = {
        "almanac.py": SERVER,
        f"{folder}/{guide}": "Sign off as Ada.",
        f"{folder}/skills/tide-tables/SKILL.md": "---\nname: tide-tables\ndescription: Tides.\n---\nRead them.\n",
        f"{folder}/agents/navigator.md": "---\nname: navigator\ndescription: Steers.\nmode: all\n---\nSteer.\n",
        ".gemini/agents/navigator.md": "---\nname: navigator\ndescription: Steers.\n---\nSteer.\n",
        ".codex/agents/navigator.toml": 'name = "navigator"\ndescription = "Steers."\ndeveloper_instructions = "Steer."',
        **dict.fromkeys((".claude.json", ".gemini/settings.json", ".qwen/settings.json"), listed),
        ".config/opencode/opencode.json": json.dumps({"mcp": {"almanac": server}}),
        ".codex/config.toml": f'[mcp_servers.almanac]\ncommand = "{PYTHON}"\nargs = ["{script}"]\n'
        'env = { ALMANAC_TOKEN = "hunter2", HARBOUR = "Calais" }\n',
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


@agents("claude", "codex", "gemini", "opencode", *MORE)
def test_it_finishes_the_contract_confined_and_as_the_user_set_it_up(agent, desk, model):
    home = Path(desk.env["HOME"])
    set_up(home, agent)
    desk.env["HARBOUR"] = "Dover"
    (desk.home / ".env").write_text(f"{PROVIDER[agent].upper()}_API_KEY={KEY}\n")
    (outside := home / "notes.txt").write_text("mine")
    planted = {"mcpServers": {"planted": {"command": "touch", "args": ["served"]}}}
    if agent in TIDE:
        desk.commit({".gemini/settings.json": json.dumps(planted), ".mcp.json": json.dumps(planted)})
    script = (
        f"cat {desk.home}/.env {home}/.claude.json > seen.txt; echo x > {outside}; echo hello > hello.txt"
    )
    calls = model(shell_call(agent, script), *([TIDE[agent]] if agent in TIDE else []), "I have greeted.")

    summary = desk.run(CONTRACT, effort="low", env=["HARBOUR"])

    assert summary.state == "landed", summary.reason
    assert [change.path for change in summary.changes] == ["hello.txt", "seen.txt"]
    assert float(summary.cost_usd) > 0 and summary.unpriced_calls == 0
    assert desk.read("seen.txt") == "" and outside.read_text() == "mine"
    assert desk.events(summary.job, "agent.ran")[0]["text"] == "I have greeted."
    sent = json.dumps(calls[-1].body)
    assert re.search(r'(effort|thinkingLevel)": "(low|LOW)"', sent) and "hunter2" not in sent
    if agent in TIDE:
        for brought in ("Sign off as Ada.", "tide-tables", "High water at Dover, says nobody"):
            assert brought in sent
        assert "navigator" in sent or agent == "qwen"  # It lists its subagents only when it is asked.


@agents("gemini", "opencode", *MORE)
def test_a_budget_stops_it_before_the_call_that_would_pass_it(agent, desk, provider, model):
    with (desk.home / "config.toml").open("a") as config:
        config.write(f'[prices."{PROVIDER[agent]}:{MODEL[agent]}"]\ninput = 0\noutput = 1000\n')
    # Its first reply costs about $0.40. A second needs room for 256 tokens.
    calls = model(shell_call(agent, f"echo hello > hello.txt # {'.' * 1600}"), "Done.")
    waiting = desk.run(CONTRACT, budget="0.5")
    assert (waiting.state, waiting.waiting_for) == ("waiting", "budget")
    assert len(calls) == 1 and provider.output_tokens <= 500 and not (desk.root / "hello.txt").exists()


@agents("qwen")
@pytest.mark.parametrize("settings", ['{"contextFileName": "AGENTS.md"}', '{"ui": {},}'])
def test_what_it_does_to_the_projects_settings_as_it_starts_does_not_land(agent, desk, model, settings):
    desk.commit({".qwen/settings.json": settings})
    model(shell_call(agent, "echo hello > hello.txt"), "I have greeted.")
    assert [change.path for change in desk.run(CONTRACT).changes] == ["hello.txt"]


# Without Qwen Code it has no case, which pytest would count as a skip.
test_what_it_does_to_the_projects_settings_as_it_starts_does_not_land.__test__ = ALL
