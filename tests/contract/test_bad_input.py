import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "c.md: the contract is empty"),
        (" \n<!-- later -->\n", "the contract is empty"),
        ("---\nbudget: 1\n---\n", "the contract is empty"),
        ("# Plan\n## Steps\n", "c.md:2: there is nothing to do"),
        ("## Scope\n- `src/`", "there is nothing to do"),
        ("Go.\n\0", "c.md:2: this line holds binary data"),
        ("Go.\n\x1b[1m## Scope\x1b[0m", "c.md:2: this line holds a terminal's colour code"),
        ("Go.\n<!-- later\n## Scope", "c.md:2: this comment is never closed"),
        ("- " * 500 + "deep", "nested more than 20 deep"),
        ("## Done when\n- `make` exits 300", "c.md:2: no command exits 300"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_contract_that_cannot_be_followed_is_refused(text, message):
    with pytest.raises(UsageError) as error:
        parse_contract(text, "c.md")
    assert message in str(error.value)


def test_five_thousand_steps_are_the_limit():
    text = "## Steps\n" + "- run: `true`\n" * 5000
    assert len(parse_contract(text, "c.md").steps) == 5000
    with pytest.raises(UsageError, match=r"c\.md:5002: more than the limit of 5,000 steps"):
        parse_contract(text + "- One more\n", "c.md")


@pytest.mark.parametrize("section", ["Scope", "Steps", "Done when"])
@pytest.mark.parametrize("filler", ["[", "`"])
def test_a_mebibyte_of_punctuation_is_only_text(section, filler):
    contract = parse_contract(f"Go.\n## {section}\n- a {filler * ((1 << 20) // len(filler))}", "c.md")
    assert [step.kind for step in contract.steps] == ["agent"]
    assert all(len(warning) < 500 for warning in contract.warnings)


PIECES = [
    *(
        "---",
        "budget: 1",
        "# T",
        "## Steps",
        "## Scope",
        "## Done when",
        "### Task 1:",
        "## 2. ",
        "**Never:**",
    ),
    *("- ", "1. ", "  ", "\t", "• ", "[x] ", "[ ]", "> ", "|", "<!--", "-->", "===", "**", ":", "\u00a0"),
    *("run:", "check:", "timeout: ", "network: ", "never ", "except ", " passes", "Acceptance criteria:"),
    *("`", "``", "```", "```sh", "`make x`", "`a/`", "../", "word", "“", "(", ")"),
]
LINES = st.lists(st.sampled_from(PIECES) | st.text("aé中#_\\\x0c\u2028", max_size=2), max_size=4).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(LINES, max_size=14).map("\n".join))
def test_any_text_gives_a_contract_or_an_error_that_names_the_file(text):
    try:
        contract = parse_contract(text, "c.md")
    except UsageError as error:
        messages = [str(error)]
    else:
        messages = contract.warnings
        assert contract.steps or contract.criteria
        assert all(step.title for step in contract.steps)
        assert "run" in text.lower() or all(step.kind == "agent" for step in contract.steps)
        assert parse_contract("\ufeff" + text.replace("\n", "\r\n"), "c.md") == contract
    assert all(re.match(r"c\.md(:\d+)?: ", message) for message in messages)
