"""Capture on SQLite: temporary triggers on every table, and an authorizer."""

import inspect
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from math import isinf
from typing import Any

from sqlalchemy import text
from sqlalchemy.util import await_only

from pactrun.apps.capture.base import Capture
from pactrun.apps.capture.sql import code, mentioned
from pactrun.apps.effects import Table, Write
from pactrun.apps.values import Row
from pactrun.core.errors import UsageError

_REPLACES = re.compile(r"\b(REPLACE\s+INTO|(OR|CONFLICT)\s+REPLACE)\b", re.IGNORECASE)
_CASCADES = re.compile(r"\bON\s+(DELETE|UPDATE)\s+(CASCADE|SET)\b", re.IGNORECASE)
_A_TIME = re.compile(r"\d\d:\d\d:\d\d|datetime\(|\b[12]\d{9}")
_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_HARMLESS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_SAVEPOINT,
)
_SIDES = {"INSERT": (None, "NEW"), "UPDATE": ("OLD", "NEW"), "DELETE": ("OLD", None)}
_READERS: dict[str, Callable[[str], Any]] = {
    "null": lambda _: None,
    "integer": int,
    "real": float,
    "text": lambda digits: bytes.fromhex(digits).decode(errors="replace"),
    "blob": bytes.fromhex,
}


