"""Watching a function's statements: its reads are recorded, and what cannot be previewed is stopped."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, event
from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy

from pactrun.apps.capture.base import Capture
from pactrun.apps.capture.sql import is_several, is_steady, source, subqueries, verb
from pactrun.apps.effects import Read
from pactrun.apps.errors import Refusal
from pactrun.apps.values import Row

_READING = {"SELECT", "WITH", "VALUES", "TABLE"}
_SAVEPOINTS = {"SAVEPOINT", "RELEASE", "ROLLBACK TO"}
_ALLOWED = {*_READING, *_SAVEPOINTS, "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "CALL"}
_LARGEST_SUBQUERY = 10_000
_ENCODER = msgspec.json.Encoder(enc_hook=str)
_running: ContextVar[Capture | None] = ContextVar("running", default=None)


def refuse_second_connections() -> None:
    """On every engine, since another one may lead to the same database. Outside a run, this does nothing."""
    if not event.contains(Engine, "engine_connect", _connected):
        event.listen(Engine, "engine_connect", _connected)
        event.listen(Engine, "before_cursor_execute", _executing)


@contextmanager
def watching(capture: Capture, reads: list[Read] | None) -> Iterator[None]:
    """Without `reads`, none are recorded."""
    wrote = False
    capture.writing_statements.clear()

    def before(connection: Connection, cursor: Any, sql: str, parameters: Any, _: Any, many: bool) -> None:
        nonlocal wrote
        if (action := verb(sql)) not in _ALLOWED:
            _stop(capture, f"runs {action or 'an empty statement'}")
        if is_several(sql):
            _stop(capture, "sends several statements as one")
        if reads is not None and not many:
            for query, values in subqueries(sql, parameters, connection.dialect.paramstyle):
                if (rows := _alone(capture, query, values)) is not None:
                    reads.append(Read(source(query), rows, not wrote))
        wrote = wrote or action not in ("SELECT", *_SAVEPOINTS)
        if action not in ("SELECT", *_SAVEPOINTS):
            capture.writing_statements.add(sql)
        capture.before_statement(sql, parameters)

    def after(
        connection: Connection, cursor: Any, sql: str, parameters: Any, context: Any, many: bool
    ) -> None:
        if reads is not None and cursor.description and verb(sql) in _READING:
            description, rows = cursor.description, cursor.fetchall()
            context.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(cursor, initial_buffer=rows)
            reads.append(Read(source(sql), _as_rows(description, rows), not wrote and is_steady(sql)))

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


def _executing(connection: Connection, *_: Any) -> None:
    if (capture := _running.get()) and connection is not capture.connection:
        _stop(capture, "uses a second connection")


def _alone(capture: Capture, query: str, parameters: Any) -> list[Row] | None:
    """The rows of a subquery. None if there are too many, or if it only runs inside its statement."""
    cursor: Any = capture.connection.connection.cursor()
    with closing(cursor), suppress(capture.connection.dialect.loaded_dbapi.Error), capture.aside(cursor):
        cursor.execute(f"SELECT * FROM ({query}\n) AS chosen LIMIT {_LARGEST_SUBQUERY + 1}", parameters)
        description, rows = cursor.description, cursor.fetchall()
        if len(rows) <= _LARGEST_SUBQUERY:
            return _as_rows(description, rows)
    return None


def _stop(capture: Capture, escape: str) -> None:
    capture.escapes.append(escape)
    raise Refusal(f"An operation that {escape} cannot be previewed.")


def _as_rows(description: Sequence[Any], rows: Sequence[Any]) -> list[Row]:
    names = _distinct([column[0] for column in description])
    found: list[Row] = msgspec.json.decode(_ENCODER.encode([dict(zip(names, r, strict=True)) for r in rows]))
    return found


def _distinct(names: list[str]) -> list[str]:
    """A join can return two columns of one name."""
    return [f"{name}_{at}" if name in names[:at] else name for at, name in enumerate(names)]
