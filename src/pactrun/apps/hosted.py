"""The journal as a guest: in `pact_` tables, inside a transaction of the application's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from pactrun.apps.capture import Capture, capture_for
from pactrun.journal import Streams
from pactrun.journal.dialect import for_postgres
from pactrun.journal.faults import durable


class Hosted:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._alone = False

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        sql = re.sub(r"\b(events|streams)\b", r"pact_\1", sql)
        if self._connection.dialect.name == "postgresql":
            sql = for_postgres(sql)
        numbers = count(1)
        sql = re.sub(r"[?$](\d*)", lambda found: f":p{found[1] or next(numbers)}", sql)
        result = self._connection.execute(
            text(sql), {f"p{at}": value for at, value in enumerate(parameters, 1)}
        )
        return [tuple(row) for row in result] if result.returns_rows else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The application's transaction, which from here on is the journal's only writer."""
        if not self._alone:
            capture_for(self._connection).begin(alone=True)
            self._alone = True
        yield


def journal_in(connection: Connection) -> Streams:
    return Streams(Hosted(connection))


@contextmanager
def writing(connection: Connection) -> Iterator[Streams]:
    """One transaction, committed at the end, as the journal's only writer."""
    with connection:
        connection.execution_options(isolation_level=capture_for(connection).WRITING_ISOLATION)
        journal = journal_in(connection)
        with journal.transaction():
            yield journal
        with durable("apps"):
            try:
                connection.commit()
            except DBAPIError:
                # SQLite keeps the transaction open, and SQLAlchemy would pool it with its effects.
                connection.rollback()
                connection.invalidate()
                raise


@contextmanager
def rehearsing(engine: Engine) -> Iterator[Capture]:
    """One transaction on a steady view of the data, which is always rolled back."""
    with engine.connect() as connection:
        capture = capture_for(connection)
        connection.execution_options(isolation_level=capture.REHEARSING_ISOLATION)
        capture.begin(alone=False)
        yield capture


@contextmanager
def fresh_connection(engine: Engine) -> Iterator[Connection]:
    """A new connection to the server: one from the pool could be the very one that wrote."""
    pool = engine.pool.recreate()
    try:
        with Connection(engine, pool.connect()) as connection:
            yield connection
    finally:
        pool.dispose()