class SqliteCapture(Capture):
    WRITING_ISOLATION = REHEARSING_ISOLATION = "SERIALIZABLE"

    def begin(self, *, alone: bool) -> None:
        # A first statement that writes is BEGIN IMMEDIATE, whoever sends the BEGIN in this application.
        self.connection.exec_driver_sql("UPDATE pact_format SET version = version WHERE 0")
        if not self._driver().in_transaction:
            raise UsageError("The SQLite driver commits every statement, so nothing could be rolled back.")

    def lock(self, tables: Sequence[str]) -> None:
        """There is only ever one writer."""

    def tables(self) -> list[str]:
        listed = self._run("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
        return [name for (name,) in listed if not _reserved(name)]

    def definitions(self) -> list[tuple[str, str]]:
        return self._run("SELECT tbl_name, sql FROM sqlite_master WHERE type IN ('trigger', 'view')")

    def touched(self) -> list[str]:
        return []

    @contextmanager
    def recording(self, writes: list[Write]) -> Iterator[None]:
        run = self._run
        self._kinds = dict(run("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
        tables, self.only_own_clock = self.tables(), True
        run("CREATE TEMP TABLE pact_changes (name, old, new)")
        keys = {}
        for number, name in enumerate(tables):
            described = run("SELECT name, pk FROM pragma_table_xinfo(:name)", name=name)
            columns, key = [column for column, _ in described], [column for column, pk in described if pk]
            if len(key) == 1:
                keys[number] = key[0]
                self._mark_supplied(number, name, key[0])
            for verb, sides in _SIDES.items():
                images = ", ".join(self._image(columns, side) if side else "NULL" for side in sides)
                run(
                    f"CREATE TEMP TRIGGER pact_{verb}_{number} AFTER {verb} ON main.{self.quote(name)}"
                    f" BEGIN INSERT INTO pact_changes VALUES ({number}, {images}); END"
                )
        [(usual,)] = run("PRAGMA recursive_triggers")
        self._usual = self._recursive = bool(usual)
        schema = run("SELECT tbl_name, type, sql FROM sqlite_master WHERE sql NOT NULL")
        self._replacing = _replacing(schema)
        self._on_delete = {f"pact_DELETE_{number}": name for number, name in enumerate(tables)}
        self._deleting, self._displacing = set[str](), set[str]()
        self._authorize(self._authorizer)
        try:
            yield
        finally:
            self._authorize(None)
            if not self._driver().in_transaction:
                self.escapes.append("meets a trigger or a constraint that ends the transaction")
            run(f"PRAGMA recursive_triggers = {usual}")
        for number, old, new in run("SELECT * FROM pact_changes ORDER BY rowid"):
            if old or new:
                writes.append((tables[number], old, new))
            else:
                keys.pop(number, None)
        if not usual:
            self._refuse_replaced(writes, schema)
        self.reused = {(tables[number], key) for number, key in keys.items()}
        for (trigger,) in run("SELECT name FROM sqlite_temp_master WHERE name GLOB 'pact_[A-Z]*'"):
            run(f"DROP TRIGGER {trigger}")
        run("DROP TABLE pact_changes")

    def before_statement(self, sql: str, parameters: Any) -> None:
        self._deleting.clear()
        self.only_own_clock = self.only_own_clock and not _A_TIME.search(f"{sql} {parameters!r}")
        # Only with recursive triggers does REPLACE report the row that it deletes. They are off otherwise,
        # since the usual trigger that stamps `updated_at` would never end.
        wanted = self._usual or _may_replace(sql, self._replacing)
        if wanted != self._recursive:
            self._recursive = wanted
            self.connection.connection.cursor().execute(f"PRAGMA recursive_triggers = {int(wanted)}")

    def decode(self, table: Table, image: str) -> Row:
        return {column: _storable(value) for column, value in _values(table, image).items()}

    def spare_keys(self, table: Table, taken: Sequence[Any]) -> Iterator[int] | None:
        keys = self._run("SELECT upper(type) FROM pragma_table_info(:name) WHERE pk", name=table.name)
        [(schema,)] = self._run("SELECT upper(sql) FROM sqlite_master WHERE name = :name", name=table.name)
        if keys != [("INTEGER",)] or table.key[0] in table.references or "AUTOINCREMENT" in code(schema):
            return None
        [(highest,)] = self._run(f"SELECT max({self.quote(table.key[0])}) FROM {self.quote(table.name)}")
        return count(max([highest or 0, *taken]) + 1)

    def edited(self, table: Table, image: str, keys: Mapping[str, int | None]) -> str:
        cells = dict(zip(table.columns, image.split(","), strict=True))
        cells |= {column: "null NULL" if key is None else f"integer {key}" for column, key in keys.items()}
        return ",".join(cells.values())

    def images(self, table: Table, columns: Sequence[str], values: Row | str) -> list[str]:
        where, bound = self._where(columns, _values(table, values) if isinstance(values, str) else values)
        query = f"SELECT {self._image(table.columns, 't')} FROM {self.quote(table.name)} t WHERE {where}"
        return [image for (image,) in self._run(query, **bound)]

    def put(self, table: Table, now: str | None, wanted: str | None, columns: Sequence[str]) -> None:
        name, names = self.quote(table.name), ", ".join(map(self.quote, columns))
        values = _values(table, wanted) if wanted else {}
        bound = {f"v{at}": values.get(column) for at, column in enumerate(columns)}
        marks = ", ".join(f":{mark}" for mark in bound)
        if not now:
            self._run(f"INSERT INTO {name} ({names}) VALUES ({marks})", **bound)
            return
        where, key = self._where(table.key or table.columns, _values(table, now))
        if not table.key:
            where = f"rowid = (SELECT rowid FROM {name} WHERE {where})"
        action = f"UPDATE {name} SET ({names}) = ({marks})" if wanted else f"DELETE FROM {name}"
        self._run(f"{action} WHERE {where}", **bound, **key)

    def _refuse_replaced(self, writes: list[Write], schema: list[Any]) -> None:
        """Capturing a row that REPLACE pushes out fires its delete triggers, which SQLite usually skips."""
        hooked = {name.lower() for name, kind, sql in schema if kind == "trigger" and _fires_on_delete(sql)}
        for name in sorted({name for name, _, new in writes if not new} & self._displacing):
            if name.lower() in hooked:
                self.escapes.append(
                    f"uses REPLACE, and not ON CONFLICT DO UPDATE, on {name}, which has a delete trigger"
                )

    def _mark_supplied(self, number: int, name: str, key: str) -> None:
        """A row without images says that a statement gave the key. One yet to be assigned reads as -1."""
        key = self.quote(key)
        for verb, usual in {"INSERT": "-1", "UPDATE": f"OLD.{key}"}.items():
            self._run(
                f"CREATE TEMP TRIGGER pact_KEY_{verb}_{number} BEFORE {verb} ON main.{self.quote(name)}"
                f" WHEN NEW.{key} IS NOT {usual} BEGIN INSERT INTO pact_changes (name) VALUES ({number}); END"
            )

    def _run(self, sql: str, /, **values: Any) -> list[Any]:
        result = self.connection.execute(text(sql), values)
        return list(result) if result.returns_rows else []

    def _where(self, columns: Sequence[str], values: Row) -> tuple[str, Row]:
        where = " AND ".join(f"{self.quote(column)} IS :k{at}" for at, column in enumerate(columns))
        return where, {f"k{at}": values[column] for at, column in enumerate(columns)}

    def _image(self, columns: Sequence[str], row: str) -> str:
        """Each value with its type. JSON would round a real, refuse a blob and cut text at a NUL."""
        cells = (f"{row}.{self.quote(column)}" for column in columns)
        return " || ',' || ".join(
            f"(typeof({cell}) || ' ' || iif(typeof({cell}) IN ('text', 'blob'), hex({cell}), quote({cell})))"
            for cell in cells
        )

    def _driver(self) -> Any:
        return self.connection.connection.driver_connection

    def _authorize(self, authorizer: Callable[..., int] | None) -> None:
        if inspect.isawaitable(done := self._driver().set_authorizer(authorizer)):
            await_only(done)

    def _authorizer(
        self, action: int, name: str, _: str | None, schema: str | None, trigger: str | None
    ) -> int:
        if action == sqlite3.SQLITE_DELETE:
            self._deleting.add(name)
        # Where a statement has no DELETE for a table, only a REPLACE can need its delete triggers.
        if (table := self._on_delete.get(trigger or "")) and table not in self._deleting:
            self._displacing.add(table)
        if action in _HARMLESS or (
            action == sqlite3.SQLITE_PRAGMA and name in ("recursive_triggers", "data_version", "table_info")
        ):
            return sqlite3.SQLITE_OK
        if action not in _WRITES:
            self.escapes.append("ends the transaction, or changes the schema or a setting")
            return sqlite3.SQLITE_DENY
        kind = self._kinds.get(name) if schema == "main" else None
        ours = name == "pact_changes" and (trigger or "").startswith("pact_")
        # A virtual table that a trigger feeds, such as a search index, follows from rows that are captured.
        derived = kind in ("view", "shadow") or (kind == "virtual" and trigger)
        # SQLite asks about its own catalogue when it opens a virtual table, and lets no statement write it.
        if ours or derived or name == "sqlite_master" or (kind == "table" and not _reserved(name)):
            return sqlite3.SQLITE_OK
        self.escapes.append(f"writes to {name}, where Pact cannot capture changes")
        return sqlite3.SQLITE_DENY


def _replacing(schema: list[Any]) -> set[str]:
    """The tables where a write can lead to a REPLACE: by a constraint, a trigger or a cascade."""
    names, found = {name for name, _, _ in schema}, set[str]()
    while True:
        more = {name for name, _, sql in schema if _REPLACES.search(code(sql))}
        for name, kind, sql in schema:
            if kind == "trigger" and mentioned(sql, found):
                more.add(name)
            if kind == "table" and name in found and _CASCADES.search(code(sql)):
                more |= mentioned(sql, names)
        if more <= found:
            return found
        found |= more


def _fires_on_delete(trigger: str) -> bool:
    return bool(re.search(r"\bDELETE\s+ON\b", code(trigger), re.IGNORECASE))


def _may_replace(sql: str, replacing: set[str]) -> bool:
    return bool(_REPLACES.search(code(sql)) or mentioned(sql, replacing))


def _reserved(table: str) -> bool:
    return table.startswith(("pact_", "sqlite_"))


def _storable(value: Any) -> Any:
    """A plan is stored as JSON, which has neither bytes nor infinity."""
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    return str(value) if isinstance(value, float) and isinf(value) else value


def _values(table: Table, image: str) -> Row:
    cells = (cell.split(" ") for cell in image.split(","))
    return {
        column: _READERS[kind](value) for column, (kind, value) in zip(table.columns, cells, strict=False)
    }
