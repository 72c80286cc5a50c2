"""Running an operation once under capture. Whether its effects stay is for the caller to say."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from numbers import Number
from typing import Any

from msgspec.structs import replace
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, AsyncSession
from sqlalchemy.orm import Session
from sqlalchemy.util import await_only

from pactrun.apps import clock
from pactrun.apps.capture import Capture
from pactrun.apps.capture.statements import watching
from pactrun.apps.effects import Change, Message, Read, Recording, Table, Write, net
from pactrun.apps.errors import Refusal, log
from pactrun.apps.failures import is_outage, lost_savepoint, reason_for
from pactrun.apps.generated import Generated, is_uuid
from pactrun.apps.operation import Operation, Run, bindable, statement
from pactrun.apps.values import Row
from pactrun.apps.wording import Lookup
from pactrun.core.errors import UsageError

_MOST_ROWS = 10_000


class Recorder:
    """A connection in a transaction, on which operations are tried."""

    def __init__(self, capture: Capture, generated: frozenset[str], async_engine: AsyncEngine | None) -> None:
        self.capture, self.connection = capture, capture.connection
        self._generated, self._async_engine = generated, async_engine
        self._tables: dict[str, Table] = {}
        self._supplied: set[tuple[str, str]] = set()

    def table(self, name: str) -> Table:
        if name not in self._tables:
            table = self.capture.reflect(name)
            declared = {column for column in table.columns if f"{name}.{column}" in self._generated}
            self._tables[name] = replace(table, generated=table.generated | declared)
        return self._tables[name]

    def learn_supplied(self, first: Recording, second: Recording) -> bool:
        """Find the would-be generated columns that got one value twice: the function chose it."""
        then, now = Generated(first).cells, Generated(second).cells
        steady = {place[:2] for place, value in then.items() if now.get(place) == value}
        self._supplied = {
            place for place in steady - self.capture.reused if ".".join(place) not in self._generated
        }
        return bool(self._supplied)

    def follow(self, planned: Recording) -> None:
        """Take no more for generated than the preview did."""
        self._supplied = {
            (table.name, column)
            for table in planned.tables.values()
            for column in {*table.columns} - table.generated
        }

    def require(self, resources: Sequence[str], columns: Sequence[str]) -> None:
        """A misspelt name would promise to protect or to mask, and do neither."""
        known = self.capture.tables() if resources or columns else []
        if whole := [name for name in columns if name in known]:
            raise UsageError(
                f'`secret`, `not_secret` and `generated` take columns, and "{whole[0]}" is a table.'
            )
        for resource in (*resources, *columns):
            table, _, column = resource.rpartition(".")
            if resource not in known and not (table in known and column in self.table(table).columns):
                raise UsageError(
                    f'The application names "{resource}", which is no table or table.column.'
                    " Name a table as a plan does: with its schema only if that is off the search path."
                )

    def run(self, operation: Operation, arguments: Row, plan: str, by: str, now: datetime) -> Recording:
        """Call this inside a savepoint: a refusal leaves the transaction unusable until a rollback."""
        began, writes, reads, messages = datetime.now(UTC), list[Write](), list[Read](), list[Message]()
        their_now, zone = self.capture.clock()
        run = Run(plan, by, now, messages)
        escapes, refusal = self.capture.escapes, None
        try:
            with (
                self.capture.recording(writes),
                watching(self.capture, None if operation.checks_its_reads else reads),
            ):
                self._call(operation, arguments | dict.fromkeys(operation.run_parameters, run))
        except Exception as error:
            if lost_savepoint(error):
                escapes.append("ends the transaction")
            if is_outage(error) and not escapes:
                raise
            refusal = "" if escapes else reason_for(operation, error)
        if escapes:
            # No savepoint can be trusted now, so this ends the whole transaction.
            raise Refusal(f"{operation.name} {escapes[0]}, so it cannot be previewed.")
        if refusal is None and len(writes) > _MOST_ROWS:
            refusal = f"It writes {len(writes):,} rows, and a plan holds at most {_MOST_ROWS:,}."
        if refusal is not None:
            return Recording(began, datetime.now(UTC), {}, [], [], reads, [], refusal or "It was refused.")
        tables = self._written_tables(writes)
        images = {(name, image) for name, *sides in writes for image in sides if image}
        rows = {(name, image): self.capture.decode(tables[name], image) for name, image in images}
        changes = net(writes, tables, rows)
        # Nothing captures a guarantee's query, so nothing that it writes may stay.
        with self.undone():
            broken = (
                *_violations(operation, changes, self._as_fetched),
                *operation.verify(self.capture, changes),
                *self.failed_queries(operation, arguments),
            )
            touched = self.capture.touched()
        began, ended = min(began, their_now), max(datetime.now(UTC), their_now)
        recording = Recording(began, ended, tables, changes, messages, reads, touched, None, broken, zone)
        return replace(recording, times=clock.candidates(recording, rows))

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Roll the block back. An error is left to end the whole transaction."""
        savepoint = self.connection.begin_nested()
        yield
        savepoint.rollback()

    def failed_queries(self, operation: Operation, arguments: Row) -> Iterator[str]:
        arguments = bindable(arguments)

        def answers(sentence: str, query: Any, most: int | None = None) -> list[Any]:
            try:
                with self.connection.execute(statement(query, arguments), arguments) as result:
                    return [row[0] for row in islice(result, most)]
            except SQLAlchemyError as error:
                if is_outage(error):
                    raise
                log.exception("A query of %s failed", operation.name)
                raise Refusal(f'The query for "{sentence}" fails. The application\'s log says why.') from None

        for sentence, rule in operation.never.items():
            if not callable(rule) and answers(sentence, rule, 1):
                yield f"It would {sentence}."
        for sentence, query in operation.ensure.items():
            found = answers(sentence, query)
            if not found or not all(isinstance(each, Number) and each for each in found):
                yield f"It is not true afterwards that {sentence}."

    def lookup(self, recording: Recording) -> Lookup:
        """Finds the rows that foreign keys point at, while the recording's effects are in place."""
        found: dict[tuple[str, str, str], Row | None] = {}
        for change in recording.changes:
            table = recording.tables[change.table]
            for column in table.key:
                found[change.table, column, repr(change.row[column])] = table.typed(
                    change.before or change.after
                )

        def find(name: str, column: str, value: Any) -> Row | None:
            if (place := (name, column, repr(value))) not in found:
                table = self.table(name)
                images = self.capture.images(table, [column], {column: value})
                found[place] = (
                    table.typed(self.capture.decode(table, images[0])) if len(images) == 1 else None
                )
            return found[place]

        return find

    def _written_tables(self, writes: list[Write]) -> dict[str, Table]:
        tables = {name: self.table(name) for name in dict.fromkeys(name for name, _, _ in writes)}
        for name, image in {name: after for name, before, after in writes if after and not before}.items():
            # Where a UUID is kept as text, only its value shows that the key is one.
            table, row = tables[name], self.capture.decode(tables[name], image)
            if len(table.key) == 1 and is_uuid(row[table.key[0]]) and table.key[0] not in table.references:
                tables[name] = replace(table, generated=table.generated | {*table.key})
        return {
            name: replace(table, generated=table.generated - {c for t, c in self._supplied if t == name})
            for name, table in tables.items()
        }

    def _as_fetched(self, change: Change) -> Change:
        table = self.table(change.table)
        before, after = (row and self.capture.as_fetched(table, row) for row in (change.before, change.after))
        return replace(change, before=before, after=after)

    def _call(self, operation: Operation, arguments: Row) -> None:
        # In this mode the function's own commit() and rollback() act on a savepoint.
        options: dict[str, Any] = {"join_transaction_mode": "create_savepoint", "expire_on_commit": False}
        function, is_async = operation.function, inspect.iscoroutinefunction(operation.function)
        if self._async_engine and is_async:
            kind = operation.session if operation.takes(AsyncSession) else AsyncSession
            given = kind(AsyncConnection(self._async_engine, self.connection), **options)
            with given.sync_session as session:
                await_only(function(given, **arguments))
                session.commit()
            return
        kind = operation.session if operation.takes(Session) else Session
        with kind(self.connection, **options) as session:
            result = function(session, **arguments)
            if inspect.iscoroutine(result):
                asyncio.run(result)
            session.commit()


def _violations(
    operation: Operation, changes: list[Change], as_fetched: Callable[[Change], Change]
) -> Iterator[str]:
    written = {change.table for change in changes if change.columns}
    written |= {f"{change.table}.{column}" for change in changes for column in change.columns}
    yield from (
        f"It would change {name}, which is protected." for name in operation.protect if name in written
    )
    for sentence, rule in operation.never.items():
        try:
            if callable(rule) and any(rule(as_fetched(change)) for change in changes):
                yield f"It would {sentence}."
        except Exception:
            log.exception("A test of %s failed", operation.name)
            yield f'The test for "{sentence}" fails. The application\'s log says why.'
