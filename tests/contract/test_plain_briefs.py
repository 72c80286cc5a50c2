import subprocess

import pytest

from pactrun.contract.parser import parse, parse_contract


def read(text):
    return parse_contract(text, "p.md")


def work(text):
    return [step.title for step in read(text).steps if not step.ticked]


def checks(text):
    return [
        (each.command, each.exits) if each.exits else each.command
        for each in read(text).all_criteria
        if each.command
    ]


@pytest.mark.parametrize(
    "name",
    ["Session {}", "Sprint {}", "PR {}", "Stage {}", "Week {}", "M{}", "Task 1.{}", "T00{}", "🔨 Step {}"],
)
@pytest.mark.parametrize("above", ["", "## The work ahead\n"])
def test_a_counted_series_of_headings_is_the_steps(name, above):
    titles = [f"{name.format(1)} — Dig", f"{name.format(2)} — Sow"]
    assert (
        work(
            f"# Garden\n## Vision\nBeans.\n{above}### {titles[0]}\n- a\n### {titles[1]}\n- b\n".replace(
                "## Vision\n", ""
            )
        )
        == titles
    )


PHASES = "# Garden\n## Phase 1: Dig\n- [ ] Turn the soil\n## Phase 2: Sow\n- [ ] Make rows\n"


@pytest.mark.parametrize(
    "more",
    [
        "## Risks and unknowns\n### 1. Frost\nLate.\n### 2. Slugs\nMany.",
        "## Key decisions\n### 1. Use beans\nThey climb.",
        "## Success criteria by phase\n### Phase 1 success:\n- [ ] Loose soil\n### Phase 2: Sow\n- [ ] Rows",
        "## Watch out\n### Phase 1 pitfalls\n- Stones",
        "## Phase 2 notes\nSow thinly.",
        "## Calendar\n### Phase 1: March\nCold.\n### Phase 2: April\nWet.",
        "## Choices\n### Option 1: Peas\nShort.\n### Option 2: Beans\nTall.",
        "## Future work\n### Phase 3: Harvest\nLater.",
        "## Progress\n- [ ] Phase 1: Dig\n- [ ] Phase 2: Sow",
    ],
)
def test_what_only_talks_about_the_work_is_no_step(more):
    assert work(PHASES + more) == ["Phase 1: Dig", "Phase 2: Sow"]
    assert read(PHASES + more).doubts == ()


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (
            "## Front\n### Task 1: A\n### Task 2: B\n## Back\n### Task 1: C",
            ["Task 1: A", "Task 2: B", "Task 1: C"],
        ),
        ("## Chunk 1: X\n### Task 1: A\n## Chunk 2: Y\n### Task 2: B", ["Task 1: A", "Task 2: B"]),
        (
            "## Phase A: Dig\nx\n## Phase B: Sow\nx\n## Final phase: Rest\nx",
            ["Phase A: Dig", "Phase B: Sow", "Final phase: Rest"],
        ),
        (
            "## Changes\n### 1. Model\nx\n### 2. Dependencies\nx\n### 3. Cleanup\nx",
            ["1. Model", "2. Dependencies", "3. Cleanup"],
        ),
        ("## Changes\n### `a.py`\n- x\n- y\n### `b.py`\n- z", ["`a.py`", "`b.py`"]),
        ("## 1. Overview\nx\n## 2. Data\n### 2.1 Rows\nx\n## 3. Tasks\n- Dig\n- Sow", ["Dig", "Sow"]),
        ("## Tasks\nMind:\n- the cat\n\nThen:\n1. Dig\n2. Sow", ["Dig", "Sow"]),
        ("## Tasks\n| # | Task | State |\n|-|-|-|\n| 1 | Dig | Done |\n| 2 | Sow | |", ["Sow"]),
        ("## Tasks\n- [ ] Dig\n- 2025-04-01: it rained\n- Note: wear boots\n- [ ] Sow", ["Dig", "Sow"]),
        ("- [ ] 1. Dig\n- [ ] 1.1 Lift the turf\n- [ ] 2. Sow", ["1. Dig", "2. Sow"]),
        ("## Beds\n- [ ] Dig\n## Tests\n- [ ] Test the soil", ["Dig", "Test the soil"]),
        ("## Phases\n- Phase 1: Dig\n- Phase 2: Sow", ["Phase 1: Dig", "Phase 2: Sow"]),
        ("## Steps\n| # | Bed |\n|-|-|\n| 1 | North |\n| 2 | South |", ["North", "South"]),
        ("## My idea\n1. Add beds\n2. Remove weeds", ["Add beds", "Remove weeds"]),
        ("## Tasks\n1. Paint a ✅ on the gate", ["Paint a ✅ on the gate"]),
        ("## Status: Complete\n## Tasks\n1. Dig", []),
        ("1. Add beds\n2. Remove weeds", ["Add beds", "Remove weeds"]),
        ("Beans fail.\n### Checks\n- [x] I read the packet", ["Garden"]),
    ],
)
def test_steps_are_found_in_the_shapes_that_people_write(text, steps):
    assert work(f"# Garden\n{text}\n") == steps


