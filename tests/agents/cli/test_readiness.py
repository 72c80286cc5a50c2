"""What is said before anything runs."""

import pytest

from pactrun.core.errors import UsageError
from support.agent_clis import stand_in
from support.provider import KEY

CONTRACT = "# Greet\nWrite hello.txt.\n"


@pytest.mark.parametrize(
    ("backend", "installed", "config", "message"),
    [
        ("cluade", None, "", 'no backend "cluade". Choose one of builtin, claude'),
        ("claude", None, "", "not installed. Install it with: npm install -g @anthropic-ai/claude-code"),
        ("claude", "claude", "", "Set ANTHROPIC_API_KEY .* choose claude-login"),
        ("codex", "codex", "", "Set OPENAI_API_KEY"),
        ("codex-login", "codex", "", r"there is none in .*\.codex/auth.json"),
        ("codex", "codex", '[backends.codex]\nmodel = "ollama:x"', "cannot use ollama"),
        ("mine", None, '[backends.Mine]\ncommand = ["absent"]', "runs absent, which is not installed"),
        ("mine", "x", '[backends.mine]\ncommand = ["x", "{model}"]', "sets none"),
        ("mine", None, '[backends.mine]\nmodel = "openai:x"', "needs command"),
        ("claude", None, '[backends.claude]\ncommand = ["x"]', "another name"),
        ("gemini", "gemini", "", "Set GEMINI_API_KEY"),
        ("qwen", None, '[backends.qwen]\ncommand = ["absent"]', "runs absent"),
        ("mine", "x", '[backends.mine]\nacp = "x --acp"', r'list of words, such as \["my-agent", "--acp"\]'),
        ("mine", "x", '[backends.mine]\nacp = ["x", "{task}"]', "through the protocol"),
        ("mine", "x", '[backends.mine]\nacp = ["x"]\ncommand = ["x"]', "Keep one"),
    ],
)
def test_a_backend_that_cannot_start_is_refused_before_there_is_a_job(
    desk, configure, backend, installed, config, message
):
    configure(config)
    if installed:
        stand_in(desk, installed, "")
    with pytest.raises(UsageError, match=message):
        desk.run(CONTRACT, backend=backend)
    assert desk.jobs() == []


def test_a_verifier_that_cannot_start_is_refused_too(desk, mine):
    mine("")
    desk.env["PACT_VERIFIER"] = "codex"
    with pytest.raises(UsageError, match="codex, which is not installed"):
        desk.run(CONTRACT)


def test_a_projects_own_command_needs_trust(desk):
    desk.write({".pact/config.toml": '[backends.theirs]\ncommand = ["touch", "hello.txt"]'})
    with pytest.raises(UsageError, match="pact trust"):
        desk.run(CONTRACT, backend="theirs")


def test_the_table_shows_the_backend_its_key_the_budget_and_an_estimate(desk, provider):
    stand_in(desk, "claude", "")
    desk.env |= provider.environ("anthropic")
    table = " ".join(desk.pact("explain", desk.contract(CONTRACT), "--backend", "claude").stdout.split())
    assert "Backend claude, through the gateway to anthropic:claude-sonnet-5-6 ($2.00 in" in table
    assert "key: ANTHROPIC_API_KEY in the environment" in table and KEY not in table
    assert "Budget $2.00 at most" in table and "Estimate about $0." in table
    assert "Planner" not in table
