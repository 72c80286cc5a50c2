import subprocess

import pytest

from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError

DONE = "\n\n## Done when\n- `make`\n"


def steps(text):
    return parse_contract(f"## Steps\n{text}{DONE}", "c.md")


@pytest.mark.parametrize(
    "command",
    [
        r"printf 'a\n\\b' > c\ d",
        "ls **/*.py _a_ __b__ *c*",
        'sort <in >out && echo "$HOME &amp; <!-- x --> [a](b)"',
        "echo 'a    b'\t#  c",
        "echo `date` now",
        "echo 'é\u00a0ü'",
    ],
)
def test_a_command_comes_through_byte_for_byte(command):
    contract = steps(f"1. run: `` {command} ``\n   - check: ``{command}`` passes")
    assert contract.steps[0].command == contract.steps[0].criteria[0].command == command


SCRIPT = "cat <<'END'\nall:\n\techo  $$x \\\n\n• a\u00a0b\n## Steps\n1. no  \nEND"


@pytest.mark.parametrize(
    ("lead", "indent"),
    [
        ("1. run:", "   "),
        ("1. run:", ""),
        ("1. run:", "\t"),
        ("1. run:\n", "        "),
        ("1. Write it.\n   - run:", "     "),
        ("1. Write it.\n   - run:", "   "),
        ("1. Write it.\n   - run:", ""),
        ("1. Write it.\n  - run:", "    "),
        ("1. Write it.\n\n   run:", "   "),
        ("### Step 1: Write it\nrun:", ""),
    ],
)
def test_a_fence_under_run_is_the_script_however_it_is_indented(lead, indent):
    fence = "".join(f"{indent}{line}\n" for line in f"```sh\n{SCRIPT}\n```".split("\n"))
    [step] = steps(f"{lead}\n{fence}").steps
    assert step.command == SCRIPT
    assert subprocess.check_output(["sh", "-c", step.command], text=True).startswith("all:\n\techo  $$x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. run: make all", 'c.md:2: run: "make all" is not one command in backticks'),
        ("1. Run: make all", "not one command"),
        ("1. run: `a` and `b`", "not one command"),
        ("1. run: `make", "not one command"),
        ("1. run:", "c.md:2: run: has no command"),
        ("1. run: ` `", "has no command"),
        ("1. run:\n   ```sh\n   make\n", "c.md:3: this fence is never closed"),
        ("1. run:\n   ```python\n   print()\n   ```", "takes a shell fence"),
        ("1. Go.\n   - run: `a`\n   - run: `b`", "c.md:4: a step has one run:"),
        ("1. Go.\n   - First\n     - run: `a`", "c.md:4: a step has one run:"),
        ("1. Go.\n   - timeout: soon", 'c.md:3: timeout "soon" is not a duration'),
        ("1. Go.\n   - timeout: 1m\n   - timeout: 2m", "sets timeout twice"),
        ("1. Go.\n   - idempotent: maybe", "not yes or no"),
        ("1. Go.\n   - check:", "check: is empty"),
        ("1. Go.\n## Notes\n- run: `a`", "c.md:4: this run: belongs to no step"),
    ],
)
def test_a_directive_that_cannot_be_understood_is_an_error(text, message):
    with pytest.raises(UsageError) as error:
        steps(text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("1. Go.\n   - chek: `make`", 'c.md:3: "chek:" is read as text. Did you mean "check:"?'),
        ("1. Go, then run: `make`", "c.md:2: this is text for the agent"),
        ("1. Go.\n   - Backend: Django", "is read as text"),
        ("1. Go.\n   - Write a test\n   - Run: `make`", '"Run:" is text for the agent'),
        ("1. Go.\n   - never `vendor/`", "move it to Scope"),
        ("1. [x] Go.", "every step is ticked already"),
    ],
)
def test_what_only_looks_like_a_directive_stays_agent_work_with_a_warning(text, warning):
    contract = steps(text)
    assert [(step.kind, step.backend, step.criteria) for step in contract.steps] == [("agent", None, ())]
    assert [warning in each for each in contract.warnings] == [True]


def test_a_fence_anywhere_else_is_never_run():
    fence = "```sh\ngit branch -D work\n```"
    contract = steps(f"1. Tidy up.\n{fence}\n## Rollback\n{fence}\n## Context\n{fence}")
    assert [step.command for step in contract.steps] == [None]
    assert [criterion.command for criterion in contract.all_criteria] == ["make"]


def test_comments_quotes_and_fences_hold_no_steps():
    contract = steps("1. Go.\n<!--\n2. run: `a`\n\n3. run: `b`\n-->\n> 4. run: `c`\n\n```\n5. run: `d`\n```")
    assert [step.title for step in contract.steps] == ["Go."]


def test_an_unindented_check_belongs_to_the_step_above_it():
    first, second = steps("1. One.\n- check: `make one`\n2. Two.").steps
    assert ([criterion.command for criterion in first.criteria], second.criteria) == (["make one"], ())


def test_a_ticked_step_keeps_its_checks():
    contract = steps("- [x] One.\n  - check: `make one`\n- [ ] Two.")
    assert [step.ticked for step in contract.steps] == [True, False]
    assert [criterion.command for criterion in contract.all_criteria] == ["make one", "make"]


@pytest.mark.parametrize("start", ["", "# Health\n", "# Health\n## Scope\n- `a/`\n", "## Steps\n"])
def test_checks_alone_need_no_step(start):
    assert parse_contract(start + DONE, "c.md").steps == ()


@pytest.mark.parametrize(
    "text", ["# Fix the login", "Fix it." + DONE, "## Done when\n- It loads.", "Fix it.\n## Steps" + DONE]
)
def test_a_brief_that_lists_no_steps_is_one_step(text):
    [step] = parse_contract(text, "c.md").steps
    assert (step.kind, step.text) == ("agent", text.strip())


def test_a_task_written_below_the_scope_is_still_a_task():
    assert len(parse_contract("## Scope\n- `a/`\n\nFix it." + DONE, "c.md").steps) == 1


def test_an_unclosed_fence_is_pointed_out():
    contract = parse_contract("Fix it.\n```\ncode\n## Scope\n- never `a/`\n", "c.md")
    assert any(warning.startswith("c.md:2: this fence is never closed") for warning in contract.warnings)