@pytest.mark.parametrize(
    "first",
    [
        "## Phase 1: Dig ✅\nx",
        "## Phase 1: Dig (done)\nx",
        "## Phase 1: Dig — COMPLETE\nx",
        "## Phase 1: Dig\n**Status:** Complete",
        "## Phase 1: Dig\n### Acceptance criteria\n- [x] It is loose",
        "## Status\n- [x] Phase 1\n- [ ] Phase 2\n## Phase 1: Dig\nx",
        "| Phase | State |\n|-|-|\n| Phase 1 | ✅ |\n| Phase 2 | |\n## Phase 1: Dig\nx",
    ],
)
def test_work_that_is_marked_done_is_not_done_again(first):
    assert work(f"# Garden\n{first}\n## Phase 2: Mark beds as done\nx\n") == ["Phase 2: Mark beds as done"]


def test_the_agent_is_told_that_ticked_parts_of_its_step_are_done():
    assert "done already" in read("## Phase 1: Dig\n- [x] Lift\n- [ ] Turn").steps[0].text


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (PHASES + "## Shed\n- [ ] Oil the spade", 'p.md:7: "Oil the spade" is an open box in no step'),
        (PHASES + "## Steps\n1. A\n2. B\n3. C", "p.md:6: this list is only context"),
        (PHASES.replace("Dig", "Dig ✅"), 'p.md:2: "Phase 1: Dig ✅" is said to be done'),
        (PHASES.replace("\n", "\n**Status:** Done\n", 1), "p.md:2: this says that all is done"),
        ("- [x] Dig\n  - [ ] Edge\n- [ ] Sow", 'p.md:2: "Edge" is open, but its step is ticked'),
    ],
)
def test_where_the_work_can_be_read_in_two_ways_there_is_a_doubt(text, doubt):
    contract = read(text)
    assert [each.startswith(doubt) for each in contract.doubts] == [True]
    assert contract.doubts[0] in contract.warnings


