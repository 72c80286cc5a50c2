"""A whole journal: streams and blobs, in a user's home or in a PostgreSQL database."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from pactrun.journal.blobs import Blobs, BlobsDeleted
from pactrun.journal.sqlite import Sqlite
from pactrun.journal.streams import Streams

DELETIONS = "blobs"
"""The stream that records each deleted blob."""


class Journal(Streams):
    def __init__(self, home: Path, *, url: str | None = None) -> None:
        """With `url`, everything is kept in that PostgreSQL database. The caller checks for its extra."""
        if url:
            from pactrun.journal.postgres import Postgres
            from pactrun.journal.shared_blobs import SharedBlobs

            database: Postgres | Sqlite = Postgres(url)
            self.blobs: Blobs = SharedBlobs(database, home / "blobs")
        else:
            database = Sqlite(home / "journal.db")
            self.blobs = Blobs(database, home / "blobs")
        super().__init__(database)
        self.close = database.close

    def transaction(self) -> AbstractContextManager[None]:
        """Make several appends and statements one. Blobs put so far become durable with them."""
        return self.blobs.transaction()

    def in_flight_elsewhere(self, call: str) -> bool:
        """Whether another machine is still making this model call. Only a fleet's journal can say so."""
        return False

    def release(self, holder: str, reason: str, only: Sequence[str] | None = None) -> None:
        """Let go of what `holder` put. Blobs that nobody else holds are deleted, on the record."""
        with self.transaction():
            if unheld := self.blobs.let_go(holder, only):
                self.append(DELETIONS, BlobsDeleted(tuple(unheld), reason))
        self.blobs.sweep(unheld)
