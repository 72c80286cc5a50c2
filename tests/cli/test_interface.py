"""The command as scripts see it: exit codes, JSON, and errors."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.desk import PACT

GOOD = "# Make a\n## Scope\n- `a`\n## Steps\n1. run: `echo hi > a; echo from the step`\n## Done when\n- `test -f a` passes"


def test_run_prints_one_event_a_line_and_ends_with_what_show_prints(desk):
    done = desk.pact("run", desk.contract(GOOD), "--yes", "--json")
    *events, summary = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0 and "│ from the step" in done.stderr
    assert {event["job"] for event in events} == {summary["job"]} and events[0]["type"] == "job.created"
    assert summary == desk.json("show", summary["job"][:6])
    promised = {
        "type": "summary",
        "state": "landed",
        "waiting_for": None,
        "verdict": "CONFIRMED",
        "changes": [{"path": "a", "kind": "added"}],
        "cost_usd": "0",
        "unpriced_calls": 0,
    }
    assert summary.items() >= promised.items()
    assert summary["steps"] == [{"title": "echo hi > a; echo from the step", "state": "done", "attempts": 1}]


def test_without_a_terminal_a_job_shows_its_permissions_and_waits(desk):
    done = desk.pact("run", desk.contract(GOOD), "--check", "true", "--scope", "docs/")
    assert done.returncode == 3 and "\x1b" not in done.stdout
    assert all(
        text in done.stdout for text in ("May change  a, docs/", "$ true", "Network     none", "pact approve")
    )
    assert desk.pact("deny", desk.jobs()[0]).returncode == 1 and desk.tree() == {}


def test_explain_reads_a_contract_and_starts_no_job(desk):
    read = desk.json(
        "explain", desk.contract("# T\n## Steps\n1. Think\n   - check: `true`\n## Done when\n- It is good")
    )
    assert [(step["kind"], step["ticked"]) for step in read["steps"]] == [("agent", False)]
    assert [each["command"] for each in read["criteria"]] == ["true", None]
    assert read["scope"] == {"write": [], "never": []} and desk.jobs() == []
    assert "INCONCLUSIVE" in read["cautions"][0] and "no model is configured" in read["cautions"][1]


def test_a_diff_is_a_patch_that_git_applies(desk):
    desk.commit({"a": "1\r\n2\r\n", "gone": "x", "run": "no newline", "long": "x\n" * 900})
    job = desk.run(
        "## Steps\n1. run: `sed -i s/2/3/ a; rm gone; sed -i 0~2s/x/y/ long; chmod +x run; echo >> run; echo n > 'new é'`"
    )
    landed = desk.tree()
    desk.api().undo(job.job, yes=True)
    patch = desk.start("diff", job.job).stdout.buffer.read()
    subprocess.run(["git", "apply"], cwd=desk.root, input=patch, check=True, capture_output=True)
    assert desk.tree() == landed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\0\0", "binary"),
        (b"x" * (1 << 20) + b"x", "1 MiB"),
        (b"---\ntimeout: soon\n---\nWork", 'c.md:2: timeout "soon" is not a duration'),
        (b"Please think hard.", "no model is configured"),
        (b"---\nenv: [OPENAI_API_KEY]\n---\n## Steps\n1. run: `env`", "steps never get"),
        (b"---\nread: [../absent]\n---\n## Steps\n1. run: `ls`", "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_contract_gets_a_clear_error_and_starts_no_job(desk, content, message):
    desk.write({"c.md": content})
    done = desk.pact("run", "c.md", "--yes")
    assert done.returncode == 2 and message in done.stderr and desk.jobs() == []


def test_a_mistyped_contract_is_never_taken_for_a_task(desk, provider):
    desk.use(provider, "planner")
    desk.write({"contract.md": GOOD})
    assert [desk.pact("run", name).returncode for name in ("My Plan.md", "plans/")] == [2, 2]
    done = desk.pact("run", "contarct.md", "--yes")
    assert done.returncode == 2 and "Did you mean contract.md?" in done.stderr and provider.requests == []


@pytest.mark.parametrize("variable", ["HOME", "PACT_HOME"])
def test_a_project_that_is_home_or_holds_pact_home_is_refused(desk, variable):
    value = desk.root if variable == "HOME" else desk.root / "state"
    done = desk.pact("run", desk.contract(GOOD), "--yes", env={variable: str(value)})
    assert done.returncode == 2 and "home" in done.stderr.lower() and desk.tree() == {}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("show", "abcdef"), "pact log"),
        (("resume",), "pact status"),
        (("stauts",), "Did you mean status?"),
        (("help",), "Did you mean --help?"),
        (("run", "x y", "--budget", "lots"), "Write 2 or 0.50."),
        (("log", "--last", "many"), "--last takes a whole number from 1 to 1,000,000."),
        (("completion",), "bash, zsh, fish."),
        (("explain", "add a flag"), "pact draft"),
    ],
)
def test_bad_usage_is_one_line_of_advice_and_exit_2(desk, arguments, advice):
    done = desk.pact(*arguments)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and advice in done.stderr


def test_a_group_alone_prints_its_help_with_no_summary_cut(desk):
    done = desk.pact("board")
    assert done.returncode == 2 and done.stderr.startswith("Usage: pact board")
    assert "...\n" not in done.stderr.partition("Commands:")[2]


def test_a_reply_that_does_not_fit_the_question_names_the_one_that_does(desk):
    job = desk.run(GOOD, yes=False).job
    assert f"pact approve {job}" in desk.pact("answer", job, "sure").stderr
    assert "first 8 characters" in desk.pact("approve", job, "--plan", "12").stderr
    assert desk.api().show(job).waiting_for == "contract"


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("flags", "state", "code"), [((), "landed", 0), (("--json", "--check", "false"), "refused", 1)]
)
def test_a_job_whose_reader_has_left_goes_on_to_its_own_exit_code(desk, closed_pipe, flags, state, code):
    process = desk.start("run", desk.contract(GOOD), "--yes", *flags, stdout=closed_pipe, stderr=closed_pipe)
    assert process.wait() == code and desk.api().show(desk.jobs()[0]).state == state


def test_watching_ends_with_its_reader(desk, closed_pipe):
    job = desk.run(GOOD, yes=False).job
    process = desk.start("watch", job, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (process.stderr.read(), process.wait()) == ("", 1)


def test_typed_text_that_holds_a_provider_key_is_never_recorded(desk, provider):
    desk.use(provider, "planner")
    key = desk.env["OPENAI_API_KEY"]
    assert [desk.pact(*command, f"use {key}").returncode for command in (["run"], ["memory", "add"])] == [
        2,
        2,
    ]
    assert not any(key.encode() in path.read_bytes() for path in desk.home.rglob("*") if path.is_file())


def test_init_writes_a_config_that_works_and_overwrites_nothing(desk):
    desk.write({".env.example": "MINE=\n"})
    assert desk.json("init")["written"] == [".pact/config.toml"] and desk.read(".env.example") == "MINE=\n"
    assert desk.run(GOOD).state == "landed"


def test_a_projects_config_widens_nothing_until_it_is_trusted(desk):
    desk.write({".pact/config.toml": 'env = ["TOKEN"]\n'})
    desk.env["TOKEN"] = "yes"
    contract = desk.contract('## Steps\n1. run: `test -n "$TOKEN"`')
    ignored = desk.pact("run", contract, "--yes")
    assert ignored.returncode == 1 and "pact trust" in ignored.stdout
    assert "env = TOKEN" in desk.pact("trust").stdout
    assert desk.pact("run", contract, "--yes").returncode == 0


def test_status_loads_nothing_heavy(desk):
    code = (
        "import sys; from pactrun.cli.app import run; sys.argv[1:] = ['status']; run(); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=desk.root, env=desk.env, capture_output=True, text=True
    )
    heavy = {"rich", "httpx2", "genai_prices", "cryptography", "markdown_it", "yaml", "pactrun.engine.engine"}
    assert "pactrun.jobs.store" in loaded.stdout and not heavy & set(loaded.stdout.split())


def test_the_manuals_python_example_runs(desk):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    code = page.split("```python\n")[1].split("```")[0].replace("path/to/project", str(desk.root))
    desk.write({"contract.md": GOOD})
    done = subprocess.run([sys.executable, "-c", code], env=desk.env, capture_output=True, text=True)
    assert done.stdout == "landed ['a'] 0\n", done.stderr


def test_the_config_in_json_has_values_that_a_script_can_use(desk):
    shown = desk.json(
        "config", env={"PACT_TIMEOUT": "2m", "PACT_FLEET_DATABASE": "postgresql://a:secret@b/c"}
    )
    settings = shown["settings"]
    assert (settings["timeout"], settings["memory"], settings["daily_cap"]) == (120, 8 << 30, "2")
    assert shown["files"] == [] and "secret" not in str(shown)


def test_a_misspelt_backend_is_refused_even_where_no_step_needs_one(desk):
    done = desk.pact("run", desk.contract("## Steps\n1. run: `true`"), "--backend", "claud")
    assert done.returncode == 2 and 'no backend "claud"' in done.stderr


def test_a_check_whose_program_is_missing_is_pointed_out_before_the_first_step(desk):
    done = desk.pact("run", desk.contract("## Steps\n1. run: `true`"), "--check", "no-such-tool -q", "--yes")
    assert "`no-such-tool -q` cannot run yet" in done.stdout.partition("Step 1/1")[0]


def test_a_setting_in_front_matter_is_not_ignored_in_silence(desk):
    (warning,) = desk.json("explain", desk.contract(f"---\nplanner: openai:big\n---\n{GOOD}"))["warnings"]
    assert "ignored in front matter" in warning and "PACT_PLANNER" in warning


def test_a_closed_standard_output_is_no_error(desk):
    argv = ["sh", "-c", '"$@" >&-', "sh", *PACT, "run", desk.contract(GOOD), "--yes"]
    done = subprocess.run(argv, cwd=desk.root, env=desk.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and desk.tree()


@pytest.mark.parametrize(
    ("remark", "write"), [("read, only edit these", ["a", "docs/"]), ("read-only", ["a"])]
)
def test_a_comma_keeps_read_and_only_apart_in_a_scope(desk, remark, write):
    read = desk.json("explain", desk.contract(f"{GOOD}\n## Scope\n- `docs/` ({remark})"))
    assert read["scope"]["write"] == write
