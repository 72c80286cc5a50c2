from pactrun.contract.parser import parse_contract
from pactrun.core.scope import Scope


def read(text):
    return parse_contract(text, "plan.md")


def outline(contract):
    return [(step.title, step.ticked) for step in contract.steps]


def commands(criteria):
    return [criterion.command for criterion in criteria]


def test_spec_kit_phases_are_steps_with_their_tasks():
    contract = read("""\
# Tasks: Seed catalogue
**Input**: the design notes

## Format: `[ID] Description`
- **[P]**: can run in parallel

## Phase 1: Setup
- [x] T001 Make the folders

## Phase 2: User Story 1 - Search 🎯
**Goal**: find a seed by name
### Tests
- [x] T002 Test the search
### Implementation
- [ ] T003 Write the search

## Dependencies
- Phase 2 needs phase 1
""")
    assert outline(contract) == [("Phase 1: Setup", True), ("Phase 2: User Story 1 - Search 🎯", False)]
    assert "T003" in contract.steps[1].text
    assert "Phase 2 needs phase 1" in contract.context
    assert "T003" not in contract.context


def test_kiro_tasks_are_the_top_level_items_and_only_an_x_is_ticked():
    contract = read("""\
# Implementation Plan: Tides
## Overview
- Work in small pieces
## Tasks
- [X] 1. Store readings
  - [ ]* 1.1 Test the store
    - _Requirements: 2.1_
- [-] 2. Draw the chart
- [~] 3. Export
- [ ]* 4. Polish
""")
    assert outline(contract) == [
        ("1. Store readings", True),
        ("2. Draw the chart", False),
        ("3. Export", False),
        ("4. Polish", False),
    ]


def test_openspec_groups_are_steps_even_when_one_is_called_verification():
    contract = read("## 1. Implementation\n- [x] 1.1 Add it\n## 2. Verification\n- [ ] 2.1 Run `make`\n")
    assert outline(contract) == [("1. Implementation", True), ("2. Verification", False)]
    assert (contract.title, contract.all_criteria) == ("plan", ())


def test_a_backlog_task_takes_its_title_from_front_matter_and_its_boxes_are_criteria():
    contract = read("""\
---
id: task-12
title: Sort the shelf
status: To Do
---
## Description
Books are in no order.
## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Books sort by author
- [ ] #2 `make test` passes
<!-- AC:END -->
""")
    assert outline(contract) == [("Sort the shelf", False)]
    assert commands(contract.criteria) == [None, "make test"]


def test_an_exec_plans_progress_is_a_log_and_not_its_steps():
    contract = read("""\
```md
# Cache the tiles
## Progress
- [x] Read the code
- [ ] Write the cache
## Decision Log
- [2024-03-01] Use the disk
## Concrete Steps
From the root:

    # 1. build
    make tiles

## Validation and Acceptance
A second load makes no request.
```
""")
    assert outline(contract) == [("Cache the tiles", False)]
    assert commands(contract.criteria) == [None]


def test_a_prds_numbered_chapters_are_not_steps_and_its_stories_own_their_criteria():
    contract = read("""\
# PRD: Reminders
## 1. Introduction
People forget.
## 2. User Stories
### US-001: Set a reminder
**Description:** As a user I pick a time.

**Acceptance Criteria:**
- [ ] The time is stored
- [ ] `make check` passes
### US-002: Snooze
#### Acceptance criteria
- It rings again
## 3. Non-Goals
- Changes to `sync/`
## 4. Design
Keep it plain.
""")
    assert [step.title for step in contract.steps] == ["US-001: Set a reminder", "US-002: Snooze"]
    assert [commands(step.criteria) for step in contract.steps] == [[None, "make check"], [None]]
    assert (contract.criteria, contract.scope) == ((), Scope(never=("sync/",)))


def test_a_task_that_says_how_to_try_it_is_still_work_for_an_agent():
    contract = read("""\
# Plan
### Task 1: Parser
**Files:**
- Modify: `a.py`

**Step 1: Write a failing test**

Run: `pytest a.py`
Expected: FAIL

**Step 2: Make it pass**

Run: `pytest a.py`
### Task 2: Docs
Describe it.
""")
    assert [step.kind for step in contract.steps] == ["agent", "agent"]
    assert contract.scope == Scope()


def test_a_plain_checklist_is_its_boxes_outside_criteria_and_logs():
    contract = read("""\
- [ ] Buy paint
- [x] Sand the door
- [2024-03-01] not a box

## Open Questions
- [ ] Which colour?
## Definition of Done
- [ ] The door is blue
""")
    assert outline(contract) == [("Buy paint", False), ("Sand the door", True)]


def test_tasks_win_over_requirements():
    contract = read("## Requirements\n- It is fast\n## Tasks\n- Add an index\n")
    assert outline(contract) == [("Add an index", False)]
    assert "It is fast" in contract.context


def test_a_title_is_neither_a_step_nor_a_criteria_section():
    assert outline(read("# Task 7: Doors\n- [ ] Sand\n- [ ] Paint\n")) == [("Sand", False), ("Paint", False)]
    assert read("# Validation\nAdd it to the form.\n```sh\nnpm start\n```\n").all_criteria == ()


def test_a_steps_list_that_headings_displace_is_pointed_out():
    contract = read("# Move\n## Background\n### Phase 1 in hindsight\nSlow.\n## Steps\n1. Pack\n")
    assert any(warning.startswith("plan.md:5:") and "headings" in warning for warning in contract.warnings)


def test_a_one_line_label_does_not_swallow_the_checklist_below_it():
    contract = read("Scope: `src/`\nOut of scope: `src/old/`\n\n- [ ] Sand\n- [ ] Paint\n")
    assert outline(contract) == [("Sand", False), ("Paint", False)]
    assert contract.scope == Scope(("src/",), ("src/old/",))


def test_a_note_between_steps_does_not_end_them():
    contract = read("**Steps:**\n1. Sand\n\n**Note:** it is dusty.\n\n2. Paint\n")
    assert outline(contract) == [("Sand", False), ("Paint", False)]
    assert "dusty" in contract.context


def test_a_first_heading_that_lists_paths_is_a_section_and_not_a_title():
    assert read("# Never\n- `old/`\n- `OldApp`\n## Steps\n1. Go\n").scope == Scope(never=("old/", "OldApp"))


def test_a_rollback_or_a_clean_up_among_the_criteria_is_never_run():
    fence = "```sh\nmake wipe\n```\n"
    contract = read(f"## Verification\n- `make`\n\n**Rollback:** use this\n{fence}### Cleanup\n{fence}")
    assert commands(contract.all_criteria) == ["make"]
