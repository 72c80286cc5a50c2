"""What the board keeps about one repository on this machine, in `PACT_HOME/boards/PROJECT`.

objects     git objects of snapshots and merges, which would otherwise fill `.git`
notes       small facts, such as the last snapshot of each worktree
results     how each command ended on each tree, and the footprints of large changes
caches      the compilers' caches
"""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pactrun import __version__
from pactrun.board.work.repository import Repository
from pactrun.core.digest import digest
from pactrun.git.command import GitError
from pactrun.settings.files import write_whole
from pactrun.stage.tree import remove

_HOUR = 3600
_WEEK = 7 * 24 * _HOUR


class Note(Struct, frozen=True, omit_defaults=True):
    """Each kind of note uses the fields that it needs."""

    text: str = ""
    revisions: tuple[str, ...] = ()
    at: float = 0


class Notes:
    def __init__(self, folder: Path) -> None:
        self.folder, self.objects = folder, folder / "objects"
        self.objects.mkdir(parents=True, exist_ok=True)

    def get(self, kind: str, key: str) -> Note:
        return _read(self._file(kind, key))[1]

    def all(self, kind: str) -> dict[str, Note]:
        return {key: note for key, note in map(_read, self.folder.glob(f"notes/{kind}/*.json")) if key}

    def put(self, kind: str, key: str, note: Note) -> None:
        """An empty note is deleted."""
        if note == Note():
            self._file(kind, key).unlink(missing_ok=True)
        elif note != self.get(kind, key):
            texts = os.fsencode(key), os.fsencode(note.text)  # A path need not be Unicode.
            write_whole(self._file(kind, key), msgspec.json.encode((*texts, note.revisions, note.at)))

    def result(self, *key: object) -> Path:
        """The file for a result that follows from `key`."""
        return self.folder / "results" / digest(ascii((__version__, *key)).encode())[:32]

    def tidy(self, repository: Repository, needed: Callable[[], Iterable[str]]) -> None:
        """Once an hour, delete the objects that no `needed` revision leads to, and old results and caches."""
        stamp, now = self.folder / "tidied", time.time()
        is_due = stamp.exists() and stamp.stat().st_mtime < now - _HOUR
        if is_due or not stamp.exists():
            stamp.touch()
        if not is_due:
            return
        with suppress(GitError, OSError):
            listing = ("--objects", "--no-object-names", "--ignore-missing", "--stdin", "--not", "--all")
            kept = set(
                repository.ask("rev-list", *listing, stdin="\n".join([*needed(), ""]).encode()).split()
            )
            for file in self.objects.glob("??/*"):
                # A younger one may be part of a comparison that is under way.
                if file.parent.name + file.name not in kept and file.stat().st_mtime < now - 6 * _HOUR:
                    file.unlink()
            for old in (*self.folder.glob("results/*"), *self.folder.glob("caches/*")):
                if old.stat().st_mtime < now - (_WEEK if old.is_file() else _WEEK + 24 * _HOUR):
                    remove(str(old))

    def _file(self, kind: str, key: str) -> Path:
        return self.folder / "notes" / kind / f"{digest(os.fsencode(key))[:24]}.json"


def _read(file: Path) -> tuple[str, Note]:
    try:
        key, text, revisions, at = msgspec.json.decode(
            file.read_bytes(), type=tuple[bytes, bytes, tuple[str, ...], float]
        )
    except (FileNotFoundError, msgspec.DecodeError):
        return "", Note()
    return os.fsdecode(key), Note(os.fsdecode(text), revisions, at)


def notes_folder(repository: Repository, home: Path) -> Path:
    return home / "boards" / digest(repository.project.identity(create=True).encode())[:32]


def open_notes(repository: Repository, home: Path) -> tuple[Repository, Notes]:
    """`repository` with its store, and its notes."""
    notes = Notes(notes_folder(repository, home))
    return repository.at(repository.folder, notes.objects), notes
