"""The ways of saying that work is done, other than the box of a list item."""

import re

_DONE = r"(?i:done|completed?|finished|shipped|merged|implemented)"
_SIGN = "[✅✔✓☑]"
_DONE_IN_A_TITLE = (
    rf"(?:^\W*|: ){_SIGN}|{_SIGN}\W*(?:$|{_DONE}|\(|\d)|"
    rf"[\[(](?i:already )?{_DONE}(?:[,: ][^()]*\d[^()]*)?[\])]"
    rf"|(?:[—–|]| -) \W*{_DONE}\W*$|^\W*(?:DONE|COMPLETED)\b|^\W*~~.+~~"
    # The last word is no mark in "Set the order to COMPLETE" or "NOT DONE".
    r"|^(?!.*(?i:\b(?:as|to|is|when|until|on|not|half|partly|partially|mostly))\W+\w+\W*$)"
    r".*\b(?:DONE|COMPLETED?)[^\w`]*$"
)
# "Done except for the docs" leaves work, and "done | failed" lists the values of a field.
_QUALIFIED = (
    r".*\b(?:except|but|part(?:ly|ial\w*)|mostly|remain\w*|in progress)\b|.*\w *[|/] *[a-z]+ *(?:[|/]|$)"
)
_DONE_AS_A_STATUS = rf"(?i)^\W*status(?!{_QUALIFIED})(?:\W+{_DONE}\b|[*: ]+(?:{_SIGN}|\[x\]))"
_DONE_IN_A_CELL = rf"\**(?:{_SIGN}.*|\[[xX]\]|{_DONE})\**"
_STATUS_COLUMN = r"^\W*$|status|state|progress|done|complete|result"
# It opens the heading, follows "Task 2:" or ends the heading. Anywhere else it is a part of the title.
_BOX_IN_A_HEADING = r"(?:^[^\w`]*?|^[^`\[]{0,20}?[\d:.—–-] |(?<= )(?=...[^\w`]*$))(\[[ xX]\])(?![\w(])"


def title_says_done(title: str) -> bool:
    return bool(re.search(_DONE_IN_A_TITLE, title[:300]))


def is_done_status(line: str) -> bool:
    return bool(re.match(_DONE_AS_A_STATUS, line[:200]))


def row_is_done(cells: dict[str, str]) -> bool:
    """A tick in a column such as "Parallel" says something else."""
    return any(
        re.search(_STATUS_COLUMN, name) and re.fullmatch(_DONE_IN_A_CELL, cell)
        for name, cell in cells.items()
    )


def heading_box(heading: str) -> re.Match[str] | None:
    """Its first group is the box."""
    return re.search(_BOX_IN_A_HEADING, heading[:300])