@pytest.mark.parametrize(
    ("more", "warning"),
    [
        ("## Open questions\n- [ ] Peas too?", 'p.md:7: "Peas too?" is an open box'),
        ("## Handy\n```sh\nmake water\n```", 'p.md:7: "make water" is not run'),
        ("## Handy\nRun `make test` often.", 'p.md:7: "make test" is not run'),
        ("## Verification\n- `npm run dev`", 'p.md:7: "npm run dev" is not run: it starts'),
    ],
)
def test_a_box_or_a_command_that_nothing_claims_is_a_warning(more, warning):
    contract = read(PHASES + more)
    assert any(each.startswith(warning) for each in contract.warnings) and not contract.doubts


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("- [ ] Types are sound: `npm run typecheck`", ["npm run typecheck"]),
        ("- `make lint && make test` all pass.", ["make lint && make test"]),
        ("- `cargo fmt --check` and `cargo test` stay green", ["cargo fmt --check", "cargo test"]),
        ("1. Run `go vet ./...` - no errors", ["go vet ./..."]),
        ("- `pytest -q` — the old tests still pass", ["pytest -q"]),
        ("- Tests pass (`bun test`)", ["bun test"]),
        ("- `rg OldName src` finds no matches", [("rg OldName src", 1)]),
        ("- `npm install` succeeds", ["npm install"]),
        ("- No old names remain, they are gone: `rg OldName`", [("rg OldName", 1)]),
        ("- Run `npm test` in `apps/web`", ["cd apps/web && npm test"]),
        ("- From `api/`, run `go vet ./...`", ["cd api/ && go vet ./..."]),
        ("- `npm test` passes, with a new case in `tests/`", ["npm test"]),
        (
            "```sh\ncd api && make test\ncd web && make test\n```",
            ["cd api && make test", "cd web && make test"],
        ),
        ("```sh\nnpm run dev\nnode poke.js\n```", []),
        ("| Lint | `ruff check .` | clean |", ["ruff check ."]),
        ("```\npytest -q\n3 passed\n```", ["pytest -q"]),
        ("```sh\nnpm install\nnpm test\nnpm run dev\n```", ["npm test"]),
        ("```sh\ncd web\nnpm test\nnpm start\n```", ["set -e\ncd web\nnpm test"]),
        ("```sh\ngrep -r old src  # expect nothing\n```", [("grep -r old src  # expect nothing", 1)]),
    ],
)
def test_a_check_is_known_by_its_wording(text, found):
    assert checks(f"Fix it.\n## Verification\n{text}\n") == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("```sh\necho 1 > in\napp in\nrm in\n```", ["set -e\necho 1 > in\napp in"]),
        ("```sh\n# should fail\napp --bad\n\napp --good\n```", ["app --good"]),
        ("```sh\npython -c '\nimport app\n'\nmake test\n```", ["python -c '\nimport app\n'", "make test"]),
        ("```sh\nnpm start & # go\ncurl -f localhost\n```", ["set -e\nnpm start & # go\ncurl -f localhost"]),
    ],
)
def test_any_program_is_a_check_in_the_place_for_checks(text, found):
    assert checks(f"Fix it.\n## Validation Commands\n{text}\n") == found


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"- `{command}`"
            for command in (
                "npm run dev",
                "docker compose up -d",
                "python manage.py runserver",
                "python app.py",
                "vitest --watch",
                "git push origin main",
                "git commit -am done",
                "rm -rf data",
                "npm run db:reset",
                "make deploy",
                "terraform apply",
                "curl localhost:3000/health",
                "pytest <your test>",
                "cd /Users/me/app && make test",
            )
        ),
        "- `npm test` fails before the fix",
        "- `xmllint --noout` on the feed shows no errors",
        "- `python scripts/seed_users.py`",
        "- Do not run `make test-live`",
        "- The README mentions `npm test`",
        "- `eslint` is a dev dependency",
        "- `python cli.py --bad` prints an error",
        "- If you have Docker, run `make test-db`",
        "- The reply holds:\n  - `name`\n  - `status`",
        "- Optional:\n  - `make test-slow`",
        "### Try it manually\n```sh\nmake test-ui\n```",
        "```sh\npytest new_test.py\n```\nExpected: FAIL",
    ],
)
def test_what_was_not_meant_as_a_check_is_never_run(text):
    assert checks(f"Fix it.\n## Verification\n{text}\n") == []


def test_what_a_line_asks_beyond_its_command_goes_to_the_verifier():
    check, prose = read("Fix it.\n## Verification\n- `make test` passes and covers leap years").criteria
    assert (check.command, prose.command, "leap years" in prose.text) == ("make test", None, True)


def test_a_tasks_closing_test_run_is_its_check_and_its_failing_run_and_commit_are_not():
    text = """\
### Task 1: Dig
- [ ] **Step 1: See the test fail**

Run: `pytest -k new`
Expected: FAIL

- [ ] **Step 2: Run the tests**

```bash
pytest tests/
```
Expected: PASS, 0 failures

- [ ] **Step 3: Commit**

```bash
git commit -am "add tests"
```
"""
    assert checks(text) == ["pytest tests/"]


def test_pacts_own_form_infers_no_check_and_says_so():
    contract = read("## Steps\n1. Dig.\n   - Then run `make test`.\n## Done when\n- It is dug.")
    assert [each.command for each in contract.all_criteria] == [None]
    assert contract.warnings[0].startswith('p.md:3: "make test" is text for the agent')


