"""Reading what one process did out of the layer that took its writes.

The cost follows what the process touched, not the size of the project.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property, partial
from io import BufferedIOBase

from msgspec import Struct

from pactrun.core.change import Change, Effects, Entry, is_folder, parents
from pactrun.journal import Blobs
from pactrun.stage.layer import Layer
from pactrun.stage.scratch import Scratch, is_disposable
from pactrun.stage.secrets import is_secret_name
from pactrun.stage.tree import Tree, is_real_folder, read_entry, unlocked


class SoFar(Struct, frozen=True):
    """What a capture needs to know of the job."""

    known: Mapping[str, Change]
    """The job's changes so far."""
    job_began: float
    step_began: float
    deliberate: bool = False
    """A file action made these writes, so they are work even where they are ignored."""


class Ground(Struct, frozen=True):
    """What a capture needs to know of the project."""

    origin: str
    """The folder that holds the before states."""
    prefix: str
    scratch: Scratch
    masked: Collection[str]


class Capture:
    """Paths are relative to the top of the working tree, until they go into the Effects."""

    def __init__(self, live: Layer, ground: Ground, so_far: SoFar, blobs: Blobs, holder: str) -> None:
        self._live, self._so_far, self._blobs, self._holder = live, so_far, blobs, holder
        self._scratch, self._masked, self._prefix = ground.scratch, ground.masked, ground.prefix
        self._tree = Tree(ground.origin)
        self._changes: list[Change] = []
        self._left: list[str] = []
        self._moved: list[str] = []
        self._raced: list[str] = []
        self._spared: list[str] = []

    def effects(self) -> Effects:
        os.chmod(self._live.path, 0o700)
        for name in self._live.names(self._live.path):
            self._visit(name, replaced=False)
        return Effects(
            tuple(self._changes), *map(tuple, (self._left, self._moved, self._raced, self._spared))
        )

    def _visit(self, path: str, replaced: bool) -> None:
        """`replaced` says that a folder above `path` was made anew, so nothing shows through it."""
        full = f"{self._live.path}/{path}"
        if self._live.is_whiteout(full):
            self._delete(path, with_folder=False)
        elif is_real_folder(full):
            self._visit_folder(path, replaced)
        elif self._is_scratch(path, folder=False):
            self._left.append(self._name(path))
        else:
            # A large file is linked into the blob store: once it is in a layer, nothing writes to it.
            frozen = full if os.access(full, os.R_OK) else None
            after = read_entry(full, partial(self._store, frozen_at=frozen))
            if after and after.type == "special":
                self._delete(path, with_folder=False)
            elif not self._empty(path):
                self._left.append(self._name(path))
            elif not self._record(path, after) and not replaced and not self._shadows(path):
                # Only touched. Left in the layer, it would hide the user's later edits from the checks.
                with suppress(PermissionError):
                    os.unlink(full)

    def _visit_folder(self, path: str, replaced: bool) -> None:
        full = f"{self._live.path}/{path}"
        scratch = self._is_scratch(path, folder=True)
        if scratch and (
            self._is_held(path) or (self._scratch.all_below(path + "/") and not self._holds_known(path))
        ):
            self._left.append(self._name(path) + "/")
            return
        after = read_entry(full)
        changes, left = len(self._changes), len(self._left)
        with unlocked(full):
            replaced = replaced or self._live.is_opaque(full)
            names = self._live.names(full)
            for name in self._children(path) - set(names) if replaced else ():
                self._delete(f"{path}/{name}", with_folder=False)
            for name in names:
                self._visit(f"{path}/{name}", replaced)
        holds_work, holds_scratch = len(self._changes) > changes, len(self._left) > left
        if not holds_work and (scratch or (holds_scratch and self._was(path) is None)):
            self._left[left:] = [self._name(path) + "/"]
        else:
            self._record(path, after)

    def _delete(self, path: str, *, with_folder: bool) -> bool:
        """Record that `path` is gone, with all that it holds. False if some of it has to stay.

        The user's ignored files stay: after `mv`, their copies are scratch, and would be the only ones left.
        """
        folder = is_folder(self._was(path))
        name = f"{path}/" if folder else path
        if is_disposable(name) and not self._is_held(path):
            if not with_folder and self._is_scratch(path, folder):
                return False
        elif self._is_scratch(path, folder) and not (folder and self._holds_known(path)):
            if self._was(path):
                self._spared.append(self._name(path) + name.removeprefix(path))
            return False
        if not self._empty(path):
            return False
        self._record(path, None)
        return True

    def _empty(self, path: str) -> bool:
        outcomes = [self._delete(f"{path}/{name}", with_folder=True) for name in sorted(self._children(path))]
        return all(outcomes)

    def _record(self, path: str, after: Entry | None) -> bool:
        name = self._name(path)
        if known := self._so_far.known.get(name):
            if known.after != after:
                self._changes.append(Change(name, known.after, after))
            return known.after != after
        written = self._last_written(path)
        if (before := self._tree.entry(path)) == after:
            return False
        self._changes.append(Change(name, self._tree.entry(path, self._store), after))
        # The stage is no snapshot. The tree holds the before state only if nobody has written there since.
        if not _is_unreadable(before):
            written = max(written, self._last_written(path))
        if written > self._so_far.job_began:
            self._moved.append(name)
        if written > self._so_far.step_began:
            self._raced.append(name)
        return True

    def _last_written(self, path: str) -> float:
        """When the user's file was last written, or came to be here because a folder above it was moved."""
        if self._tree.has_folder(path) or not (found := self._tree.stat(path)):
            return 0
        above = filter(None, map(self._tree.stat, parents(path)))
        return max(
            [found.st_ctime, *(each.st_ctime for each in above if each.st_ctime_ns > each.st_mtime_ns)]
        )

    def _was(self, path: str) -> Entry | None:
        """The kind of thing at `path` before the process ran. Its content is not read."""
        known = self._so_far.known.get(self._name(path))
        return known.after if known else self._tree.outline(path)

    def _children(self, path: str) -> set[str]:
        if not is_folder(self._was(path)):
            return set()
        candidates = {*self._tree.names(path), *self._known_children.get(self._name(path), ())}
        return {name for name in candidates if self._was(f"{path}/{name}")}

    def _is_scratch(self, path: str, folder: bool) -> bool:
        if self._is_held(path):
            return True
        if self._so_far.deliberate or self._name(path) in self._so_far.known:
            return False
        return path + ("/" if folder else "") in self._scratch

    def _is_held(self, path: str) -> bool:
        """Secrets, history and special files never change, and are never read."""
        name = path.rpartition("/")[2]
        if path in self._masked or name.lower() == ".git":
            return True
        was = None if self._name(path) in self._so_far.known else self._was(path)
        return was is not None and (was.type == "special" or (was.type == "file" and is_secret_name(name)))

    def _holds_known(self, path: str) -> bool:
        return self._name(path) in self._known_children

    def _shadows(self, path: str) -> bool:
        return any(os.path.lexists(f"{layer}/{path}") for layer in self._live.below[:-1])

    @cached_property
    def _known_children(self) -> dict[str, set[str]]:
        children: dict[str, set[str]] = {}
        for path in self._so_far.known:
            for child in (path, *parents(path)):
                folder, _, name = child.rpartition("/")
                children.setdefault(folder, set()).add(name)
        return children

    def _name(self, path: str) -> str:
        """`path` relative to the project, which may be a subfolder."""
        if path.startswith(self._prefix):
            return path.removeprefix(self._prefix)
        return os.path.relpath(f"/{path}", f"/{self._prefix}")

    def _store(self, file: BufferedIOBase, frozen_at: str | None = None) -> tuple[str, int]:
        return self._blobs.put_file(file, self._holder, frozen_at=frozen_at)


def _is_unreadable(entry: Entry | None) -> bool:
    """Reading such a file means lending it a permission, which moves its ctime."""
    return entry is not None and entry.type == "file" and not entry.mode & 0o400
