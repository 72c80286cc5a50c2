"""Applying changes to the user's tree.

Each path goes from its before state to its after state by one rename, or by a removal and a creation when
a folder and a file trade places. So after a crash every path is in a state that the plan accounts for,
and the same list finishes the landing or, reversed, puts it back.
"""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Change, Entry, basis_hash, in_order, is_folder, parents
from pactrun.core.digest import digest
from pactrun.core.errors import Unavailable
from pactrun.core.text import size
from pactrun.journal import Blobs
from pactrun.journal.blobs import sync_folder
from pactrun.journal.faults import durable
from pactrun.stage.destinations import renaming
from pactrun.stage.tree import Tree, is_real_folder, lstat, unlocked, write_entry

_SPARE_BYTES = 1 << 20
_HUGE = 64 << 20


def partial_name(holder: str) -> str:
    """What a file is called while a landing writes it, beside its place."""
    return f".pact-{holder.rpartition('/')[2]}.partial"


def aside_path(path: str, holder: str) -> str:
    """Where the old and the new file at `path` are while they trade places."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f"{partial_name(holder)}-{digest(os.fsencode(name))[:12]}")


class TreeLanding:
    def __init__(self, root: Path, changes: Sequence[Change], blobs: Blobs, holder: str) -> None:
        self._root, self._blobs, self._holder = str(root), blobs, holder
        self._changes = in_order(changes)
        self._by_path = {change.path: change for change in changes}
        self._partial = partial_name(holder)

    def inspect(self, *, begun: bool = False) -> tuple[str, list[str]]:
        """The hash of the state that is really there, and the paths that make the plan stale."""
        found = self._found()
        return basis_hash(found.items()), self._stale(found, begun=begun)

    def _found(self) -> dict[str, Entry | None]:
        """The real state of every path, and of whatever else stands in the plan's way."""
        tree = Tree(self._root)
        found: dict[str, Entry | None] = {}
        for change in self._changes:
            entry = tree.entry(change.path)
            # Two jobs may each make the same folder, and neither loses anything by it.
            found[change.path] = None if _shares_folder(change, entry) else entry
            parent = next(parents(change.path), None)
            if change.after and parent and parent not in self._by_path and not tree.has_folder(parent):
                found[parent] = tree.entry(parent)
            if is_folder(change.before) and not is_folder(change.after):
                strangers = (
                    f"{change.path}/{name}"
                    for name in tree.names(change.path)
                    if not name.startswith(self._partial)
                )
                found |= {path: tree.entry(path) for path in strangers if path not in self._by_path}
        return found

    def _stale(self, found: dict[str, Entry | None], *, begun: bool) -> list[str]:
        """The paths in a state that the plan does not rest on, nor, once it has `begun`, lead to."""

        def expected(change: Change) -> tuple[Entry | None, ...]:
            if not begun:
                return (change.before,)
            trades = is_folder(change.before) != is_folder(change.after)
            return (change.before, change.after, *([None] if trades else []))

        return [
            path
            for path, entry in found.items()
            if path not in self._by_path
            or (
                entry not in expected(self._by_path[path])
                and not (begun and _unfinished(self._by_path[path], entry))
            )
        ]

    def prepare(self) -> None:
        """Refuse to begin a landing that the folders' permissions or the disk's space would stop."""
        if not os.path.isdir(self._root):
            raise Unavailable(f"{self._root} is gone, so nothing can land in it. Put it back, then resume.")
        for folder in sorted(self._folders()):
            if os.path.relpath(folder, self._root) not in self._by_path and not os.access(folder, os.W_OK):
                raise Unavailable(
                    f"{folder} is read-only, so nothing can land in it. Make it writable, then resume."
                )
        copied = (c.after.size for c in self._changes if c.after and c.after.blob not in self._movable)
        needed, free = sum(copied) + _SPARE_BYTES, shutil.disk_usage(self._root).free
        if free < needed:
            raise Unavailable(f"Landing needs {size(needed)} in {self._root}, where {size(free)} is free.")

    def apply(self) -> None:
        """Bring every path to its after state. It is safe to call this again after a crash."""
        try:
            self._remove_partials()
            for change in reversed(self._changes):
                self._clear_way(change)
            for change in self._changes:
                self._place(change)
            # Last, because a folder's own mode may forbid filling it.
            for change in reversed(self._changes):
                if change.after and is_folder(change.after):
                    with durable("landing.mode"):
                        special_bits = os.lstat(self._full(change)).st_mode & 0o7000
                        os.chmod(self._full(change), change.after.mode | special_bits)
        finally:
            self._remove_partials()
        with durable("landing.sync"):
            for folder in self._folders():
                with suppress(PermissionError):
                    sync_folder(folder)

    def put_back(self) -> None:
        """Return to its before state every path that this landing wrote and nobody has written since."""
        self._remove_partials()
        tree = Tree(self._root)
        ours = [
            Change(change.path, entry, change.before)
            for change in self._changes
            if (entry := tree.entry(change.path)) != change.before
            and not self._stale({change.path: entry}, begun=True)
        ]
        TreeLanding(Path(self._root), feasible(self._root, ours), self._blobs, self._holder).apply()

    def mismatches(self) -> list[str]:
        """The read-back: paths that are not in their after state."""
        tree = Tree(self._root)
        return [change.path for change in self._changes if tree.entry(change.path) != change.after]

    def remarks(self) -> list[str]:
        return []

    def moved_blobs(self) -> list[str]:
        """Blobs that are now files of the user's. The store must let go of them."""
        return sorted(self._movable)

    def _clear_way(self, change: Change) -> None:
        full = self._full(change)
        if not Tree(self._root).stat(change.path):
            return
        if change.after is None or is_real_folder(full) != is_folder(change.after):
            with self._writable(change), durable("landing.remove"):
                if is_real_folder(full):
                    os.rmdir(full)
                else:
                    renaming.delete(full, [change.before], aside=aside_path(full, self._holder))

    def _place(self, change: Change) -> None:
        full, after = self._full(change), change.after
        if after is None or (is_folder(after) and is_real_folder(full)):
            return
        if not Tree(self._root).reaches(change.path):
            raise NotADirectoryError(0, "its folder is gone, or has become a link", full)
        with self._writable(change):
            if is_folder(after):
                with durable("landing.folder"):
                    os.mkdir(full, 0o700)
                    _adopt(full, os.lstat(os.path.dirname(full)))
                return
            partial, previous = f"{os.path.dirname(full)}/{self._partial}", lstat(full)
            with durable("landing.write"):
                if after.blob and after.blob in self._movable:
                    with suppress(OSError):  # A link cannot leave its mount; then it is copied after all.
                        os.link(self._blobs.path(after.blob), partial)
                        os.chmod(partial, after.mode)
                if not lstat(partial):
                    write_entry(partial, after, self._blobs, sync=True)
                _adopt(partial, previous or os.lstat(os.path.dirname(full)))
                if previous and after.blob:
                    _copy_attributes(full, partial, after.mode)
            with durable("landing.rename"):
                if previous:
                    renaming.replace(
                        full, [change.before, after], source=partial, aside=aside_path(full, self._holder)
                    )
                else:
                    renaming.create(full, source=partial)

    @cached_property
    def _movable(self) -> set[str]:
        """Huge blobs that nothing else needs. They land as they are, with no copy made."""
        uses = Counter(e.blob for c in self._changes for e in (c.before, c.after) if e and e.size >= _HUGE)
        return {
            blob
            for change in self._changes
            if change.after
            and (blob := change.after.blob)
            and uses[blob] == 1
            and self._blobs.holders(blob) == [self._holder]
            and self._blobs.folder.stat().st_dev == os.stat(self._root).st_dev
        }

    @contextmanager
    def _writable(self, change: Change) -> Iterator[None]:
        """A read-only folder that the plan itself changes may be opened for the moment. No other may."""
        parent = next(parents(change.path), None)
        if parent in self._by_path:
            with unlocked(f"{self._root}/{parent}"):
                yield
        else:
            yield

    def _remove_partials(self) -> None:
        for folder in self._folders():
            with suppress(FileNotFoundError, PermissionError):
                os.unlink(f"{folder}/{self._partial}")
        tree = Tree(self._root)
        for change in self._changes:
            if tree.reaches(change.path):
                full = self._full(change)
                with suppress(PermissionError):
                    renaming.recover(
                        full, [change.before, change.after], aside=aside_path(full, self._holder)
                    )

    def _folders(self) -> set[str]:
        tree = Tree(self._root)
        return {os.path.dirname(self._full(change)) for change in self._changes if tree.reaches(change.path)}

    def _full(self, change: Change) -> str:
        return f"{self._root}/{change.path}"


