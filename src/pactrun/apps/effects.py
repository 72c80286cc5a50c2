"""What one run of an operation read and changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct

from pactrun.core.change import Kind, kind_of

Row = dict[str, Any]
Write = tuple[str, str | None, str | None]
"""A table, and the images of a row before and after one statement. An image is the database's exact text."""


class Table(Struct, frozen=True):
    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]
    """Without a primary key, a row is known by all that it holds."""
    references: dict[str, tuple[str, str]]
    """The table and the column that each foreign key column points at."""
    computed: frozenset[str]
    generated: frozenset[str]
    """Columns whose new values cannot be known before the commit."""

    def identify(self, row: Row) -> str:
        return repr([row.get(column) for column in self.key or self.columns])


class Change(Struct, frozen=True):
    """The net effect on one row. Values are in their JSON form."""

    table: str
    before: Row | None
    after: Row | None
    images: tuple[str | None, str | None] = (None, None)

    @property
    def kind(self) -> Kind:
        return kind_of(self.before, self.after)

    @property
    def row(self) -> Row:
        return self.after or self.before or {}

    @property
    def columns(self) -> list[str]:
        """The columns that get another value: all of them, if the row comes or goes."""
        return [
            name
            for name in self.row
            if not (self.before and self.after) or self.before[name] != self.after[name]
        ]


class Message(Struct, frozen=True):
    """An effect outside the database. It waits in the outbox, from the commit until it is delivered."""

    id: str
    topic: str
    payload: Any


class Read(Struct, frozen=True):
    source: str
    """The tables that the query names, for a person."""
    rows: list[Row]
    stored: bool = False
    """The rows were there before the run, so none of their values can be one that it generated."""


class Recording(Struct, frozen=True):
    began: datetime
    ended: datetime
    tables: dict[str, Table]
    changes: list[Change]
    messages: list[Message]
    reads: list[Read]
    touched: list[str]
    """The tables that a commit must lock."""
    refusal: str | None = None
    """Why the function stopped. Then there are only the reads up to that point."""
    broken: tuple[str, ...] = ()
    """The guarantees that did not hold."""


def net(
    writes: Iterable[Write], tables: Mapping[str, Table], decode: Callable[[Table, str], Row]
) -> list[Change]:
    """One change for each row, in an order that does not depend on how the database scanned its tables.

    Images are counted, not replayed, because nested triggers report out of order.
    """
    balance: Counter[tuple[str, str]] = Counter()
    for name, before, after in writes:
        for image, step in ((before, -1), (after, 1)):
            if image is not None:
                balance[name, image] += step
    gone: dict[tuple[str, str], list[tuple[Row, str]]] = {}
    for name, image in (-balance).elements():
        row = decode(tables[name], image)
        gone.setdefault((name, tables[name].identify(row)), []).append((row, image))
    changes = []
    for name, image in balance.elements():
        row = decode(tables[name], image)
        earlier = gone.get((name, tables[name].identify(row)))
        old, old_image = earlier.pop() if earlier else (None, None)
        changes.append(Change(name, old, row, (old_image, image)))
    changes += [
        Change(name, row, None, (image, None)) for (name, _), rows in gone.items() for row, image in rows
    ]

    def order(change: Change) -> tuple[str, bool, int, str]:
        table = tables[change.table]
        # A generated key says nothing about its row, so such rows stay in the order of their making.
        key = "" if not change.before and table.generated & {*table.key} else table.identify(change.row)
        return change.table, not change.before, len(key), key

    return sorted(changes, key=order)
