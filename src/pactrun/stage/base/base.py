"""One job's base: taking it, finding it again, and reading it."""

import json
import os
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Entry, parents
from pactrun.journal.faults import durable
from pactrun.sandbox.disk import DiskFull
from pactrun.settings.places import Project
from pactrun.stage.base.copies import Copies
from pactrun.stage.base.manifest import Listing, Manifest, is_folder_state
from pactrun.stage.base.scan import scan
from pactrun.stage.base.trunk import Trunk
from pactrun.stage.layer import LAYERS, Kind
from pactrun.stage.tree import Intake, Tree, lstat, only_hash, read_entry, remove


class Base:
    """Paths are relative to the top of the working tree."""

    def __init__(
        self, folder: Path, project: Project, trunk: Trunk, kind: Kind, manifest: Manifest, taken: int
    ) -> None:
        self.folder, self.project, self.kind, self.manifest = folder, project, kind, manifest
        self._trunk, self._taken = trunk, taken

    @classmethod
    def take(cls, folder: Path, project: Project, home: Path, kind: Kind, hidden: Collection[str]) -> "Base":
        """The working tree as it is now. Until it is sealed, no other process finds it."""
        base = cls._take(folder, project, Trunk.of(home, project.top), kind, hidden)
        if not base:
            remove(f"{folder}/delta")
            base = cls._take(folder, project, Trunk(folder / "trunk"), kind, hidden)
        assert base
        return base

    @classmethod
    def _take(
        cls, folder: Path, project: Project, trunk: Trunk, kind: Kind, hidden: Collection[str]
    ) -> "Base | None":
        """None if others hold the trunk and it covers a path that is now live. No layer can uncover that."""
        with trunk.locked():
            known, shared = trunk.manifest(), trunk.is_held()
            if shared:
                copies = Copies(f"{folder}/delta", LAYERS[kind]("", ()).make_whiteout)
            else:
                trunk.unseal()
                copies = Copies(trunk.files, None)
            try:
                with durable("base.copy"):
                    manifest = scan(project, known, hidden, copies)
                copies.finish(known, manifest)
                if not shared:
                    os.chmod(trunk.files, project.top.stat().st_mode & 0o777 | 0o700)
                    trunk.seal(manifest)
            except (OSError, DiskFull):
                remove(f"{folder}/delta" if shared else str(trunk.folder))  # The disk may be full of it.
                raise
            if shared and any(_covers(known, path) for path in manifest.live):
                return None
            trunk.hold(folder)
        return cls(folder, project, trunk, kind, manifest, time.time_ns())

    @classmethod
    def find(cls, folder: Path, project: Project) -> "Base | None":
        """None if it is gone, or cannot be believed."""
        with suppress(OSError, EOFError, ValueError, TypeError):
            kind, trunk, edition, taken = json.loads((folder / "intact").read_text())
            if Trunk(Path(trunk)).edition == edition:
                manifest = Manifest.decode((folder / "manifest").read_bytes())
                return cls(folder, project, Trunk(Path(trunk)), kind, manifest, taken)
        return None

    def seal(self) -> None:
        with durable("base.seal"):
            (self.folder / "manifest").write_bytes(self.manifest.encode())
            (self.folder / "intact").write_text(
                json.dumps([self.kind, str(self._trunk.folder), self._trunk.edition, self._taken])
            )

    def discard(self) -> None:
        remove(str(self.folder))

    @property
    def layers(self) -> tuple[str, ...]:
        """Top first."""
        own = (f"{self.folder}/{name}" for name in ("checkout", "delta"))
        return (*filter(os.path.isdir, own), self._trunk.files)

    def is_newer(self, path: str) -> bool:
        """Whether `path` is a live file that was written since, so that a step may have read either."""
        found = Tree(str(self.project.top)).stat(path) if self.manifest.is_live(path) else None
        return found is not None and not stat.S_ISDIR(found.st_mode) and found.st_ctime_ns > self._taken

    def file(self, path: str) -> str:
        """Where the content of one of its files is."""
        if self.manifest.is_live(path):
            return f"{self.project.top}/{path}"
        return next(full for layer in self.layers if lstat(full := f"{layer}/{path}"))

    # What a job that rests on it sees. A secret looks like a special file, which is never read or changed.

    def entry(self, path: str, store: Intake = only_hash) -> Entry | None:
        if path in self.manifest.secrets:
            return Entry("special")
        if self.manifest.is_live(path):
            return Tree(str(self.project.top)).entry(path, store)
        entry = self.manifest.entry(path)
        return (
            read_entry(self.file(path), store) if entry and entry.blob and store is not only_hash else entry
        )

    def outline(self, path: str) -> Entry | None:
        return Tree(str(self.project.top)).outline(path) if self.manifest.is_live(path) else self.entry(path)

    def names(self, path: str) -> list[str]:
        if self.manifest.is_live(path):
            return Tree(str(self.project.top)).names(path)
        return [*self.manifest.states(f"{path}/"), *self._set_aside.get(path, ())]

    @cached_property
    def _set_aside(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in (*self.manifest.live, *self.manifest.secrets):
            folder, _, name = path.rpartition("/")
            by_folder.setdefault(folder, []).append(name)
        return by_folder


def surviving_manifest(folder: Path, digest: str | None) -> Manifest | None:
    """The manifest of a base whose files cannot be believed, as after a restart, if it still has `digest`."""
    with suppress(OSError, EOFError, ValueError, TypeError):
        found = Manifest.decode((folder / "manifest").read_bytes())
        whole = all(
            Listing.of(found.states(name)).digest == each.digest for name, each in found.folders.items()
        )
        if whole and found.digest == digest:
            return found
    return None


def _covers(manifest: Manifest, path: str) -> bool:
    above = filter(None, map(manifest.state, parents(path)))
    return bool(manifest.state(path)) or not all(map(is_folder_state, above))
