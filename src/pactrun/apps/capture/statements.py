"""Watching a function's statements: its reads are recorded, and what cannot be previewed is stopped."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, event
from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy

from pactrun.apps.capture.base import Capture
from pactrun.apps.effects import Read
from pactrun.apps.errors import Refusal

_VERB = re.compile(r"(?:[\s(]|--[^\n]*|/\*.*?\*/)*+(ROLLBACK\s+TO|\w*)", re.IGNORECASE | re.DOTALL)
_SOURCE = re.compile(r'\b(?:FROM|JOIN)\s+"?(\w[\w.]*)', re.IGNORECASE)
_READING = {"SELECT", "WITH", "VALUES", "TABLE"}
_ALLOWED = {
    *_READING,
    "INSERT",
    "UPDATE",
    "DELETE",
    "MERGE",
    "REPLACE",
    "CALL",
    "SAVEPOINT",
    "RELEASE",
    "ROLLBACK TO",
}
_ENCODER = msgspec.json.Encoder(enc_hook=str)
_running: ContextVar[Capture | None] = ContextVar("running", default=None)


def refuse_second_connections(engine: Engine) -> None:
    if not event.contains(engine, "engine_connect", _connected):
        event.listen(engine, "engine_connect", _connected)


@contextmanager
def watching(capture: Capture, reads: list[Read]) -> Iterator[None]:
    def before(connection: Connection, cursor: Any, sql: str, *_: Any) -> None:
        if (verb := _verb(sql)) not in _ALLOWED:
            _stop(capture, f"runs {verb or 'an empty statement'}")
        capture.before_statement(sql)

    def after(
        connection: Connection, cursor: Any, sql: str, parameters: Any, context: Any, many: bool
    ) -> None:
        if cursor.description and _verb(sql) in _READING:
            names, rows = _distinct([column[0] for column in cursor.description]), cursor.fetchall()
            context.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(cursor, initial_buffer=rows)
            found = msgspec.json.decode(_ENCODER.encode([dict(zip(names, row, strict=True)) for row in rows]))
            reads.append(Read(" and ".join(dict.fromkeys(_SOURCE.findall(sql))) or "a query", found))

    def commit(connection: Connection) -> None:
        # After a failed commit, SQLAlchemy would pool the connection with its transaction still open.
        connection.invalidate()
        _stop(capture, "commits its connection")

    listeners: dict[str, Any] = {
        "before_cursor_execute": before,
        "after_cursor_execute": after,
        "commit": commit,
    }
    for name, listener in listeners.items():
        event.listen(capture.connection, name, listener)
    token = _running.set(capture)
    try:
        yield
    finally:
        _running.reset(token)
        for name, listener in listeners.items():
            event.remove(capture.connection, name, listener)


def _connected(connection: Connection) -> None:
    if capture := _running.get():
        connection.close()
        _stop(capture, "opens a second connection")


def _stop(capture: Capture, escape: str) -> None:
    capture.escapes.append(escape)
    raise Refusal(f"An operation that {escape} cannot be previewed.")


def _verb(sql: str) -> str:
    found = _VERB.match(sql)
    return " ".join(found[1].upper().split()) if found else ""


def _distinct(names: list[str]) -> list[str]:
    """A join can return two columns of one name."""
    return [f"{name}_{at}" if name in names[:at] else name for at, name in enumerate(names)]
