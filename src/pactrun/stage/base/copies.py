"""Writing the files of a base: into the trunk itself, or into a layer over it."""

import fcntl
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

from pactrun.core.text import one_line, size
from pactrun.journal.faults import durable
from pactrun.sandbox.disk import DiskFloor, DiskFull
from pactrun.stage.base.manifest import Manifest, State, is_folder_state
from pactrun.stage.tree import is_real_folder, remove

_SMALL = 1 << 20
_FICLONE = 0x40049409


class Copies:
    """Makes `folder`, with whatever lies below it, go from showing one manifest to showing another."""

    def __init__(self, folder: str, make_whiteout: Callable[[str], None] | None) -> None:
        """Without `make_whiteout` nothing lies below, and what is gone is simply removed."""
        self._root, self._make_whiteout = folder, make_whiteout
        self._opened: set[str] = set()
        os.makedirs(folder, exist_ok=True)
        self._floor = DiskFloor(Path(folder))

    def copy(self, path: str, source: BufferedIOBase, found: os.stat_result) -> State:
        """The state is the copy's, since the source may still be changing."""
        with open(self._place(path), "x+b") as copy:
            if found.st_size <= _SMALL:
                copy.write(data := source.read())
                copy.flush()
                digest, length = hashlib.sha256(data).hexdigest(), len(data)
            else:
                self._clone(path, source, copy, found.st_size)
                copy.seek(0)
                digest, length = hashlib.file_digest(copy, "sha256").hexdigest(), copy.tell()
            os.fchmod(copy.fileno(), found.st_mode & 0o777)
            # Build tools go by it.
            os.utime(copy.fileno(), ns=(found.st_atime_ns, found.st_mtime_ns))
        return (stat.S_IFREG | found.st_mode & 0o777, length, digest, found.st_mtime_ns)

    def link(self, path: str, target: str) -> None:
        os.symlink(target, self._place(path))

    def finish(self, old: Manifest, new: Manifest) -> None:
        """Add what copying files does not: removals, empty folders and the folders' modes."""
        with durable("base.folders"):
            for folder, listing in new.folders.items():
                if folder not in old.folders or old.folders[folder].digest != listing.digest:
                    before, after = old.states(folder), new.states(folder)
                    for name in before.keys() - after.keys():
                        full = self._place(folder + name)
                        if self._make_whiteout:
                            self._make_whiteout(full)
                    for name, state in after.items():
                        if is_folder_state(state) and before.get(name) != state:
                            self._open(folder + name)
            for path in sorted(self._opened, reverse=True):
                if state_now := new.state(path):
                    os.chmod(f"{self._root}/{path}", state_now[0] & 0o777)

    def _place(self, path: str) -> str:
        """Where to put `path`, with nothing in the way."""
        self._open(path.rpartition("/")[0])
        remove(full := f"{self._root}/{path}")
        return full

    def _open(self, path: str) -> None:
        if path and path not in self._opened:
            self._open(path.rpartition("/")[0])
            if not is_real_folder(full := f"{self._root}/{path}"):
                remove(full)
                os.mkdir(full)
            os.chmod(full, 0o700)
            self._opened.add(path)

    def _clone(self, path: str, source: BufferedIOBase, copy: BufferedIOBase, length: int) -> None:
        """Share the blocks, where the file system can."""
        with suppress(OSError):
            if sys.platform == "linux":
                fcntl.ioctl(copy.fileno(), _FICLONE, source.fileno())
                return
        if not self._floor.has_room_for(length):
            raise DiskFull(
                f"The disk of PACT_HOME is too full for the job's copy of {one_line(path)} ({size(length)})."
                " Free some space, or have git ignore that file: ignored files are not copied."
            )
        shutil.copyfileobj(source, copy, _SMALL)
