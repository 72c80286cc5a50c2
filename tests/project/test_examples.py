"""The fenced examples of the manual, each given to the program or compared with what it gives."""

import hashlib
import json
import re
import sys
import textwrap
import tomllib

import pytest
import rfc8785

from support.installing import TOP, sh
from support.planning import answer, edit, plan, verdict
from support.provider import Status

PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/*.md"))]
FENCE = re.compile(r"^( *```+)(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
FENCES = [
    (page.name, language, textwrap.dedent(text))
    for page in PAGES
    for _, language, text in FENCE.findall(page.read_text())
]
# Each JSON example is known by a field that only it has.
JSON_KINDS = {
    "mode": "planner",
    "confidence": "verifier",
    "waiting_for": "summary",
    "v": "plan",
    "stopped": "batch",
}


def fenced(language):
    return [text for _, written_in, text in FENCES if written_in == language]


def each_fence(language, wanted=lambda text: True):
    chosen = [(page, text) for page, written_in, text in FENCES if written_in == language and wanted(text)]
    return pytest.mark.parametrize("text", [pytest.param(text, id=page) for page, text in chosen])


def json_example(kind):
    documents = map(json.loads, fenced("json"))
    (document,) = (each for each in documents if kind in map(JSON_KINDS.get, each))
    return document


def fields(value, above=""):
    """The dotted name of every field, at any depth."""
    if isinstance(value, list):
        return {name for each in value for name in fields(each, above)}
    if isinstance(value, dict):
        return {
            name for key, each in value.items() for name in (above + key, *fields(each, f"{above}{key}."))
        }
    return set()


def is_run_elsewhere(text):
    """By tests/apps/test_deployment.py, or by tests/cli/test_interface.py."""
    applications = [path.read_text() for path in TOP.glob("examples/apps/*.py")]
    return text in applications or text == FENCE.search((TOP / "docs/python.md").read_text())[3]


def is_a_scenario(text):
    return "agents" in tomllib.loads(text)


def test_no_fence_is_of_a_kind_that_goes_unchecked():
    commands_and_output = {"", "sh", "console", "text"}  # test_manual.py checks the commands in these.
    checked_here = {"python", "toml", "yaml", "json", "markdown"}
    assert {language for _, language, _ in FENCES} - commands_and_output == checked_here
    assert len(fenced("json")) == len(JSON_KINDS)


@each_fence("python", lambda text: not is_run_elsewhere(text))
def test_a_python_example_runs(desk, text):
    desk.commit({"cart.py": "def total(prices):\n    return sum(prices)\n"})
    program = re.sub(r"path/to/\w+", str(desk.root), text)
    assert sh(sys.executable, "-W", "error", "-c", program, cwd=desk.root, env=desk.env)


@each_fence("toml", lambda text: not is_a_scenario(text))
def test_a_config_loads_without_a_warning(desk, text):
    desk.home.mkdir(mode=0o700)
    (desk.home / "config.toml").write_text(text)
    shown = desk.pact("config", "--json")
    assert (shown.returncode, shown.stderr) == (0, "") and str(desk.home / "config.toml") in shown.stdout


@pytest.mark.slow
@each_fence("toml", is_a_scenario)
def test_a_scenario_can_be_run(desk, provider, text):
    desk.write({"scenario.toml": text})
    desk.use(provider, "planner")
    provider.always("planner", answer("Nothing to do."))
    done = desk.pact("bench", "run", "builtin", "builtin", "--scenario", "scenario.toml")
    trials = [json.loads(line) for line in desk.read("pact-bench.jsonl").splitlines()]
    assert done.returncode == 0 and {trial["scenario"] for trial in trials} == {tomllib.loads(text)["name"]}


@each_fence("yaml")
def test_front_matter_reads_without_a_warning(desk, text):
    contract = desk.contract(f"---\n{text}---\n## Steps\n1. run: `true`\n## Done when\n- `true` passes\n")
    assert desk.json("explain", contract)["warnings"] == []


def test_the_replies_of_the_planner_and_the_verifier_land_a_job(desk, provider):
    desk.use(provider, "planner", "verifier")
    provider.script("planner", Status(400, "this model does not support tools"))
    for role in ("planner", "verifier"):
        provider.script(role, json_example(role))

    job = desk.run("## Steps\n1. Greet.\n## Done when\n- It greets.\n")

    assert (job.state, desk.read("hello.txt")) == ("landed", "hi\n")
    for role in ("planner", "verifier"):
        asked = provider.calls(role)[-1]
        schema = json.dumps(asked.body["response_format"])
        names = {name.rpartition(".")[2] for name in fields(json_example(role))}
        assert {name for name in names if f'"{name}":' not in schema} == set()


def test_the_summary_has_the_real_fields_and_the_plan_gives_the_real_hash(desk, provider):
    desk.commit({"calc.py": "before"})
    (desk.root / "calc.py").chmod(0o644)
    desk.use(provider, "planner", "verifier")
    provider.script("planner", plan(edit("calc.py", "before", "after")))
    provider.script("verifier", verdict("CONFIRMED"))

    summary = desk.json("show", desk.run("## Steps\n1. Fix add\n").job)

    assert fields(json_example("summary")) == fields(summary)
    document = json.dumps(json_example("plan"))
    for content in ("before", "after"):
        document = document.replace(f"SHA-256 {content}", hashlib.sha256(content.encode()).hexdigest())
    assert hashlib.sha256(rfc8785.dumps(json.loads(document))).hexdigest() == summary["plan_hash"]


def test_the_batch_has_the_real_fields(desk):
    desk.commit({"a": ""})
    contracts = [
        desk.contract(f"## Steps\n1. run: `{run}`\n", f"{run[0]}.md") for run in ("touch b", "false")
    ]
    real = fields(desk.json("run", *contracts, "--yes", "--onto", "night"))
    assert fields(json_example("batch")) == {name for name in real if not name.startswith("jobs.")} | {
        "jobs.type"
    }


@pytest.mark.parametrize(
    "text",
    [
        *(pytest.param(text, id=page) for page, language, text in FENCES if language == "markdown"),
        *(pytest.param(path.read_text(), id=path.name) for path in sorted(TOP.glob("examples/*.md"))),
    ],
)
def test_a_contract_reads_without_a_warning(desk, provider, text):
    desk.use(provider, "planner", "verifier")
    contract = desk.json("explain", desk.contract(text))
    assert contract["steps"] and contract["warnings"] == []


def test_the_example_contracts_do_what_the_readme_shows(desk):
    sample = TOP / "examples/inventory"
    desk.commit({str(path.relative_to(sample)): path.read_bytes() for path in sample.rglob("*.py")})
    shown = (TOP / "README.md").read_text().split("```console\n")[2].split("```")[0]
    printed = [
        desk.pact("run", TOP / "examples" / name, "--yes").stdout
        for name in ("rename-half-done.md", "rename.md")
    ]
    lines = [
        line for line in shown.splitlines() if line.strip() not in ("", "…") and not line.startswith("$")
    ]
    assert len(lines) > 8 and [line for line in lines if line not in "".join(printed)] == []
