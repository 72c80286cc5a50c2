"""What one run of an operation read and changed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pactrun.apps.values import ColumnType, Row, typed, unequal
from pactrun.core.change import Kind, kind_of

Write = tuple[str, str | None, str | None]
"""A table, and the images of a row before and after one statement. An image is the database's exact text."""
Decoded = Mapping[tuple[str, str], Row]
"""The row that each image of a table stands for."""

_PLAIN = ColumnType()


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
    types: dict[str, ColumnType] = {}
    nullable: frozenset[str] = frozenset()

    def identify(self, row: Row) -> str:
        return repr([row.get(column) for column in self.key or self.columns])

    def type_of(self, column: str) -> ColumnType:
        return self.types.get(column, _PLAIN)

    def typed(self, row: Row | None) -> Row:
        """What the row's values mean. Compare and show only these."""
        return {column: typed(value, self.type_of(column)) for column, value in (row or {}).items()}


class Change(Struct, frozen=True):
    """The net effect on one row: its `table`, `kind`, `before`, `after` and changed `columns`.

    `kind` is `added`, `modified` or `deleted`. A JSON column is text on SQLite and parsed on PostgreSQL,
    where a `numeric` or a float is text.
    """

    table: str
    before: Row | None
    after: Row | None
    images: tuple[str | None, str | None] = (None, None)
    columns: list[str] = []
    """The columns that get another value: all of them, if the row comes or goes."""
    passed: str | None = None
    """An image that a modified row had on the way, if it was written more than once."""

    @classmethod
    def between(cls, table: Table, images: tuple[str | None, str | None], rows: Decoded) -> "Change":
        before, after = (rows[table.name, image] if image else None for image in images)
        columns = unequal(table.typed(before), table.typed(after)) if before and after else table.columns
        return cls(table.name, before, after, images, list(columns))

    @property
    def kind(self) -> Kind:
        return kind_of(self.before, self.after)

    @property
    def row(self) -> Row:
        return self.after or self.before or {}

    @property
    def rewritten(self) -> list[str]:
        """`columns`, and those that only spell their value otherwise, as JSON with its keys reordered."""
        if not (self.before and self.after):
            return self.columns
        return [name for name in self.row if repr(self.before[name]) != repr(self.after[name])]


class Message(Struct, frozen=True):
    """What `run.send` put in the outbox, where it waits for delivery: an `id`, `topic` and `payload`."""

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
    """What the application's clock and the database's said during the run lies between these two."""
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
    zone: int = 0
    """How many seconds the database's time zone is ahead of UTC."""
    times: frozenset[float] = frozenset()
    """The times that the run may have taken from a clock, in seconds as `clock` counts them."""
    ticking: frozenset[float] = frozenset()
    """Those that it did take from one, so that a later run has later ones."""
    copied: frozenset[str] = frozenset()
    """Secret values in its effects, which a reversal could no longer trace to their columns."""


def net(writes: Iterable[Write], tables: Mapping[str, Table], rows: Decoded) -> list[Change]:
    """One change for each row, in an order that does not depend on how the database scanned its tables.

    Images are counted, not replayed, because nested triggers report out of order. A row that takes the key
    of one that has left is another row.
    """

    def place(name: str, image: str) -> tuple[str, str]:
        return name, tables[name].identify(rows[name, image])

    balance: Counter[tuple[str, str]] = Counter()
    vacated, made = set(), dict[tuple[str, str], int]()
    for name, before, after in writes:
        for image, step in ((before, -1), (after, 1)):
            if image:
                balance[name, image] += step
        if after:
            made.setdefault(place(name, after), len(made))
        if before and (not after or place(name, before) != place(name, after)):
            vacated.add(place(name, before))
    gone: dict[tuple[str, str], list[str]] = {}
    for name, image in (-balance).elements():
        gone.setdefault(place(name, image), []).append(image)
    passed = {place(name, image): image for (name, image), left in balance.items() if not left}
    changes = []
    for name, image in balance.elements():
        earlier = None if place(name, image) in vacated else gone.get(place(name, image))
        change = Change.between(tables[name], (earlier.pop() if earlier else None, image), rows)
        changes.append(replace(change, passed=passed.get(place(name, image))) if change.before else change)
    changes += [
        Change.between(tables[name], (image, None), rows)
        for (name, _), images in gone.items()
        for image in images
    ]

    return _in_order(changes, tables, made)


def _in_order(
    changes: list[Change], tables: Mapping[str, Table], made: Mapping[tuple[str, str], int]
) -> list[Change]:
    """By key. A generated key says nothing about its row, so the order of making stands in for it.

    That also goes for a random key inside another row's key, as in the link table of a many-to-many.
    """

    def turn(change: Change) -> int:
        return made[change.table, tables[change.table].identify(change.row)]

    def generated_key(change: Change) -> frozenset[str]:
        table = tables[change.table]
        return table.generated.intersection(() if change.before else table.key)

    stand_ins = {
        change.row[column]: f"{turn(change):09}"
        for change in changes
        for column in generated_key(change)
        if isinstance(change.row[column], str)
    }

    def order(change: Change) -> tuple[str, bool, int, str]:
        if generated_key(change):
            return change.table, True, turn(change), ""
        steady = {
            column: stand_ins.get(value, value)
            for column, value in change.row.items()
            if isinstance(value, str)
        }
        key = tables[change.table].identify(change.row | steady)
        return change.table, not change.before, len(key), key

    return sorted(changes, key=order)
