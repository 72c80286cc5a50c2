"""A unified diff as numbered rows."""

import re
from typing import Literal, NamedTuple

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_FEWEST_USEFUL = 20
_UNREMARKABLE = ("diff --git ", "--- ", "+++ ", "new file mode 100644", "deleted file mode 100644")


class Row(NamedTuple):
    kind: Literal["added", "deleted", "same", "note"]
    text: str
    old: int | None = None
    new: int | None = None


class FileDiff(NamedTuple):
    path: str
    kind: str
    rows: list[Row]
    added: int
    deleted: int
    hidden: int
    """Rows that were left out. A page must say so."""


def file_diff(path: str, kind: str, patch: str) -> FileDiff:
    rows = _rows(patch)
    kinds = [row.kind for row in rows]
    return FileDiff(path, kind, rows, kinds.count("added"), kinds.count("deleted"), hidden=0)


def fitted(diffs: list[FileDiff], room: int) -> list[FileDiff]:
    """Cut to `room` rows in all. The shortest are served first, so a long file hides no other."""
    cut = list(diffs)
    for served, at in enumerate(sorted(range(len(diffs)), key=lambda at: len(diffs[at].rows))):
        share = max(room // (len(diffs) - served), min(room, _FEWEST_USEFUL))
        rows = diffs[at].rows[:share]
        cut[at] = diffs[at]._replace(rows=rows, hidden=len(diffs[at].rows) - len(rows))
        room -= len(rows)
    return cut


def _rows(patch: str) -> list[Row]:
    rows, old, new, in_header = [], 0, 0, True
    for line in filter(None, patch.split("\n")):
        if hunk := _HUNK.match(line):
            old, new, in_header = int(hunk[1]), int(hunk[2]), False
            rows.append(Row("note", line))
        elif in_header:
            if not line.startswith(_UNREMARKABLE):
                rows.append(Row("note", line))
        elif line.startswith("+"):
            rows.append(Row("added", line[1:], None, new))
            new += 1
        elif line.startswith("-"):
            rows.append(Row("deleted", line[1:], old, None))
            old += 1
        elif line.startswith(" "):
            rows.append(Row("same", line[1:], old, new))
            old, new = old + 1, new + 1
        else:
            rows.append(Row("note", line))
    return rows
