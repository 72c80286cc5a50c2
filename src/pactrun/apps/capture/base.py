"""What each database must be able to do."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, Boolean, Connection, Float, Integer, Numeric, Uuid, inspect, text

from pactrun.apps.effects import Table, Write
from pactrun.apps.values import ColumnType, Row

_VOLATILE = re.compile(r"nextval|random|uuid", re.IGNORECASE)


class Capture(ABC):
    WRITING_ISOLATION: ClassVar[str]
    """For a transaction that writes the journal."""
    REHEARSING_ISOLATION: ClassVar[str]
    """For one that only tries a function out."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.escapes: list[str] = []
        """What the function tried that cannot be previewed. Catching the error does not clear it."""
        self.reused: set[tuple[str, str]] = set()
        """Key columns that the database filled in the last recording, and would fill alike again."""
        self.only_own_clock = False
        """Whether it is certain that no statement of the last recording was handed a time."""
        self.writing_statements: set[str] = set()
        """The SQL of those in the last recording that may have written."""

    @abstractmethod
    def begin(self, *, alone: bool) -> None:
        """Start the transaction; if `alone`, as the journal's only writer."""

    @abstractmethod
    def lock(self, tables: Sequence[str]) -> None:
        """Keep every other writer out of `tables` until the transaction ends."""

    @abstractmethod
    def recording(self, writes: list[Write]) -> AbstractContextManager[None]:
        """Add to `writes` all that the block does. If the block fails, the caller must roll back."""

    @abstractmethod
    def before_statement(self, sql: str, parameters: Any) -> None: ...

    def clock(self) -> tuple[datetime, int]:
        """The database's current time, and how many seconds its zone is ahead of UTC."""
        return datetime.now(UTC), 0

    @abstractmethod
    def tables(self) -> list[str]:
        """The application's tables, by the names under which their changes are reported."""

    @abstractmethod
    def definitions(self) -> list[tuple[str, str]]:
        """The SQL of each view and stored function by its own name, and of each trigger by its table's."""

    def column_values(self, table: str, column: str) -> Iterator[Any]:
        """Spelt as in a decoded row, and fetched a batch at a time."""
        name, cell = ".".join(map(self.quote, table.split(".", 1))), self.quote(column)
        query = text(f"SELECT {cell} FROM {name} WHERE {cell} IS NOT NULL")
        with self.connection.execute(query.execution_options(yield_per=10_000)) as result:
            for value in result.scalars():
                if isinstance(value, bytes | memoryview):
                    yield f"\\x{value.hex()}"
                else:
                    yield value if isinstance(value, int | float | dict | list) else str(value)

    @contextmanager
    def aside(self, cursor: Any) -> Iterator[None]:
        """Keep the transaction usable if a statement on the driver's `cursor` fails in the block."""
        yield

    @abstractmethod
    def touched(self) -> list[str]:
        """The tables that this transaction has read or written, if `lock` needs them."""

    @abstractmethod
    def decode(self, table: Table, image: str) -> Row:
        """Without loss: a JSON column stays text, and so does a number that a float would round."""

    def as_fetched(self, table: Table, row: Row) -> Row:
        """For the application's own tests of a row, which expect JSON as its driver gives it."""
        return row

    def spare_keys(self, table: Table, taken: Sequence[Any]) -> Iterator[int] | None:
        """Unused keys, not among `taken`, if the database itself gives a deleted row's key to a new one."""
        return None

    @abstractmethod
    def edited(self, table: Table, image: str, keys: Mapping[str, int | None]) -> str:
        """`image`, with other keys in some columns."""

    @abstractmethod
    def images(self, table: Table, columns: Sequence[str], values: Row | str) -> list[str]:
        """The rows that agree in `columns` with some values, or with an image."""

    @abstractmethod
    def put(self, table: Table, now: str | None, wanted: str | None, columns: Sequence[str]) -> None:
        """Turn the row whose image is `now` into `wanted`. None is no row."""

    def quote(self, name: str) -> str:
        """An identifier, for `text()`, where a colon would start a parameter."""
        return '"{}"'.format(name.replace('"', '""').replace(":", "\\:"))

    def reflect(self, name: str) -> Table:
        schema, _, bare = name.rpartition(".")
        inspector, place = inspect(self.connection), (bare, schema or None)
        columns = inspector.get_columns(*place)
        key = tuple(inspector.get_pk_constraint(*place)["constrained_columns"])
        references = {
            column: (".".join(filter(None, (link["referred_schema"], link["referred_table"]))), target)
            for link in inspector.get_foreign_keys(*place)
            for column, target in zip(link["constrained_columns"], link["referred_columns"], strict=False)
        }

        def generated(column: Any) -> bool:
            if key == (column["name"],) and isinstance(column["type"], Integer | Uuid):
                return True
            return "identity" in column or bool(_VOLATILE.search(column["default"] or ""))

        return Table(
            name,
            tuple(column["name"] for column in columns),
            key,
            references,
            frozenset(column["name"] for column in columns if "computed" in column),
            frozenset(column["name"] for column in columns if generated(column)).difference(references),
            {column["name"]: self._column_type(column["type"]) for column in columns},
            frozenset(column["name"] for column in columns if column["nullable"]).difference(key),
        )

    def _column_type(self, declared: Any) -> ColumnType:
        if isinstance(declared, Numeric | Float):
            return ColumnType("number", max(getattr(declared, "scale", None) or 0, 0))
        if isinstance(declared, Boolean):
            return ColumnType("boolean")
        return ColumnType("json" if isinstance(declared, JSON) else "plain")
