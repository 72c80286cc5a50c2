"""Reading what one process did out of the layer that took its writes.

The cost follows what the process touched, not the size of the project.
"""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, partial
from io import BufferedIOBase
from pathlib import Path

from pactrun.core.change import Change, Effects, Entry, is_folder, parents
from pactrun.git.diff import file_content, renames
from pactrun.journal import Blobs
from pactrun.stage.base.base import Base
from pactrun.stage.caches import is_cache, is_disposable
from pactrun.stage.layer import Layer
from pactrun.stage.scratch import Scratch
from pactrun.stage.secrets import is_secret_name, is_secret_path
from pactrun.stage.tree import Tree, is_real_folder, read_entry, unlocked
from pactrun.stage.view import from_project, from_top


class Capture:
    """Paths are relative to the top of the working tree, until they go into the Effects."""

    def __init__(
        self,
        live: Layer,
        base: Base,
        scratch: Scratch,
        known: Mapping[str, Change],
        blobs: Blobs,
        holder: str,
    ) -> None:
        """`known` are the job's changes so far."""
        self._live, self._base, self._scratch, self._known = live, base, scratch, known
        self._blobs, self._holder, self._prefix = blobs, holder, base.project.prefix
        self._hidden: Collection[str] = ()
        self._deliberate = False
        self._moved_in: set[str] = set()
        """Ignored paths that are work all the same, because the project's files were moved there."""
        self._changes: list[Change] = []
        self._left: list[str] = []
        self._spared: list[str] = []
        self._newer: list[str] = []
        self._unseen: list[str] = []

    def effects(self, hidden: Collection[str], *, deliberate: bool) -> Effects:
        self._hidden, self._deliberate = hidden, deliberate
        os.chmod(self._live.path, 0o700)
        self._scratch.follow(self._ignore_file)
        self._visit_all()
        if moved := self._moved_into_scratch():
            self._moved_in = {each for path in moved for each in (path, *parents(path))}
            self._visit_all()
        found = tuple(self._changes), tuple(self._left), tuple(self._newer), tuple(self._spared)
        return Effects(*found, unseen=tuple(self._unseen))

    def _visit_all(self) -> None:
        self._changes, self._left, self._spared, self._newer, self._unseen = [], [], [], [], []
        for name in self._live.names(self._live.path):
            # The private git is no work and no output. Only a file action is told that it is out of bounds.
            if name != ".git" or self._deliberate or not self._base.project.git_dir:
                self._visit(name, replaced=False)

    def _ignore_file(self, path: str) -> bytes | None:
        """The job's own version. One that is itself ignored, as in a virtualenv, does not count."""
        if self._base.manifest.is_live(path):
            return None
        if found := Tree(self._live.path).stat(path):
            readable = stat.S_ISREG(found.st_mode) and os.access(full := f"{self._live.path}/{path}", os.R_OK)
            return Path(full).read_bytes() if readable else b""
        if known := self._known.get(self._name(path)):
            return self._blobs.get(known.after.blob) if known.after and known.after.blob else b""
        return None

    def _moved_into_scratch(self) -> Collection[str]:
        """As with `git mv`, a file that is moved to an ignored place stays work. Or only its loss lands."""
        gone = {c.path: c.before for c in self._changes if c.before and c.before.blob and not c.after}
        if not gone:
            return ()
        sizes, names = {entry.size for entry in gone.values() if entry.size}, set(map(os.path.basename, gone))
        likely = {
            path: file_content(f"{self._live.path}/{path}")
            for path, size in self._scratch_files()
            if size in sizes or os.path.basename(path) in names
        }
        contents = {
            from_top(path, self._prefix): partial(self._blobs.open, e.blob or "") for path, e in gone.items()
        }
        return renames(contents, likely).values()

    def _scratch_files(self) -> Iterator[tuple[str, int]]:
        pending = [from_top(name.rstrip("/"), self._prefix) for name in self._left]
        while pending:
            path = pending.pop()
            found = os.lstat(full := f"{self._live.path}/{path}")
            folder = stat.S_ISDIR(found.st_mode)
            if is_cache(path + "/" * folder) or self._is_held(path) or is_secret_name(os.path.basename(path)):
                continue
            if folder and os.access(full, os.R_OK | os.X_OK):
                pending += (f"{path}/{name}" for name in self._live.names(full))
            elif stat.S_ISREG(found.st_mode) and os.access(full, os.R_OK):
                yield path, found.st_size

    def _visit(self, path: str, replaced: bool) -> None:
        """`replaced` says that a folder above `path` was made anew, so nothing shows through it."""
        full = f"{self._live.path}/{path}"
        if (path in self._hidden or path in self._base.manifest.secrets) and not self._live.is_whiteout(full):
            self._unseen.append(self._name(path))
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
                self._left.append(self._name(path))
            elif not self._empty(path):
                self._left.append(self._name(path))
            else:
                self._record(path, after)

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
            if not (with_folder or self._base.manifest.state(path)) and self._is_scratch(path, folder):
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

    def _record(self, path: str, after: Entry | None) -> None:
        name = self._name(path)
        if known := self._known.get(name):
            if known.after != after:
                self._changes.append(Change(name, known.after, after))
            return
        is_newer = self._base.is_newer(path) and not is_disposable(path)
        if self._base.entry(path) != after:
            self._changes.append(Change(name, self._base.entry(path, self._store), after))
            self._newer += [name] if is_newer else []

    def _was(self, path: str) -> Entry | None:
        """The kind of thing at `path` before the process ran. Its content is not read."""
        known = self._known.get(self._name(path))
        return known.after if known else self._base.outline(path)

    def _children(self, path: str) -> set[str]:
        if not is_folder(self._was(path)):
            return set()
        candidates = {*self._base.names(path), *self._known_children.get(self._name(path), ())}
        return {name for name in candidates if self._was(f"{path}/{name}")}

    def _is_scratch(self, path: str, folder: bool) -> bool:
        if self._is_held(path):
            return True
        if self._deliberate or path in self._moved_in or self._name(path) in self._known:
            return False
        return path + ("/" if folder else "") in self._scratch

    def _is_held(self, path: str) -> bool:
        """Secrets, history and special files never change, and are never read."""
        name = path.rpartition("/")[2]
        if path in self._hidden or name.lower() == ".git":
            return True
        was = None if self._name(path) in self._known else self._was(path)
        return was is not None and (
            was.type == "special"
            or (was.type == "file" and is_secret_path(path) and self._base.manifest.is_live(path))
        )

    def _holds_known(self, path: str) -> bool:
        return self._name(path) in self._known_children or path in self._moved_in

    @cached_property
    def _known_children(self) -> dict[str, set[str]]:
        children: dict[str, set[str]] = {}
        for path in self._known:
            for child in (path, *parents(path)):
                folder, _, name = child.rpartition("/")
                children.setdefault(folder or ".", set()).add(name)
        return children

    def _name(self, path: str) -> str:
        return from_project(path, self._prefix)

    def _store(self, file: BufferedIOBase, frozen_at: str | None = None) -> tuple[str, int]:
        return self._blobs.put_file(file, self._holder, frozen_at=frozen_at)
