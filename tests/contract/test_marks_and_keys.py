"""Words that look like a mark or a directive, and are only one where their author meant it."""

import json

import pytest

from pactrun.contract.parser import parse, parse_contract
from pactrun.contract.ticking import tick_step


def read(text):
    return parse_contract(text, "p.md")


def work(text):
    return [step.title for step in read(text).steps if not step.ticked]


def ticked(text):
    contract, data = read(text), text.encode()
    for index in range(len(contract.steps)):
        data = tick_step(data, contract, index)
    return data.decode()


@pytest.mark.parametrize(
    "text",
    [
        "## Task 1: Index `beds[x]` by row\nDo.\n## Task 2: Draw [x] beside a bed\nDo.",
        '## Task 1: Reply\n```json\n{\n"status": "completed"\n}\n```\n## Task 2: Show\nDo.',
        "# Beds\n```yaml\nstatus: done\n```\n## Task 1: Dig\nDo.\n## Task 2: Sow\nDo.",
        "## Tasks\n| # | Task | Parallel |\n|-|-|-|\n| 1 | Dig | ✅ |\n| 2 | Sow | no |",
        "| Phase | Risky |\n|-|-|\n| Phase 1 | ✅ |\n## Phase 1: Dig\nDo.\n## Phase 2: Sow\nDo.",
        "## Seen\n- [x] P1: slugs\n- [x] Part 2: moles\n## Phase 1: Dig\nDo.\n## Phase 2: Sow\nDo.",
    ],
)
def test_what_only_looks_like_a_done_mark_skips_no_work_and_is_never_ticked(text):
    assert len(work(text)) == 2 and ticked(text).replace("## [x] ", "## ") == text


@pytest.mark.parametrize(
    "text",
    [
        "## Steps\n1. run: `make`\n2. Sow\n   - check: `true`\n3. Reap\n## Done when\n- `true`\n",
        "# Beds\n## Tasks\n1. Dig\n2. Sow\n\nThen, in autumn:\n\n1. Reap\n",
        "# Beds\n1. Add a bed\n2. Remove the weeds\n3. Update the map\n",
        "# Beds\n## Task 1: Dig\nDo.\n## Task 2: Sow\nDo.\n## Task 3: Reap\nDo.\n",
        '<task><name>Dig</name></task>\n<task type="auto" status="open">\n<name>Sow</name></task>\n'
        '<task\n  type="auto">\n<name>Reap</name></task>\n',
    ],
)
def test_a_step_without_a_box_gets_a_mark_so_that_a_second_run_does_only_the_rest(text):
    contract, data, titles = read(text), text.encode(), work(text)
    assert len(titles) == 3
    for index in range(3):
        data = tick_step(data, contract, index)
        assert work(data.decode()) == titles[index + 1 :]
        assert [step.title for step in read(data.decode()).steps] == titles


@pytest.mark.parametrize("heading", ["[ ] Task 1: `[ ]`", "Task 1: [ ] Dig", "Task 1: Parse `[ ]` [ ]"])
def test_a_box_in_a_heading_is_ticked_and_then_read_as_done(heading):
    text = ticked(f"# Beds\n## {heading}\nDo.\n")
    assert work(text) == [] and text.count("[x]") == 1 and "`[x]`" not in text


def test_one_ticked_box_does_not_finish_a_list_of_plain_items():
    contract = read("## Phase 1: Dig\n- [x] Lift the turf\n- Remove the stones\n- Level it\n")
    assert not contract.steps[0].ticked and "only partly ticked" in contract.doubts[0]


def test_a_status_column_says_which_rows_are_done():
    assert work("## Tasks\n| Task | Status |\n|-|-|\n| Dig | ✅ |\n| Sow \\| water | open |") == [
        "Sow \\| water"
    ]


def test_a_brief_of_one_step_is_done_once_its_criteria_are_ticked():
    text = "# Beds\nRaise them.\n## Acceptance criteria\n- [ ] They drain\n- [ ] `make test` passes\n"
    assert work(text) == ["Beds"] and work(ticked(text)) == []
    own = text.replace("Acceptance criteria", "Done when")
    assert ticked(own) == own and work(own.replace("[ ]", "[x]")) == ["Beds"]


def test_a_backlog_task_is_finished_by_its_status():
    text = "---\nid: t-1\nstatus: 'To Do'\n---\n## Description\nDig.\n## Acceptance Criteria\n- [ ] #1 Deep\n"
    assert ticked(text) == text.replace("To Do", "Done").replace("[ ]", "[x]")
    contract = read(text.replace("To Do", "Done"))
    assert contract.steps[0].ticked and not contract.doubts


@pytest.mark.parametrize("state", [{"done": True}, {"status": "completed"}])
def test_a_story_can_be_done_without_passes(state):
    text = json.dumps({"stories": [{"title": "Dig", **state}, {"title": "Sow", "done": False}]})
    assert work(text) == ["Sow"] and work(ticked(text.replace("{", "{ "))) == []


@pytest.mark.parametrize("box", ["", "[ ] "])
def test_an_item_that_names_its_layer_is_a_step(box):
    items = ["ui: add a form", "backend: add a route", "model: Bed", "network: add retries", "land: clear it"]
    contract = read("## Steps\n" + "".join(f"- {box}{item}\n" for item in items))
    assert [step.title for step in contract.steps] == items
    assert not any(step.backend or step.model or step.network or step.land for step in contract.steps)


@pytest.mark.parametrize(
    "line",
    ["model: Bed", "effort: high", "effort: 2d", "**Effort:** low", "land: the north field", "mode: dry"],
)
@pytest.mark.parametrize("step", ["## Steps\n1. Dig", "## Phase 1: Dig\n- [ ] T001 Lift"])
def test_in_another_tools_brief_a_model_or_an_effort_describes_the_work(step, line):
    contract = read(f"{step}\n   - {line}\n     - Run `make lint`\n## Verification\n- Tests: `make test`\n")
    [step] = contract.steps
    assert (step.model, step.effort, step.land) == (None, None, None) and line in step.text
    assert [each.command for each in contract.all_criteria] == ["make lint", "make test"]


def test_settings_that_can_mean_nothing_else_hold_in_any_brief():
    text = "## Phase 1: Dig\n- [ ] T001 Lift\n- effort: max\n- model: openai:gpt-5\n- land: with next\n"
    [step] = read(text).steps
    assert (step.model, step.effort, step.land) == ("openai:gpt-5", "max", "with next")


@pytest.mark.parametrize("term", ["land: steps", "after: first.md", "effort: low"])
def test_saying_how_a_brief_lands_does_not_change_how_it_is_read(term):
    assert parse(f"---\n{term}\n---\n## Steps\n1. Dig\n", "p.md").dialect.name == "plain Markdown"


def test_the_type_of_a_slice_is_no_box():
    assert work("## Tasks\n- []byte inputs\n- [] Strings") == ["[]byte inputs", "Strings"]
