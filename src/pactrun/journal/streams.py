"""Appending to streams and reading them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.journal.blobs import Blobs, BlobsDeleted
from pactrun.journal.database import Database
from pactrun.journal.event import EVENT_VERSION, Event, Head, encode

COLUMNS = "v, stream, seq, epoch, type, at, prev, data"
DELETIONS = "blobs"


class Conflict(PactError):
    """The stream moved on after the caller last read it."""

    code = "conflict"


class Journal:
    def __init__(self, home: Path) -> None:
        self._database = Database(home / "journal.db")
        self.blobs = Blobs(self._database, home / "blobs")

    def close(self) -> None:
        self._database.close()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement on the tables that are derived from events, and return its rows."""
        return self._database.execute(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make several appends and statements one. Blobs put so far become durable with them."""
        with self.blobs.transaction():
            yield

    def append(
        self, stream: str, *records: Record, after: int | None = None, epoch: int | None = None
    ) -> list[Event]:
        """Add `records` to `stream`, or raise Conflict.

        `after` is the last seq that the caller has seen. `epoch` fences an engine: once a later
        epoch has appended, an earlier one cannot.
        """
        with self.transaction():
            head = self.head(stream)
            if after not in (None, head.seq) or (epoch is not None and epoch < head.epoch):
                raise Conflict(f"Another process has written to {stream}. Try again.")
            if not records:
                return []
            at = datetime.now(UTC).isoformat(timespec="microseconds")
            events = []
            for record in records:
                data = msgspec.to_builtins(record)
                kind = data.pop("type")
                event = Event(
                    EVENT_VERSION,
                    stream,
                    head.seq + 1,
                    epoch or head.epoch,
                    kind,
                    at,
                    head.hash,
                    encode(data),
                )
                head = Head(event.seq, event.hash, event.epoch)
                self.execute(
                    f"INSERT INTO events ({COLUMNS}, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*msgspec.structs.astuple(event), head.hash),
                )
                events.append(event)
            self.execute(
                "INSERT INTO streams VALUES (?, ?, ?, ?) ON CONFLICT (stream)"
                " DO UPDATE SET seq = excluded.seq, hash = excluded.hash, epoch = excluded.epoch",
                (stream, head.seq, head.hash, head.epoch),
            )
            return events

    def head(self, stream: str) -> Head:
        rows = self.execute("SELECT seq, hash, epoch FROM streams WHERE stream = ?", (stream,))
        return Head(*rows[0]) if rows else Head()

    def read(self, stream: str, after: int = 0) -> list[Event]:
        rows = self.execute(
            f"SELECT {COLUMNS} FROM events WHERE stream = ? AND seq > ? ORDER BY seq", (stream, after)
        )
        events = [Event(*row) for row in rows]
        if any(event.v != EVENT_VERSION for event in events):
            raise UsageError(f"{stream} was written by a newer Pact. Upgrade Pact.")
        return events

    def release(self, holder: str, reason: str, only: Sequence[str] | None = None) -> None:
        """Let go of what `holder` put. Blobs that nobody else holds are deleted, on the record."""
        with self.transaction():
            if unheld := self.blobs.let_go(holder, only):
                self.append(DELETIONS, BlobsDeleted(tuple(unheld), reason))
        self.blobs.sweep(unheld)
