"""What the journal asks of a database."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from pactrun.core.errors import Unavailable, UsageError

BUSY_SECONDS = 60
WRITERS_LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'pactrun')})"
"""How a PostgreSQL transaction becomes the only writer, until it ends."""


class ConnectionLost(Unavailable):
    """The next use opens a new connection."""


class Database(Protocol):
    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, written for SQLite with `?` placeholders, and return its rows."""

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, and alone among writers. Inside another transaction it joins that one."""


def pending_migrations(migrations: Sequence[Sequence[str]], version: int, name: str) -> list[str]:
    """The statements that bring a database of format `version` up to date, in order."""
    if version > len(migrations):
        raise UsageError(f"{name} was written by a newer Pact (format {version}). Upgrade Pact.")
    return [statement for migration in migrations[version:] for statement in migration]