def test_every_block_has_one_role():
    text = """\
# Garden
## Scope
- `beds/`
## Phase 1: Dig
- [x] Lift
## Phase 2: Sow
- [x] Rake
- [ ] Drill

**Verify**: `make test` passes
## Verification
- Beans grow
- `npm start`
"""
    assert [(part.line, part.role, part.step) for part in parse(text, "p.md").parts] == [
        (1, "context", None),
        (2, "scope", None),
        (3, "scope", None),
        (4, "done", 1),
        (5, "done", 1),
        (6, "step", 2),
        (7, "done", 2),
        (8, "step", 2),
        (10, "check", 2),
        (11, "criterion", None),
        (12, "criterion", None),
        (13, "context", None),
    ]
    assert "npm start" in read(text).context


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("Add a `ci` target: run `go test ./...`", []),
        ("Add the flag, then run `go test ./...`", ["go test ./..."]),
        ("Run `npx eslint --fix src`", []),
        ("Run `python tools/import.py`", []),
        ("Run `python tools/import.py --help` and confirm the new flag", ["python tools/import.py --help"]),
        ("T009 [P] Build: `npm run build`", ["npm run build"]),
        ("Run the suites: `make test-a` for one and `make test-b`", ["make test-a", "make test-b"]),
        ("Confirm `mypy` no longer warns", ["mypy"]),
        ("Document `npm test` in the README", []),
        ("Run `make test-reset` to ensure a clean start", []),
        ("Run `make test-data` to fill the tables", []),
        ("Run `make test` to confirm it", ["make test"]),
    ],
)
def test_among_work_a_command_is_a_check_only_if_it_is_run_to_show_something(line, found):
    assert checks(f"## Phase 1: Dig\n- [ ] {line}\n") == found


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("uv run pytest -q passes", ["uv run pytest -q"]),
        ("Types are sound (npx tsc --noEmit)", ["npx tsc --noEmit"]),
        ("Lint passes: npm run lint.", ["npm run lint"]),
        ("make sure that tests pass", []),
        ("npm test läuft durch", []),
        ("go to the build page", []),
    ],
)
def test_a_test_command_without_backticks_is_taken_only_where_its_end_is_clear(line, found):
    assert checks(f"Fix it.\n## Acceptance criteria\n- {line}\n") == found


def test_the_files_that_a_plan_adds_or_deletes_are_in_its_scope_and_its_work():
    listed = read(
        "Fix it.\n## Files to modify\n- `a.py`\n## New files\n- `b.py`\n## Files to delete\n- `c.py`"
    )
    assert listed.scope.write == ("a.py", "b.py", "c.py")
    headed = "# Fix\n## Files to delete\n- `c.py`\n## Files to modify\n### 1. `a.py`\nx\n### 2. `b.py`\nx"
    assert work(headed) == ["Files to delete", "1. `a.py`", "2. `b.py`"]


@pytest.mark.parametrize(("content", "passes"), [("new", True), ("old", False)])
def test_a_search_that_must_find_nothing_fails_its_script_when_it_finds_something(tmp_path, content, passes):
    (tmp_path / "notes").write_text(content)
    [script] = checks("Fix it.\n## Verification\n```sh\ncd .\ngrep old notes  # no matches\nls notes\n```")
    assert (subprocess.run(["sh", "-c", script], cwd=tmp_path).returncode == 0) == passes


@pytest.mark.parametrize("run", ["Run: `uv run beds audit`", "Run:\n```sh\nuv run beds audit\n```"])
def test_any_command_that_is_expected_to_pass_is_a_check(run):
    text = f"## Task 1: Dig\nDeep.\n\n{run}\n\nExpected: "
    assert checks(f"{text}PASS\n") == ["uv run beds audit"]
    assert not checks(f"{text}a list of beds\n")


def test_a_story_may_list_bare_commands_under_validation():
    story = '{"title": "Dig", "validation": ["test -f beds/a", "git log -1 shows the bed"]}'
    assert checks(f'{{"userStories": [{story}]}}') == ["test -f beds/a"]
