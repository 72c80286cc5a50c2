"""What a brief mentions without asking for it: cancelled work, and commands that must not run."""

import pytest

from pactrun.contract.parser import parse_contract


def read(text):
    return parse_contract(text, "p.md")


def work(text):
    return [step.title for step in read(text).steps if not step.ticked]


def checks(text):
    return [each.command for each in read(text).all_criteria if each.command]


@pytest.mark.parametrize(
    "item",
    ["~~Prune~~", "Prune (cancelled)", "Prune (won't do)", "Prune — SKIPPED", "[Deferred to v2] Prune"],
)
def test_work_that_is_called_off_is_no_step_and_no_reason_to_stop(item):
    contract = read(f"## Tasks\n- [ ] Dig\n- [ ] {item}\n- [ ] Sow\n")
    assert [step.title for step in contract.steps] == ["Dig", "Sow"]
    assert any("p.md:3" in warning and "no step" in warning for warning in contract.warnings)
    assert "no part of the job" in contract.context
    assert not contract.doubts


@pytest.mark.parametrize(
    "item", ["Count skipped rows", "Show orders (cancelled ones too)", "~~Prune~~ Trim", "Add `(deferred)`"]
)
def test_work_about_cancelled_things_is_work(item):
    assert len(work(f"## Tasks\n- [ ] Dig\n- [ ] {item}\n")) == 2


def test_a_phase_that_is_put_off_takes_its_checks_with_it():
    text = "## Phase 1: Dig\nRun `make test`\n## Phase 2: Sow (deferred)\n### Verification\n- `make lint`\n"
    assert (work(text), checks(text)) == (["Phase 1: Dig"], ["make test"])


def test_a_step_is_done_when_its_only_open_box_is_called_off():
    text = "## Phase 1: Dig\n- [x] Beds\n- [ ] Pond (deferred)\n## Phase 2: Sow\n- [ ] Peas\n"
    assert work(text) == ["Phase 2: Sow"]


def test_a_brief_that_calls_off_everything_is_in_doubt():
    assert read("## Tasks\n- [ ] Dig (deferred)\n").doubts


@pytest.mark.parametrize(
    "step",
    [
        "Mark the order as COMPLETE",
        "Sow — NOT DONE",
        "Sow\nStatus: Done except for the peas",
        "Sow\n- Status: completed | failed | queued",
    ],
)
def test_the_word_done_does_not_always_finish_a_step(step):
    assert len(work(f"## Step 1: Dig\nDeep.\n## Step 2: {step}\n")) == 2


def test_a_step_may_say_that_it_is_already_done():
    assert work("## Steps\n1. Dig (already done in #4)\n2. Sow\n") == ["Sow"]


@pytest.mark.parametrize(
    "lines",
    [
        "- After the deploy, run `make smoke`",
        "- No need to run `cargo test`",
        "- `npm run test:paid` is billed, so leave it alone",
        "- `pytest slow` (skip, takes hours)",
        "- [ ] ~~`make lint` passes~~",
        "Do not run these:\n- `make lint`\n- `make e2e`",
        "- Do not run these:\n  - `make lint`",
        "Never run this on a laptop:\n```sh\nmake stress-test\n```",
        "```sh\n# don't run this one\nmake stress-test\n```",
        "- `python manage.py flush` works",
        "- `docker system prune -af` succeeds",
        "- `npm test && git commit -am wip`",
        "- `node --check /private/tmp/page.js`: passed",
    ],
)
def test_a_command_that_must_not_run_is_no_check(lines):
    assert checks(f"# Garden\nDig.\n## Verification\n- `make test` passes\n\n{lines}\n") == ["make test"]


@pytest.mark.parametrize("command", ["pytest -k delete", "go test ./store -run drop", "grep -rn purge src"])
def test_a_test_of_deleting_is_a_check(command):
    assert checks(f"# Garden\nDig.\n## Verification\n- `{command}` passes\n") == [command]


@pytest.mark.parametrize("outcome", ["ImportError, as nothing is there yet", "`KeyError`"])
def test_a_run_that_is_expected_to_raise_is_no_check(outcome):
    assert not checks(f"## Task 1: Dig\nWrite a test.\n\nRun: `pytest dig`\n\nExpected: {outcome}\n")


def test_numbered_chapters_of_a_report_are_in_doubt():
    chapters = "## 1. Soil quality\nPoor.\n## 2. Rainfall\nHigh.\n"
    assert read(f"# The garden in May\n{chapters}").doubts
    assert not read(f"# Garden plan\n{chapters}").doubts


def test_work_in_progress_is_work_and_work_that_will_not_be_done_is_no_doubt():
    text = "# Garden\n## In progress\n- Dig\n## Todo\n- Sow\n## Won't do\n- [ ] Pond\n"
    assert work(text) == ["Dig", "Sow"]
    assert not read(text).doubts


def test_only_before_a_remark_still_limits_the_scope():
    assert read("Dig.\n## Scope\n- `beds/` only; `pond/` is the neighbour's\n").scope.write == ("beds/",)


def test_a_loop_in_indented_code_is_run_whole():
    loop = "for bed in a b; do\n  make -C $bed test\ndone"
    indented = "".join(f"    {line}\n" for line in loop.split("\n"))
    assert checks(f"# Garden\nDig.\n## Verification\n\n{indented}") == [f"set -e\n{loop}"]


