"""The values that differ between two runs with the same meaning: new keys, and the current time."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from pactrun.apps.effects import Change, Recording

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d")
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
# Clocks round to seconds, and the database's may be on another machine.
_SLACK = timedelta(seconds=5)
_SHORTEST_TOKEN = 8


def is_uuid(value: Any) -> bool:
    return isinstance(value, str) and bool(_UUID.fullmatch(value))


def spelling(value: Any) -> Any:
    """One form for a value that a driver and a trigger write differently."""
    if is_uuid(value):
        return value.replace("-", "")
    if isinstance(value, str) and _TIME.match(value):
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            return value
    return repr(value) if isinstance(value, list | dict) else value


class Generated:
    """What one run made up. A cell is named by its table, its column and a running number."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.cells: dict[tuple[str, str, int], Any] = {}
        self._times: set[datetime] = set()
        made: Counter[tuple[str, str]] = Counter()
        for change in recording.changes:
            for column, value in _written(change):
                if column in recording.tables[change.table].generated:
                    made[change.table, column] += 1
                    self.cells[change.table, column, made[change.table, column]] = value
                self._times.update(self._current_times(value))
        for message in recording.messages:
            self._times.update(self._current_times(message.payload))
        self._numbers = {
            (table, column, spelling(value)): n for (table, column, n), value in self.cells.items()
        }
        self._places: dict[Any, list[tuple[str, str, int]]] = {}
        for place, value in self.cells.items():
            self._places.setdefault(spelling(value), []).append(place)

    def is_now(self, value: Any) -> bool:
        return spelling(value) in self._times

    def number(self, table: str, column: str, value: Any) -> int | None:
        return self._numbers.get((table, column, spelling(value)))

    def same(self, other: "Generated", name: str, mine: Any, theirs: Any, table: str = "") -> bool:
        """Whether two recordings mean the same by what they hold under `name`, in `table` if known."""
        if isinstance(mine, dict) and isinstance(theirs, dict):
            return mine.keys() == theirs.keys() and all(
                self.same(other, key, mine[key], theirs[key], table if not name else "") for key in mine
            )
        if isinstance(mine, list) and isinstance(theirs, list):
            return len(mine) == len(theirs) and all(
                self.same(other, name.removesuffix("s"), *pair) for pair in zip(mine, theirs, strict=True)
            )
        if mine == theirs or (self.is_now(mine) and other.is_now(theirs)):
            return True
        moved = any(
            place in other.cells
            and spelling(other.cells[place]) == spelling(theirs)
            and (isinstance(mine, str) or self._names(name, table, place[:2]))
            for place in self._places.get(spelling(mine), ())
        )
        texts = isinstance(mine, str) and isinstance(theirs, str)
        return moved or (texts and self._around(mine) == other._around(theirs))

    def _around(self, text: str) -> str:
        """A text without the generated tokens in it, such as a link. Short ones could be there by chance."""
        for place, value in self.cells.items():
            if isinstance(value, str) and len(value) >= _SHORTEST_TOKEN:
                text = text.replace(value, f"\0{place}\0")
        return text

    def _names(self, name: str, table: str, source: tuple[str, str]) -> bool:
        """A number can equal a new key by chance, as a count does. So it must also be called like one."""
        if table and name in self._recording.tables[table].references:
            return self._recording.tables[table].references[name] == source
        pointers = (each.references.get(name) for each in self._recording.tables.values())
        return source in pointers or bool(re.search(rf"(^|_){re.escape(source[1])}(_\d+)?$", name))

    def _current_times(self, value: Any) -> Iterator[datetime]:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from self._current_times(item)
        elif isinstance(time := spelling(value), datetime):
            # A time without a zone may be UTC or local.
            local = self._recording.began.astimezone().tzinfo
            readings = [time] if time.tzinfo else [time.replace(tzinfo=zone) for zone in (UTC, local)]
            if any(
                self._recording.began - _SLACK <= each <= self._recording.ended + _SLACK for each in readings
            ):
                yield time


def _written(change: Change) -> list[tuple[str, Any]]:
    after = change.after or {}
    return [(column, after[column]) for column in change.columns if after.get(column) is not None]
