import subprocess

import pytest

from pactrun.contract.parser import parse_contract


def read(text):
    return parse_contract(f"Fix it.\n\n## Done when\n{text}\n", "c.md")


def commands(text):
    return [criterion.command for criterion in read(text).criteria]


@pytest.mark.parametrize(
    ("text", "command", "exits"),
    [
        ("- `make`", "make", 0),
        ("- [x] `make test` passes.", "make test", 0),
        ("1. **`make test`** Succeeds", "make test", 0),
        ("- `grep -r TODO src` exits 1", "grep -r TODO src", 1),
        ("- `app --bad` exits with code 2", "app --bad", 2),
        ("- [ ] #3 `./verify` passes", "./verify", 0),
        ("- `scripts/verify.sh` passes", "scripts/verify.sh", 0),
        ("- check: `CI=1 npm test`", "CI=1 npm test", 0),
        ("- `[ -f a.txt ]`", "[ -f a.txt ]", 0),
        ("- `! grep -q x a.txt`", "! grep -q x a.txt", 0),
        ("- `make test`\n  passes", "make test", 0),
        ("`make test` passes", "make test", 0),
        ("All of these pass:\n- `make test`", "make test", 0),
        ("- Lint passes:\n  ```bash\n  make lint\n  ```", "make lint", 0),
    ],
)
def test_a_command_alone_or_with_a_verb_is_a_check(text, command, exits):
    assert [(criterion.command, criterion.exits) for criterion in read(text).criteria] == [(command, exits)]


@pytest.mark.parametrize(
    "text",
    [
        "- `src/app.py`",
        "- `README.md` exists",
        "- `tests/test_app.py` passes",
        "- `test_login` passes",
        "- `UserService`",
        "- `parse(a, b)` succeeds",
        "- `--json`",
        "- `GET /health` succeeds",
        "- `make test` fails",
        "- `make test` no longer passes",
        "- `make a` or `make b` passes",
        "- [human] `npm start`",
        "- Manually:\n  ```sh\n  npm start\n  ```",
        "### Manual verification\n```sh\nnpm start\n```",
        "```python\nimport app\n```",
        "```\nhello world\n```",
    ],
)
def test_anything_else_is_for_the_verifier(text):
    assert commands(text) == [None]


def test_a_command_that_will_not_be_run_is_pointed_out():
    [warning] = read("- Tests pass: `make test`").warnings
    assert warning.startswith("c.md:4:")
    assert "is not run" in warning


@pytest.mark.parametrize("text", ["- `lint`, `typecheck` pass", "- `lint` and `typecheck` pass"])
def test_two_commands_in_one_criterion_are_not_taken_for_the_first_alone(text):
    contract = read(text)
    assert [criterion.command for criterion in contract.criteria] == [None]
    assert "Give each command a line of its own" in contract.warnings[0]


def test_curly_quotes_in_a_command_are_kept_and_pointed_out():
    contract = read("- `grep “x” a.txt` passes")
    assert contract.criteria[0].command == "grep “x” a.txt"
    assert "plain text" in contract.warnings[0]


def test_each_line_of_a_shell_fence_is_a_check():
    assert commands("```sh\n# style\nmake lint\n\nmake \\\n  test\n```") == ["make lint", "make \\\n  test"]


def test_a_transcript_gives_its_commands_and_not_their_output():
    assert commands("```console\n$ make test\n3 passed\n```") == ["make test"]


@pytest.mark.parametrize(("middle", "status"), [("false", 1), ('test "$X" = 1', 0)])
def test_lines_that_share_state_are_one_check_that_any_of_them_fails(middle, status):
    [script] = commands(f"```sh\nX=1\n{middle}\ntrue\n```")
    assert subprocess.run(["sh", "-c", script]).returncode == status


def test_details_stay_with_their_criterion_and_checks_stand_apart():
    prose, check = read("- The report has:\n  - a total\n  - `make report` passes").criteria
    assert (prose.text, check.command) == ("The report has:\n- a total", "make report")


def test_a_prompt_that_was_copied_with_a_command_is_dropped():
    contract = parse_contract("## Steps\n1. run: `$ make`\n## Done when\n- `$ pytest -q` passes", "c.md")
    assert (contract.steps[0].command, contract.criteria[0].command) == ("make", "pytest -q")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("## Steps\n1. Do it.\n## Tests\n- `pytest` passes", "is not run here"),
        ("## Steps\n1.Do it.\n2.run: `ruff format`", "space after each number"),
    ],
)
def test_what_looks_like_a_check_or_a_step_and_is_none_is_pointed_out(text, warning):
    (said,) = parse_contract(f"{text}\n## Done when\n- `true` passes", "c.md").warnings
    assert warning in said
