"""Changes to files, and the plan that a set of them makes."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from pactrun.core.digest import canonical_digest

PLAN_VERSION = 1

Kind = Literal["added", "modified", "deleted"]


class Entry(Struct, frozen=True, omit_defaults=True):
    """All that Pact keeps about what is at a path. Owners and times are no part of it."""

    type: Literal["file", "folder", "link", "special"]
    mode: int = 0
    blob: str | None = None
    size: int = 0
    target: str | None = None


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.type == "folder"


def kind_of(before: object, after: object) -> Kind:
    """For a path's states, or a row's. None means absent."""
    if before is None:
        return "added"
    return "deleted" if after is None else "modified"


class Change(Struct, frozen=True):
    """One path, relative to the project, with its state before and after. None means absent."""

    path: str
    before: Entry | None
    after: Entry | None

    @property
    def kind(self) -> Kind:
        return kind_of(self.before, self.after)

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


class Effects(Struct, frozen=True):
    """What one process did to the stage."""

    changes: tuple[Change, ...] = ()
    left: tuple[str, ...] = ()
    """Scratch that was written. A folder ends in a slash."""
    moved: tuple[str, ...] = ()
    """Changed paths whose before state is no common base, so that any merge of them is a conflict.

    Such is an ignored file that the user has written since the job began. In 0.1.0, any file could be.
    """
    spared: tuple[str, ...] = ()
    """Ignored or secret paths of the user's that it removed or moved. That never lands, so they stay."""
    dropped: tuple[str, ...] = ()
    """An agent's scratch, which ends with its step."""
    unseen: tuple[str, ...] = ()
    """Hidden paths that it wrote to or moved, although it could not see what is there. That never lands."""
    reverted: tuple[str, ...] = ()
    """Changed paths where it undid the user's uncommitted work, after git went back in history."""


def parents(path: str) -> Iterator[str]:
    """The folders above `path`, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def accumulate(net: dict[str, Change], later: Iterable[Change]) -> None:
    """Fold `later` into `net`, which keeps each path's first before and last after."""
    for change in later:
        before = net[change.path].before if change.path in net else change.before
        if before == change.after:
            net.pop(change.path, None)
        else:
            net[change.path] = Change(change.path, before, change.after)


def in_order(changes: Iterable[Change]) -> list[Change]:
    """Sorted so that a folder comes before its contents."""
    return sorted(changes, key=lambda change: change.path.split("/"))


def significant(changes: Iterable[Change]) -> list[Change]:
    """The changes a person would name: a folder that only comes or goes with its contents is left out."""
    ordered = in_order(changes)
    holders = {parent for change in ordered for parent in parents(change.path)}
    return [
        change
        for change in ordered
        if not (
            change.path in holders and change.kind != "modified" and is_folder(change.before or change.after)
        )
    ]


def plan_hash(changes: Iterable[Change], branch: str | None = None) -> str:
    """The name of a plan: its exact effects, the state they rest on, and where they go."""
    effects = [[_ascii(c.path), _state(c.before), _state(c.after)] for c in in_order(changes)]
    return canonical_digest({"v": PLAN_VERSION, "branch": branch, "changes": effects})


def basis_hash(states: Iterable[tuple[str, Entry | None]]) -> str:
    """The name of the state that a plan rests on."""
    return canonical_digest({_ascii(path): _state(entry) for path, entry in states})


def _state(entry: Entry | None) -> list[Any] | None:
    return None if entry is None else [entry.type, entry.mode, entry.blob or _ascii(entry.target or "")]


def _ascii(name: str) -> str:
    # File names are bytes, and canonical JSON takes only Unicode.
    return quote(name, errors="surrogateescape")