def feasible(root: str, changes: Sequence[Change]) -> list[Change]:
    """`changes`, without removing folders that hold other files or filling folders that are not there."""
    tree = Tree(root)
    kept = {change.path: change for change in changes}
    for change in reversed(in_order(changes)):
        removes_folder = is_folder(change.before) and not is_folder(change.after)
        if removes_folder and any(f"{change.path}/{name}" not in kept for name in tree.names(change.path)):
            del kept[change.path]
    for change in in_order(kept.values()):
        parent = next(parents(change.path), None)
        if (
            change.after
            and parent
            and not (is_folder(kept[parent].after) if parent in kept else tree.has_folder(parent))
        ):
            del kept[change.path]
    return list(kept.values())


def _adopt(path: str, like: os.stat_result) -> None:
    """Root working in somebody else's project must not take their files from them."""
    if os.geteuid() == 0:
        with suppress(OSError):
            os.lchown(path, like.st_uid, like.st_gid)


def _copy_attributes(old: str, new: str, mode: int) -> None:
    """A file keeps its ACL and its user's attributes, as it would through an editor."""
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(old, follow_symlinks=False):
                if name.startswith(("user.", "system.posix_acl")):
                    os.setxattr(new, name, os.getxattr(old, name, follow_symlinks=False))
                    os.chmod(new, mode)  # An ACL sets the mode too.


def _shares_folder(change: Change, entry: Entry | None) -> bool:
    return change.before is None and is_folder(entry) and entry == change.after


def _unfinished(change: Change, entry: Entry | None) -> bool:
    """A folder gets its mode at the very end of a landing, and of putting one back."""
    return is_folder(entry) and (is_folder(change.after) or is_folder(change.before))
