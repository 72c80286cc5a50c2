"""The SQLite file under the journal."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pactrun.core.errors import Damaged, PactError, Unavailable
from pactrun.journal.database import BUSY_SECONDS, pending_migrations
from pactrun.journal.faults import durable
from pactrun.journal.schema import MIGRATIONS


class Sqlite:
    """One connection, which threads take turns on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._explain(error) from error
        self.execute("PRAGMA synchronous = FULL")
        if self._pending():
            self._migrate()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._turn:
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._explain(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._turn:
            if self._connection.in_transaction:
                yield
                return
            try:
                self.execute("BEGIN IMMEDIATE")
                yield
                with durable("journal"):
                    self.execute("COMMIT")
            finally:
                self._connection.rollback()

    def close(self) -> None:
        with self._turn:  # Closing under another thread's statement crashes the interpreter.
            self._connection.close()

    def _pending(self) -> list[str]:
        return pending_migrations(MIGRATIONS, self.execute("PRAGMA user_version")[0][0], str(self.path))

    def _migrate(self) -> None:
        # SQLite does not wait for a busy database when it switches to WAL, so first users queue here.
        with self.path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.execute("PRAGMA auto_vacuum = INCREMENTAL")
            self.execute("PRAGMA journal_mode = WAL")
            with self.transaction():
                for statement in self._pending():
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _explain(self, error: sqlite3.Error) -> PactError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return Damaged(f"{self.path} is damaged: {error}. Restore it, or move it aside to start anew.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return Unavailable(f"Cannot write {self.path}: {error}. If the disk is full, free some space.")
        return Unavailable(f"Cannot use {self.path}: {error}.")