@pytest.mark.parametrize("mark", ["(cancelled, refunded)", "(skipped for now)"])
def test_a_mark_that_may_only_describe_the_work_drops_nothing_and_is_in_doubt(mark):
    contract = read(f"## Tasks\n- [ ] Dig\n- [ ] List orders {mark}\n")
    assert len(contract.steps) == 2
    assert contract.doubts


@pytest.mark.parametrize(
    "command",
    [
        "frobnicate --all",
        "pytest -q && ./mail-customers",
        "pytest -q | xargs frobnicate",
        'pytest -k "$(frobnicate)"',
        "pytest -q > README.md",
        "python mail.py --to test",
        "node build/mail.js",
        "make test ship",
        "ruff check --fix .",
        "find . -name '*.db' -delete",
    ],
)
def test_a_command_with_a_part_that_is_not_known_to_be_harmless_is_only_warned_of(command):
    for text in (f"```sh\n{command}\n```", f"- `{command}`", f"- Run `{command}`"):
        assert checks(f"# Gate\nHang it.\n\n## Verification\n{text}\n") == []
    contract = read(f"# Gate\nHang it.\n\n## Verification\n```sh\n{command}\n```\n")
    assert any("p.md:5" in warning and "is not run" in warning for warning in contract.warnings)
    contract = read(f"## Tasks\n- [ ] Hang it, then run `{command}`\n- [ ] Run: `{command}`\n")
    assert not any(each.command for each in (*contract.steps, *contract.all_criteria))


@pytest.mark.parametrize(
    "text",
    [
        "## Validation Commands\n- `frob --all`",
        "## Verification\n- `frob --all` passes",
        "## Done when\n- `frob --all`",
    ],
)
def test_an_unknown_program_is_a_check_where_the_brief_says_so(text):
    assert checks(f"# Gate\nHang it.\n\n{text}\n") == ["frob --all"]


def test_a_sentence_that_opens_with_a_program_is_no_command():
    task = "<task>\n<name>Hang it</name>\n<verify>{}</verify>\n</task>\n"
    assert checks(task.format("find the gate in its place")) == []
    assert checks(task.format("grep -q gate yard.txt")) == ["grep -q gate yard.txt"]


@pytest.mark.parametrize("server", ["python3 -m http.server 8000", "uvicorn app:app", "npm run dev"])
def test_a_script_that_starts_a_server_and_probes_it_is_one_check(server):
    script = f"{server} &  # start it\nsleep 2\ncurl -sf localhost:8000 | grep -q ok\nkill %1"
    (check,) = read(f"# Serve\n\n## Verification\n\n```bash\n{script}\n```\n").criteria
    assert server in check.command and "curl" in check.command


RESULTS = "- [ ] The bed drains\n- [ ] Its sides are level\n"


@pytest.mark.parametrize(
    "text", [f"## Expected results\n{RESULTS}", f"**Status:** ready\n\n{RESULTS}- [ ] `make test` passes\n"]
)
def test_boxes_that_say_what_will_be_true_are_criteria(text):
    contract = read(f"# Beds\nRaise one.\n\n{text}")
    assert [step.title for step in contract.steps] == ["Beds"]
    assert contract.criteria[0].text == "The bed drains" and len(contract.steps[0].boxes) == text.count("[ ]")


def test_a_list_of_bugs_is_work():
    assert len(work("# Beds\n- [ ] The gate is stuck\n- [ ] The tap is dripping\n")) == 2


def test_one_heading_that_opens_with_a_version_is_no_step():
    assert work("# Beds\n## 2.0 rules\nNo peat.\n## Left\n- [ ] Dig\n") == ["Dig"]


def test_a_command_that_is_then_said_to_be_allowed_to_fail_is_no_check():
    assert (
        checks("Dig.\n## Verification\n- `make lint` shows no moles. `make lint` may fail for slugs.") == []
    )


def test_boxes_that_constrain_a_plan_or_state_its_results_are_not_its_steps():
    assert work("# Beds\n## Hard constraints\n- [ ] No peat\n## Plan\n1. Dig\n2. Sow\n") == ["Dig", "Sow"]
    text = "# Beds\n## Order\n- [ ] Dig\n## Proof\n- [ ] `beds list` shows one\n- [ ] `make test` passes\n"
    assert (work(text), checks(text)) == (["Dig"], ["make test"])


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("## Tasks\n- [ ] Run `cargo xtask verify`, `cargo xtask dist`", ["cargo xtask verify"]),
        ("## Tasks\n- [ ] Build and test `cargo test -q`", ["cargo test -q"]),
        ("## Tasks\n- [ ] Run `make probe` and `make test`, all passing", ["make probe", "make test"]),
        ("## Acceptance\n- `mix test` passes, `mix dialyzer` clean", ["mix test", "mix dialyzer"]),
        ("## Validation gates (all of them)\n```sh\nlicences --strict\n```", ["licences --strict"]),
        ("## Verification\n- \\`make test\\` passes", ["make test"]),
    ],
)
def test_words_that_are_said_of_several_commands_or_beside_them_make_checks(text, commands):
    assert checks(f"Dig.\n{text}\n") == commands
