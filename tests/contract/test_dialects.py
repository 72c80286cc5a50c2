import json
from pathlib import Path

import pytest

from pactrun.contract import dialects
from pactrun.contract.parser import parse
from pactrun.contract.ticking import tick_step
from pactrun.core.errors import UsageError

SAMPLES = Path(__file__).parent / "briefs"

# For each sample: its dialect, its steps (x for done) with their checks, and the checks of the whole job.
READINGS = {
    "ralphex.md": (
        "ralphex",
        [("x Task 1: Keep loans", []), ("Task 2: Send reminders", ["go test ./remind"])],
        ["go test ./...", "go vet ./..."],
    ),
    "spec-kit.md": (
        "spec-kit",
        [("x Phase 1: Setup", []), ("Phase 2: User Story 1 - Search", []), ("Phase N: Polish", ["npm test"])],
        [],
    ),
    "kiro.md": ("Kiro", [("x 1. Store readings", []), ("2. Draw the chart", []), ("3. Export", [])], []),
    "openspec.md": (
        "OpenSpec",
        [("x 1. Summary", []), ("2. Cleanup", []), ("3. Verification", ["pnpm test"])],
        [],
    ),
    "backlog.md": ("Backlog.md", [("Sort by author", []), ("Show the order", [])], ["bun test"]),
    "exec-plan.md": (
        "ExecPlan",
        [("x Milestone 1: Disk cache", []), ("Milestone 2: Eviction", [])],
        ["cargo test -p tiles", "cargo clippy"],
    ),
    "prp.md": (
        "PRP",
        [("x Task 1: Model", []), ("Task 2: MODIFY app/routes.py", [])],
        ["ruff check app", "uv run pytest -q", "uv run mypy app"],
    ),
    "gsd.md": (
        "GSD",
        [
            ("Task 1: Parse the feed", ["cd web && npx vitest run feed 2>&1"]),
            ("Task 2: Show it", ["npm run build"]),
        ],
        ["npm run lint"],
    ),
    "prd.json": (
        "Ralph's prd.json",
        [("x S-1: Keep seeds", []), ("S-3: Count seeds", []), ("S-2: Swap seeds", ["npm test"])],
        [],
    ),
    "issue.md": ("GitHub issue", [("The label printer skips a line", [])], []),
    "pact.md": (
        "a Pact contract",
        [("x Draw the map", []), ("Add a legend", ["make legend"])],
        ["make test"],
    ),
    "plain.md": (
        "plain Markdown",
        [("x Phase 1: Queue ✅", []), ("Phase 2: Retry", ["pytest tests/test_retry.py"])],
        ["mypy mailer"],
    ),
}


def checks(criteria):
    return [each.command for each in criteria if each.command]


def reading(text, name):
    parsed = parse(text, name)
    steps = [("x " * step.ticked + step.title, checks(step.criteria)) for step in parsed.contract.steps]
    return parsed.dialect.name, steps, checks(parsed.contract.criteria)


def sample(name):
    return (SAMPLES / name).read_text()


def test_every_dialect_has_a_sample():
    assert {each.name for each in dialects.all_dialects()} == {name for name, _, _ in READINGS.values()}


@pytest.mark.parametrize("name", READINGS)
def test_a_brief_is_read_in_its_own_dialect(name):
    assert reading(sample(name), name) == READINGS[name]
    contract = parse(sample(name), name).contract
    assert contract.doubts == ()
    assert [step.command for step in contract.steps] == [None] * len(contract.steps)


