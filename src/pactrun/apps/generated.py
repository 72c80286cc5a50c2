"""The values that differ between two runs with the same meaning: new keys, and the current time."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from uuid import UUID

from pactrun.apps import clock
from pactrun.apps.effects import Recording
from pactrun.apps.values import Word, bare, same, shown

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_SHORTEST_TOKEN = 8
"""A shorter value could be in a text by chance."""


class Cell(NamedTuple):
    """Where a run made a value up. `number` counts the values of that column."""

    table: str
    column: str
    number: int

    def __str__(self) -> str:
        return f"new {self.table}.{self.column}{f' no. {self.number}' if self.number > 1 else ''}"


def is_uuid(value: Any) -> bool:
    return isinstance(value, str) and bool(_UUID.fullmatch(value))


class Generated:
    """What one run made up."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.cells: dict[Cell, Any] = {}
        made: Counter[tuple[str, str]] = Counter()
        for change in recording.changes:
            generated, after = recording.tables[change.table].generated, change.after or {}
            for column in change.columns:
                if column in generated and after.get(column) is not None:
                    made[change.table, column] += 1
                    value = recording.tables[change.table].typed({column: after[column]})[column]
                    self.cells[Cell(change.table, column, made[change.table, column])] = value
        self._holders: dict[Any, list[Cell]] = {}
        self._tokens: dict[str, dict[str, Cell]] = {}
        for cell, value in self.cells.items():
            self._holders.setdefault(_spelling(value), []).append(cell)
            if isinstance(value, str) and len(value) >= _SHORTEST_TOKEN:
                for token in (UUID(value).hex, str(UUID(value))) if is_uuid(value) else (value,):
                    self._tokens.setdefault(token[:_SHORTEST_TOKEN], {})[token] = cell

    def same(self, other: "Generated", name: str, mine: Any, theirs: Any, table: str = "") -> bool:
        """Whether `other` means the same by what it holds under `name`, a column of `table` if known."""
        if isinstance(mine, dict) and isinstance(theirs, dict) and not self._own(name, mine, table):
            return mine.keys() == theirs.keys() and all(
                self.same(other, key, mine[key], theirs[key]) for key in mine
            )
        if isinstance(mine, list) and isinstance(theirs, list) and not self._own(name, mine, table):
            return len(mine) == len(theirs) and all(
                self.same(other, name.removesuffix("s"), *pair) for pair in zip(mine, theirs, strict=True)
            )
        if any(
            cell in other.cells and _spelling(other.cells[cell]) == _spelling(theirs)
            for cell in self._sources(name, mine, table)
        ):
            return True
        if self._is_ticking(mine):
            return clock.keeps_pace(self._recording, other._recording, mine, theirs)
        if pieces := self._around_ticks(mine):
            others = clock.pieces(theirs)
            return len(pieces) == len(others) and all(
                self.same(other, name, *pair) for pair in zip(pieces, others, strict=True)
            )
        if same(mine, theirs):
            return True
        texts = isinstance(mine, str) and isinstance(theirs, str)
        return texts and self._around(mine, "\0{!r}\0".format) == other._around(theirs, "\0{!r}\0".format)

    def foretold(self, name: str, value: Any, table: str = "") -> Any:
        """`value`, with a placeholder for each part that `same` lets the commit have otherwise."""
        if cell := self._own(name, value, table):
            return Word(f"({cell}, assigned at commit)")
        if isinstance(value, dict):
            return {key: self.foretold(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.foretold(name.removesuffix("s"), item) for item in value]
        if cells := list(self._sources(name, value, table)):
            named = [cell for cell in cells if cell.table.startswith(name.rpartition("_")[0][:-1] or "\0")]
            if named or (isinstance(value, str) and len(value) >= _SHORTEST_TOKEN):
                return Word(f"({(named or cells)[0]}, assigned at commit)")
            return Word(f"({shown(value)}, or the {cells[0]} if it stands for that)")
        if self._is_ticking(value):
            return Word(f"({clock.phrase(self._recording, value)})")
        if pieces := self._around_ticks(value):
            return "".join(bare(self.foretold(name, piece)) for piece in pieces)
        return self._around(value, "({})".format) if isinstance(value, str) else value

    def _is_ticking(self, value: Any) -> bool:
        return bool(self._recording.ticking) and clock.seconds(value) in self._recording.ticking

    def _around_ticks(self, value: Any) -> list[Any]:
        """The pieces of a text that has a ticking time inside it."""
        pieces = clock.pieces(value) if self._recording.ticking else []
        return pieces if any(map(self._is_ticking, pieces)) else []

    def _own(self, name: str, value: Any, table: str) -> Cell | None:
        """The cell that `value` is, or that it points at as a foreign key."""
        if not table:
            return None
        source = self._recording.tables[table].references.get(name, (table, name))
        return next((cell for cell in self._holders.get(_spelling(value), ()) if cell[:2] == source), None)

    def _sources(self, name: str, value: Any, table: str) -> Iterator[Cell]:
        """The cells of which `value` may be a copy.

        A number can equal a new key by chance, as a count does. So it must also be called like one.
        """
        if own := self._own(name, value, table):
            yield own
            return
        tables = self._recording.tables
        if table and name in tables[table].references and not isinstance(value, str):
            return
        for cell in self._holders.get(_spelling(value), ()):
            pointed_at = any(each.references.get(name) == cell[:2] for each in tables.values())
            called_so = re.search(rf"(^|_){re.escape(cell.column)}(_\d+)?$", name)
            if isinstance(value, str) or pointed_at or called_so:
                yield cell

    def _around(self, text: str, placeholder: Callable[[Cell], str]) -> str:
        """A text, such as a link, without the generated tokens in it."""
        if not self._tokens:
            return text
        parts, at = [], 0
        while at < len(text):
            tokens = self._tokens.get(text[at : at + _SHORTEST_TOKEN], {})
            token = next((each for each in tokens if text.startswith(each, at)), None)
            parts.append(placeholder(tokens[token]) if token else text[at])
            at += len(token) if token else 1
        return "".join(parts)


def _spelling(value: Any) -> Any:
    """One form for a value that a driver and a trigger write differently."""
    if is_uuid(value):
        return value.replace("-", "")
    return (isinstance(value, str) and clock.as_time(value)) or repr(value)
