"""The fence: a layer between the base and the working tree, through which only the live paths show.

A folder above a live path has to merge with the working tree's. The fence has a whiteout for every other name
in such a folder, and for each secret below a live path.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

from pactrun.core.change import parents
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

    def refresh(self) -> None:
        """Shut out the names that have appeared in a fenced folder. A running process may have it mounted."""
        settled = settled_before()
        for folder in self._passing:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                found = os.lstat(f"{self._top}/{folder}")
                if self._listed.get(folder) != (stamp := (found.st_ino, found.st_ctime_ns)):
                    self._close(folder, os.listdir(f"{self._top}/{folder}"))
                    self._listed[folder] = stamp if found.st_ctime_ns < settled else (0, 0)

    def hide(self, secrets: Iterable[str]) -> None:
        for path in set(secrets) - self.hidden:
            self.hidden.add(path)
            if self._manifest.is_live(path) and lstat(f"{self._top}/{path}"):
                self._layer.hide(path)

    def _close(self, folder: str, names: Iterable[str]) -> None:
        for name in set(names) - self._passing[folder]:
            self._layer.make_whiteout(f"{self._layer.path}/{folder}{name}")
            self._passing[folder].add(name)
