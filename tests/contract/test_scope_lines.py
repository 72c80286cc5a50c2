import pytest

from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope


def read(text):
    return parse_contract(f"## Steps\n1. Go.\n## Done when\n- `make`\n## Scope\n{text}\n", "c.md")


@pytest.mark.parametrize(
    ("text", "write"),
    [
        ("- `./src/`, `lib` and `Makefile`", ("src/", "lib", "Makefile")),
        ("- src/**/*.py\n- pkg/__init__.py\n- **/*.md", ("src/**/*.py", "pkg/__init__.py", "**/*.md")),
        ("- `app/(shop)/[id]/page.tsx` (the form)", ("app/(shop)/[id]/page.tsx",)),
        ("- app/(shop)/[id]/page.tsx", ("app/(shop)/[id]/page.tsx",)),
        ("- Modify: `src\\app.py:10-20`", ("src/app.py",)),
        ("- “my notes/”", ("my notes/",)),
        ("- `not-found.tsx`\n- no-cache/", ("not-found.tsx", "no-cache/")),
        ("```\nsrc/\n# more\ndocs/\n```", ("src/", "docs/")),
        ("| File | Why |\n|---|---|\n| `a.py` | new flag |", ("a.py",)),
    ],
)
def test_paths_are_enforced(text, write):
    contract = read(text)
    assert (contract.scope, contract.warnings) == (Scope(write), ())


@pytest.mark.parametrize(
    "text",
    [
        "- never `old/`",
        "- NEVER: old/",
        "- **Never** touch `old/`.",
        "- Don’t modify anything under `old/`",
        "- `old/` (read-only)",
        "- `old/` must not change",
        "- ❌ `old/`",
        "- `!old/`",
        "- !old/",
        "- never `old/`, because it is generated",
        "- never:\n  - `old/`",
        "- never\n  - `old/`",
        "Do not touch:\n- `old/`",
        "Whatever happens, please do not touch these:\n- `old/`",
        "**Never:** `old/`",
        "### Hands off, do not go here\n- `old/`",
        "## Out of Scope\n- Changes to `old/`",
        "## 🚫 Files You Must NOT Touch\n- `old/` — generated",
        "| File | Change |\n|---|---|\n| `old/` | do not modify |",
    ],
)
def test_a_never_is_enforced_however_it_is_worded(text):
    assert read(text).scope == Scope((), ("old/",))


@pytest.mark.parametrize(
    "text",
    [
        "- `src/` except `src/old/`",
        "- `src/` (but never `src/old/`)",
        "- `src/`\n  - never `src/old/`",
        "`src/`\nnever `src/old/`",
        "- never `src/old/`\n- `src/`",
        "Never: `src/old/`\n\nAllowed: `src/`",
        "Never:\n- `src/old/`\n\nAllowed:\n- `src/`",
    ],
)
def test_a_scope_can_allow_a_folder_and_forbid_a_part_of_it(text):
    assert read(text).scope == Scope(("src/",), ("src/old/",))


@pytest.mark.parametrize(
    "line",
    [
        "Only the billing code",
        "CI/CD",
        "Add a flag to the parser in `src/cli.py`",
        "`UserService`",
        "never push to main",
        "Do not change the signatures in `src/api.py`",
        "never anything except `src/`",
    ],
)
def test_prose_is_advice_that_the_agent_receives(line):
    contract = read(f"- {line}")
    assert contract.scope == Scope()
    assert [warning.startswith("c.md:6:") and "only advice" in warning for warning in contract.warnings] == [
        True
    ]
    assert line in contract.context


@pytest.mark.parametrize(
    "text",
    [
        "- `src/`, and whatever you do never go near `old/`",
        "- never `a/`, and the same goes for `old`",
        "## Constraints\n- Never edit `old/`",
        "## Done when\n- never `old/`",
        "- `src/` - never rewrite the history of the old module",
    ],
)
def test_a_never_that_is_not_enforced_is_pointed_out(text):
    assert any("advice" in warning for warning in read(text).warnings)


def test_a_path_outside_the_project_cannot_be_in_scope():
    with pytest.raises(UsageError, match=r"c\.md:6: scope .* is not inside the project"):
        read("- `../other/`")


@pytest.mark.parametrize(
    "text",
    [
        "### Hands off\n- `vendor/`",
        "### For reference\n- `vendor/`",
        "\n**Out:**\n- `vendor/`",
        "\nHands off:\n- `vendor/`",
        "- `vendor/` (frozen)",
        "- `vendor/` - hands off",
        "- ~~`vendor/`~~",
    ],
)
def test_a_path_that_is_set_apart_does_not_become_writable(text):
    assert parse_contract(f"Do it.\n## Scope\n- `src/`\n{text}", "c.md").scope.write == ("src/",)


@pytest.mark.parametrize(
    "text",
    [
        "### Third parties\n- `vendor/`",
        "### Third parties\n#### Files\n- `vendor/`",
        "### Notes on vendoring\n- `vendor/`",
        "### Editor bundles\n- `vendor/`",
        "### These stay\n- `vendor/`",
        "\n**Third parties:** `vendor/`",
        "\n**Note:** `vendor/`",
        "\nThird parties:\n- `vendor/`",
        "- Third parties\n  - `vendor/`",
    ],
)
def test_an_unknown_heading_grants_nothing(text):
    contract = read(f"- `src/`\n{text}")
    assert (contract.scope, contract.doubts) == (Scope(("src/",)), ())
    assert any("grants nothing" in warning for warning in contract.warnings)
    assert "vendor/" in contract.context


@pytest.mark.parametrize("text", ["### Keep as is\n- `src/old/`", "- `src/old/` (keep as is)"])
def test_what_is_to_be_kept_as_it_is_never_changes(text):
    assert read(f"- `src/`\n{text}").scope == Scope(("src/",), ("src/old/",))


@pytest.mark.parametrize(
    "text", ["### Allowed\n- `src/`", "### New files\n- `src/`", "We change these:\n- `src/`"]
)
def test_a_heading_that_allows_changes_grants_its_paths(text):
    assert read(text).scope == Scope(("src/",))


@pytest.mark.parametrize("granted", ["", "- `src/`\n"])
def test_a_path_under_an_unknown_heading_that_could_change_anyway_is_a_doubt(granted):
    [doubt] = read(f"{granted}### Legacy\n- `src/old/`").doubts
    assert '"Legacy" does not say whether' in doubt


def test_a_ban_on_new_files_leaves_the_folder_writable():
    assert read("- `src/` (no new files)").scope == Scope(("src/",))


def test_a_sentence_that_wraps_before_a_name_grants_nothing():
    assert read("- Rows are sorted by date and then by\n  `row_id`").scope == Scope()


def test_two_words_with_a_slash_are_no_reason_to_stop():
    assert not read("### Screens\n- a plain create/update form").doubts


@pytest.mark.parametrize(
    ("item", "doubts"),
    [("A table of costs", 1), ("No new dependencies", 0), ("`cli.py`\n\n**Out of scope**:\n- Taxes", 0)],
)
def test_a_list_of_features_that_names_one_file_does_not_limit_the_job_in_silence(item, doubts):
    contract = parse_contract(f"Count costs.\n## In scope\n- `cost.py`: a counter\n- {item}\n", "c.md")
    assert len(contract.doubts) == doubts
