"""The list of a base's files. Each folder's part stays encoded until it is asked for.

A folder is named from the top of the working tree, and is empty or ends in a slash.
"""

import hashlib
import marshal
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pactrun.core.change import Entry, parents
from pactrun.stage.stamps import encode

State = tuple[int, int, str, int]
"""Mode with type bits; size; content hash or link target; modification time."""


def folder_state(mode: int) -> State:
    return (stat.S_IFDIR | mode & 0o777, 0, "", 0)


def is_folder_state(state: State | None) -> bool:
    return state is not None and stat.S_ISDIR(state[0])


class Listing(NamedTuple):
    states: bytes
    digest: bytes
    """Of the states without their times."""
    folders: tuple[str, ...]
    stamps: bytes = b""
    """What `lstat` said of each name, which spares the next scan from reading it."""

    @classmethod
    def of(cls, states: Mapping[str, State], stamps: bytes = b"") -> "Listing":
        ordered = dict(sorted(states.items()))
        digest = hashlib.sha256(encode({name: state[:3] for name, state in ordered.items()})).digest()
        return cls(
            encode(ordered), digest, tuple(filter(lambda n: is_folder_state(ordered[n]), ordered)), stamps
        )


@dataclass
class Manifest:
    folders: dict[str, Listing] = field(default_factory=dict)
    live: set[str] = field(default_factory=set)
    """What is not copied, and shows through: ignored paths, nested `.git`, and what cannot be read."""
    secrets: set[str] = field(default_factory=set)
    rule_roots: dict[str, bool] = field(default_factory=dict)
    """The folders where git's ignore rules start, and whether each is the top of a repository."""

    def __post_init__(self) -> None:
        self._decoded: dict[str, dict[str, State]] = {}

    @classmethod
    def decode(cls, data: bytes) -> "Manifest":
        folders, *rest = marshal.loads(data)
        return cls({folder: Listing(*listing) for folder, listing in folders.items()}, *rest)

    def encode(self) -> bytes:
        folders = {folder: tuple(listing) for folder, listing in self.folders.items()}
        return marshal.dumps((folders, self.live, self.secrets, self.rule_roots))

    @cached_property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for folder, listing in sorted(self.folders.items()):
            whole.update(os.fsencode(f"{folder}\0") + listing.digest)
        return whole.hexdigest()

    def digest_without(self, path: str | None) -> str:
        """As `digest`, whatever is at `path`."""
        folder, slash, name = (path or "").rpartition("/")
        if name not in (states := self.states(folder + slash)):
            return self.digest
        rest = Listing.of({each: state for each, state in states.items() if each != name})
        return Manifest({**self.folders, folder + slash: rest}).digest

    def states(self, folder: str) -> dict[str, State]:
        if folder not in self._decoded:
            listing = self.folders.get(folder)
            self._decoded[folder] = marshal.loads(listing.states) if listing else {}
        return self._decoded[folder]

    def state(self, path: str) -> State | None:
        folder, slash, name = path.rpartition("/")
        return self.states(folder + slash).get(name)

    def entry(self, path: str) -> Entry | None:
        if not (state := self.state(path)):
            return None
        mode, size, content, _ = state
        if stat.S_ISLNK(mode):
            return Entry("link", target=content)
        return (
            Entry("folder", mode & 0o777)
            if stat.S_ISDIR(mode)
            else Entry("file", mode & 0o777, content, size)
        )

    def is_live(self, path: str) -> bool:
        return path in self.live or not self.live.isdisjoint(parents(path))

    def rule_root(self, path: str) -> str | None:
        """The folder whose ignore rules apply to `path`."""
        return next(
            (each for each in (*(f"{p}/" for p in parents(path)), "") if each in self.rule_roots), None
        )

    def differences(self, other: "Manifest") -> Iterator[str]:
        """The paths whose type, mode or content is not the same in `other`."""
        for folder in sorted(self.folders.keys() | other.folders.keys()):
            ours, theirs = self.folders.get(folder), other.folders.get(folder)
            if not (ours and theirs and ours.digest == theirs.digest):
                old, new = self.states(folder), other.states(folder)
                for name in sorted(old.keys() | new.keys()):
                    if old.get(name, ())[:3] != new.get(name, ())[:3]:
                        yield folder + name
