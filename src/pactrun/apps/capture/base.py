"""What each database must be able to do."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar

from sqlalchemy import Connection, Integer, Uuid, inspect

from pactrun.apps.effects import Row, Table, Write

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
    def before_statement(self, sql: str) -> None: ...

    @abstractmethod
    def tables(self) -> list[str]:
        """The application's tables, by the names under which their changes are reported."""

    @contextmanager
    def aside(self, cursor: Any) -> Iterator[None]:
        """Keep the transaction usable if a statement on the driver's `cursor` fails in the block."""
        yield

    @abstractmethod
    def touched(self) -> list[str]:
        """The tables that this transaction has read or written, if `lock` needs them."""

    @abstractmethod
    def decode(self, table: Table, image: str) -> Row: ...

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
        )
