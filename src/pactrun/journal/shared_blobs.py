"""Blobs for machines that share a database and no disk: a large one is rows of a megabyte each."""

import hashlib
import io
import math
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from pactrun.journal.blobs import Blobs
from pactrun.journal.database import Database

_PART_BYTES = 1 << 20


class SharedBlobs(Blobs):
    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database, folder)
        folder.mkdir(parents=True, exist_ok=True)  # It holds no blob, but a landing works in it.

    def let_go(self, holder: str, only: Sequence[str] | None) -> list[str]:
        unheld = super().let_go(holder, only)
        for name in unheld:
            self._database.execute("DELETE FROM blob_parts WHERE hash = ?", (name,))
        return unheld

    def _open_large(self, name: str) -> io.BufferedIOBase:
        parts = self._parts(name)
        if not parts:
            raise self._missing(name)
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            for part in parts:
                rows = self._database.execute(
                    "SELECT data FROM blob_parts WHERE hash = ? AND part = ?", (name, part)
                )
                if not rows:
                    raise self._missing(name)
                copy.write(rows[0][0])
        except BaseException:
            copy.close()
            raise
        copy.seek(0)
        return copy

    def _put_large(
        self, source: io.BufferedIOBase, holder: str, frozen_at: str | None = None
    ) -> tuple[str, int]:
        # Hash a copy: the source may be a user's file, and still changing.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            size = copy.tell()
            copy.seek(0)
            name = hashlib.file_digest(copy, "sha256").hexdigest()
            # First without holding up other writers; then whatever a release has deleted meanwhile.
            self._upload(name, size, copy)
            with self.transaction():
                self._upload(name, size, copy)
                self._insert(name, size, None, holder)
        return name, size

    def _upload(self, name: str, size: int, copy: IO[bytes]) -> None:
        needed = set(range(math.ceil(size / _PART_BYTES)))
        for part in sorted(needed.difference(self._parts(name))):
            copy.seek(part * _PART_BYTES)
            self._database.execute(
                "INSERT INTO blob_parts VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                (name, part, copy.read(_PART_BYTES)),
            )

    def _parts(self, name: str) -> list[int]:
        rows = self._database.execute("SELECT part FROM blob_parts WHERE hash = ? ORDER BY part", (name,))
        return [part for (part,) in rows]
