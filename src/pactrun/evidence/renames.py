"""Telling a renamed test from one that was deleted while another was added."""

import re
from collections.abc import Sequence

_COMPARED = 80


def renamed(gone: Sequence[str], new: Sequence[str], before: str, after: str) -> dict[str, str]:
    """For each `gone` test, the `new` one that begins in `after` as it did in `before`, if any."""
    titles = {_title(name) for name in (*gone, *new)}
    old, now = _openings(before, titles), _openings(after, titles)
    left, found = list(new), {}
    for name in gone:
        opening = old.get(_title(name), set())
        if same := next((each for each in left if opening & now.get(_title(each), set())), None):
            left.remove(same)
            found[name] = same
    return found


def _title(name: str) -> str:
    """The test's name as its source spells it."""
    if " > " in name.partition("[")[0]:
        return name.rpartition(" > ")[2]
    if "::" not in name and " " in name:
        return name
    return re.split(r"::|\.", name.partition("[")[0])[-1].partition("/")[0]


def _openings(source: str, titles: set[str]) -> dict[str, set[str]]:
    """What follows each title, up to the next test."""
    longest_first = sorted(filter(None, titles), key=len, reverse=True)
    pieces = re.split(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?=[('\"`])", source)
    found: dict[str, set[str]] = {}
    for title, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        body = re.split(r"\n\s*(?:\n|@|#\[|(?:async )?def test|func |(?:test|it)\()", rest, maxsplit=1)[0]
        found.setdefault(title, set()).add("".join(body.split())[:_COMPARED])
    return found
