"""Keeping secrets out of what is shown: by their column's name, and by value where they are copied."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from pactrun.apps.effects import Recording, Row

MASK = "••••••"
_LOOKS_SECRET = re.compile(r"password|passwd|secret|token|api_?key|private_?key", re.IGNORECASE)
# A shorter value turns up in other text by chance, and masking that would give it away.
_SHORTEST = 4


class Secrets:
    def __init__(self, columns: Iterable[str], values: Iterable[str] = ()) -> None:
        self.columns = frozenset(columns)
        self._names = {column.rpartition(".")[2] for column in self.columns}
        self._values = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))) or "(?!)")

    def seen_in(self, recording: Recording, given: Row) -> "Secrets":
        """These secrets, and also the values that they have in `recording` and its input."""
        rows: list[tuple[str | None, Row]] = [(None, given)]
        rows += [(each.table, row) for each in recording.changes for row in (each.before, each.after) if row]
        for read in recording.reads:
            # The ORM calls a column `table_column`.
            labels = re.compile(f"^({'|'.join(map(re.escape, read.source.split(' and ')))})_")
            rows += [(None, {labels.sub("", name): v for name, v in row.items()}) for row in read.rows]
        values = {value for table, row in rows for value in self._held(table, row) if len(value) >= _SHORTEST}
        # A trigger may copy one into JSON text.
        return Secrets(self.columns, values | {json.dumps(value)[1:-1] for value in values})

    def hide(self, table: str | None, row: Row) -> Row:
        """Where the table is unknown, as in an input, whatever is named like a secret column is one."""
        return {
            name: MASK if value is not None and self._covers(table, name) else self._inside(value)
            for name, value in row.items()
        }

    def _covers(self, table: str | None, name: str) -> bool:
        declared = f"{table}.{name}" in self.columns if table else name in self._names
        return declared or bool(_LOOKS_SECRET.search(name))

    def _inside(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._inside(item) for item in value]
        if isinstance(value, dict):
            return self.hide(None, value)
        if (document := _document(value)) and (hidden := self._inside(document)) != document:
            return hidden
        return self._values.sub(MASK, value) if isinstance(value, str) else value

    def _held(self, table: str | None, row: Row) -> Iterator[str]:
        for name, value in row.items():
            if isinstance(value, dict):
                yield from self._held(None, value)
            elif isinstance(value, str) and self._covers(table, name):
                yield value


def _document(value: Any) -> Any:
    """SQLite keeps JSON as text. Text that is nested beyond reason stays text."""
    if not isinstance(value, str) or not value.startswith(("{", "[")) or _depth(value) > 100:
        return None
    try:
        return json.loads(value)
    except ValueError:
        return None


def _depth(text: str) -> int:
    return max(accumulate(1 if bracket in "{[" else -1 for bracket in re.findall(r"[][{}]", text)))
