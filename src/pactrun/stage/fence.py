"""The fence: a layer between the base and the working tree, through which only the live paths show.

A folder above a live path has to merge with the working tree's. The fence has a whiteout for every other name
in such a folder, and for each secret below a live path.

A name that the user adds shows until the next `refresh`. A process that has looked it up, or has been in an
ignored folder that then gains a secret, sees it until it ends. `secret_watch` redacts what it may have read.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from pactrun.core.change import Entry, parents
from pactrun.journal import Blobs
from pactrun.stage.base.base import Base
from pactrun.stage.caches import is_cache
from pactrun.stage.layer import Layer
from pactrun.stage.stamps import settled_before
from pactrun.stage.tree import lstat, remove


class Fence:
    def __init__(self, layer: Layer, base: Base) -> None:
        self._layer, self._manifest, self._top = layer, base.manifest, str(base.project.top)
        self._passing: dict[str, set[str]] = {}
        """For each fenced folder, the names that need no whiteout, or have one already."""
        self._listed: dict[str, tuple[int, int]] = {}
        self.hidden: set[str] = set()
        """The secrets that are known so far."""
        self.newcomers: list[str] = []
        """The paths that `refresh` has shut out while a process was running."""
        self.live_paths = [
            path for path in self._manifest.live if not (is_cache(f"{path}/") or path.endswith("/.git"))
        ]
        """Where a new secret would show through."""
        for path in self._manifest.live:
            if path.endswith("/.git") and self._manifest.rule_roots.get(path.removesuffix(".git")):
                continue  # Steps get a private one.
            for each in (path, *parents(path)):
                folder, slash, name = each.rpartition("/")
                self._passing.setdefault(folder + slash, set()).add(name)
        remove(layer.path)
        os.makedirs(layer.path)
        os.chmod(layer.path, os.stat(self._top).st_mode & 0o777 | 0o700)
        if self._manifest.live:
            self._passing.setdefault("", set())
        for folder, passing in self._passing.items():
            os.makedirs(f"{layer.path}/{folder}", exist_ok=True)
            self._close(folder, self._manifest.folders[folder].folders)
            passing.update(self._manifest.states(folder))  # The base lies above, and covers its own files.

    def refresh(self, *, mounted: bool) -> None:
        """Shut out the names that have appeared in a fenced folder."""
        settled = settled_before()
        for folder in self._passing:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                found = os.lstat(f"{self._top}/{folder}")
                if self._listed.get(folder) != (stamp := (found.st_ino, found.st_ctime_ns)):
                    names = set(os.listdir(f"{self._top}/{folder}")) - self._passing[folder]
                    self._close(folder, names)
                    self.newcomers += (folder + name for name in names if mounted)
                    self._listed[folder] = stamp if found.st_ctime_ns < settled else (0, 0)

    def hide(self, secrets: Iterable[str]) -> None:
        for path in set(secrets) - self.hidden:
            self.hidden.add(path)
            if self._manifest.is_live(path) and lstat(f"{self._top}/{path}"):
                self._layer.hide(path)

    @contextmanager
    def replacing(self, files: Mapping[str, Entry], blobs: Blobs) -> Iterator[None]:
        """Meanwhile, these show in place of the user's live files."""
        self._layer.write(files.items(), blobs)
        try:
            yield
        finally:
            for path in files.keys() - self.hidden:
                remove(f"{self._layer.path}/{path}")

    def _close(self, folder: str, names: Iterable[str]) -> None:
        for name in set(names) - self._passing[folder]:
            self._layer.make_whiteout(f"{self._layer.path}/{folder}{name}")
            self._passing[folder].add(name)