SAVINGS = {
    "as it is": lambda text: text,
    "from Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "indented": lambda text: "".join(f"  {line}" for line in text.splitlines(keepends=True)),
    "with trailing spaces": lambda text: text.replace("\n", "  \n").rstrip(),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("name", READINGS)
def test_ticking_a_step_finishes_that_step_and_changes_only_its_boxes(name, save):
    text = save(sample(name))
    assert reading(text, name) == READINGS[name]
    contract, data = parse(text, name).contract, text.encode()
    for index, step in enumerate(contract.steps):
        before, data = data, tick_step(data, contract, index)
        pairs = zip(before.splitlines(keepends=True), data.splitlines(keepends=True), strict=True)
        changed = {number: pair for number, pair in enumerate(pairs, 1) if pair[0] != pair[1]}
        assert changed.keys() == {box.line for box in step.boxes}
        for box in step.boxes:
            old, new = changed[box.line]
            at = box.column if not box.open else 0
            assert new == old[:at] + old[at:].replace(box.open.encode(), box.ticked.encode(), 1)
        now = [each.ticked for each in parse(data.decode(), name).contract.steps]
        # A Backlog.md task has one status, which its last step sets.
        is_over = name == "backlog.md" and step is contract.steps[-1]
        assert now == [
            is_over or each.ticked or (at <= index and bool(each.boxes))
            for at, each in enumerate(contract.steps)
        ]
        later = slice(index + 1, None)
        assert parse(data.decode(), name).contract.steps[later] == contract.steps[later]


def test_a_step_knows_its_lines_and_its_boxes():
    text = "# Shed\n\n## Phase 1: Roof\n- [ ] Felt\n  - [x] Buy\n- [ ]* Paint\n\n### Manual testing\n- [ ] Look\n\n"
    [step] = parse(text, "plan.md").contract.steps
    assert (step.lines, [(box.line, box.column) for box in step.boxes]) == ((3, 9), [(4, 2)])


def test_ticking_follows_a_step_that_moved_and_leaves_one_that_changed():
    text = "## Phase 1: Roof\n- [ ] Felt\n## Phase 2: Door\n- [ ] Hang\n"
    contract = parse(text, "plan.md").contract
    assert (
        tick_step(f"Hi.\n\n{text}".encode(), contract, 1)
        == f"Hi.\n\n{text}".replace("[ ] H", "[x] H").encode()
    )
    for edited in (f"{text}- [ ] Lock\n".encode(), b"\xff", b""):
        assert tick_step(edited, contract, 1) == edited


def test_steps_with_one_title_are_ticked_apart():
    contract = parse("- [ ] Stir\n- [ ] Stir\n", "plan.md").contract
    assert tick_step(b"- [ ] Stir\n- [ ] Stir\n", contract, 1) == b"- [ ] Stir\n- [x] Stir\n"


def test_json_on_one_line_is_read_and_ticked():
    text = json.dumps(json.loads(sample("prd.json")))
    assert reading(text, "prd.json") == READINGS["prd.json"]
    contract, data = parse(text, "prd.json").contract, text.encode()
    assert "allotment" in contract.context and "Swap" not in contract.context + contract.steps[1].text
    for index in (2, 1):
        data = tick_step(data, contract, index)
    assert data == text.replace(": false", ": true").encode()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"userStories": [\n{"title": "a"},\n]}', "is not valid JSON"),
        ('{"name": "package"}', 'this JSON has no "userStories"'),
        ('{"userStories": [\n3]}', 'x:2: this JSON story has no "title"'),
        ('{"userStories": [{"title": "a", "passes": "no"}]}', "not true or false"),
        ('{"a": ' + "[" * 200_000, "JSON"),
        ("<task>\n<name>a</name>\n<task>\n<name>b</name>\n</task>", "x:1: this <task> is never closed"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_json_or_tags_are_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse(text, "x")


def test_blocks_that_share_a_line_keep_their_own_roles():
    roles = {part.text: part.role for part in parse(sample("prd.json"), "prd.json").parts}
    assert (roles["Both sides agree"], roles["`npm test` passes"]) == ("criterion", "check")


def test_a_non_breaking_space_between_tags_is_a_space():
    text = sample("gsd.md").replace("npx vitest", "npx\u00a0vitest")
    assert reading(text, "x") == READINGS["gsd.md"]


def test_a_task_tag_in_a_fence_is_an_example():
    assert (
        parse("Parse this.\n```\n<task>\n<name>a</name>\n</task>\n```", "x").dialect.name == "plain Markdown"
    )


def test_a_gsd_decision_is_not_handed_to_an_agent_unasked():
    text = '<task type="checkpoint:decision">\n<name>Pick a host</name>\n</task>'
    assert "for a person" in parse(text, "x").contract.doubts[0]


def test_a_kiro_task_under_its_own_ticked_copy_is_done():
    text = sample("kiro.md").replace("- [ ]* 3. Export", "- [x] 3. Export\n\n- [ ] 3. Export")
    assert reading(text, "x")[1][2:] == [("x 3. Export", [])]


def test_a_plan_between_two_rules_is_not_front_matter():
    assert reading(f"---\n{sample('ralphex.md')}---\n", "x") == READINGS["ralphex.md"]


def test_a_backlog_task_that_is_done_is_not_done_again():
    steps = parse(sample("backlog.md").replace("To Do", "Done"), "x").contract.steps
    assert [step.ticked for step in steps] == [True, True]


def test_where_only_progress_says_what_is_left_its_entries_are_the_steps():
    text = sample("exec-plan.md").replace("Milestone 1: tiles", "Tiles").replace("Milestone 2: old", "Old")
    assert [title for title, _ in reading(text, "x")[1]][-2:] == [
        "x (2025-01-04 09:00Z) Tiles go to disk.",
        "Old tiles go.",
    ]


def test_adding_done_when_to_another_tools_brief_keeps_its_steps():
    _, steps, own = reading(sample("ralphex.md") + "\n## Done when\n- `make docs`\n", "x")
    assert (steps, own[-1]) == (READINGS["ralphex.md"][1], "make docs")


def test_two_dialects_that_find_different_work_are_a_doubt():
    text = "## Phase 1: Base\n- [ ] T001 Pour\n## 2. Walls\n- [ ] 2.1 Lay bricks\n"
    assert any("is a step for spec-kit" in doubt for doubt in parse(text, "x").contract.doubts)


@pytest.mark.parametrize("name", [name for name in READINGS if name not in ("gsd.md", "prd.json")])
def test_every_line_with_words_is_in_exactly_one_block(name):
    parsed = parse(sample(name), name)
    lines = [line for part in parsed.parts for line in range(part.line, part.end + 1)]
    body = sample(name).split("\n")
    first = body.index("---", 1) + 1 if body[0] == "---" else 0
    worded = {n for n, line in enumerate(body, 1) if n > first and line.strip("`-") and "<!--" not in line}
    assert len(lines) == len(set(lines)) and worded <= set(lines)


def test_xml_tasks_are_found_in_any_wrapper_and_however_their_tag_is_laid_out():
    text = '<wave>\n<task><name>Dig</name></task>\n<task\n  name="a -> b">\n<action>Sow</action>\n</task>\n</wave>'
    steps = parse(text, "x").contract.steps
    assert [(step.title, step.lines) for step in steps] == [("Dig", (2, 2)), ("a -> b", (3, 6))]


@pytest.mark.parametrize(
    ("verify", "command"),
    [("make test; bench at sizes 1, 2", "make test"), ("make test; make lint", "make test; make lint")],
)
def test_a_bare_command_ends_where_the_next_clause_is_words(verify, command):
    assert reading(f"<task><name>Dig</name><verify>{verify}</verify></task>", "x")[1] == [("Dig", [command])]


def test_a_story_keeps_its_checks_whatever_it_is_called():
    text = json.dumps({"stories": [{"title": "Cleanup", "acceptanceCriteria": ["npm test passes"]}] * 2})
    assert reading(text, "x")[1] == [("Cleanup", ["npm test"])] * 2


def test_a_ralphex_task_has_a_number_and_needs_no_colon():
    text = "## Development Approach\nSlowly.\n### Task list: all\n### Task 1: Dig\n### Task 2 - Sow\n"
    assert reading(text, "x")[:2] == ("ralphex", [("Task 1: Dig", []), ("Task 2 - Sow", [])])
