"""Layers: folders that hold only what differs from the folders below, in overlayfs's own form.

A *whiteout* says that a path is gone. An *opaque* folder hides what the layers below have in it.
"""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

from pactrun.core.change import Entry, is_folder, parents
from pactrun.journal import Blobs
from pactrun.stage.tree import is_real_folder, lstat, remove, unlocked, write_entry

Kind = Literal["overlay", "mirror"]

_KERNELS_OWN = ("user.overlay.", "security.")


class Layer:
    def __init__(self, path: str, below: Sequence[str]) -> None:
        """`below` lists the folders under this one, top first."""
        self.path = path
        self.below = below

    def is_whiteout(self, full: str) -> bool:
        found = lstat(full)
        return found is not None and stat.S_ISCHR(found.st_mode) and found.st_rdev == 0

    def make_whiteout(self, full: str) -> None:
        os.mknod(full, stat.S_IFCHR, 0)

    def is_opaque(self, full: str) -> bool:
        with suppress(OSError):
            return os.getxattr(full, "user.overlay.opaque", follow_symlinks=False) == b"y"
        return False

    def make_opaque(self, full: str) -> None:
        os.setxattr(full, "user.overlay.opaque", b"y", follow_symlinks=False)

    def make_transparent(self, full: str) -> None:
        if self.is_opaque(full):
            os.removexattr(full, "user.overlay.opaque", follow_symlinks=False)

    def names(self, full: str) -> list[str]:
        return sorted(os.listdir(full))

    def is_blank(self) -> bool:
        """Whether it can serve again. An attribute, such as a default ACL, would outlast its step."""
        with suppress(OSError):
            return not os.listdir(self.path) and all(
                name.startswith(_KERNELS_OWN) for name in os.listxattr(self.path)
            )
        return False

    def create(self) -> None:
        os.makedirs(self.path, exist_ok=True)
        os.chmod(self.path, stat.S_IMODE(os.stat(self.below[-1]).st_mode) | 0o700)

    def write(self, states: Iterable[tuple[str, Entry | None]], blobs: Blobs) -> None:
        """Make each path show the given entry, or nothing."""
        for path, entry in sorted(states, key=lambda state: state[0].split("/")):
            full = f"{self.path}/{path}"
            if entry is None:
                self.hide(path)
                continue
            with self._way_to(path):
                if entry.type == "folder":
                    self._make_folder(path)
                    os.chmod(full, entry.mode)
                else:
                    remove(full)
                    write_entry(full, entry, blobs)

    def hide(self, path: str) -> None:
        if self._find(path, (self.path, *self.below)):
            with self._way_to(path):
                self._erase(path)

    def keep_only(
        self, paths: Collection[str], is_work: Callable[[str], bool], shown: Callable[[str], Entry | None]
    ) -> None:
        """Remove all but what is at or below `paths`, is no work, and has a folder that is to be `shown`."""
        holders = {parent for path in paths for parent in parents(path)}

        def prune(folder: str, is_wanted: bool) -> None:
            for path in (folder + name for name in self.names(f"{self.path}/{folder}")):
                wanted, full = is_wanted or path in paths, f"{self.path}/{path}"
                if wanted and not is_work(path):
                    continue
                entry = shown(path) if wanted or path in holders else None
                if not (is_real_folder(full) and (is_folder(entry) or (wanted and not entry))):
                    remove(full)
                    continue
                with unlocked(full):
                    self.make_transparent(full)
                    prune(f"{path}/", wanted)
                if entry:
                    os.chmod(full, entry.mode)

        prune("", False)

    def absorb(self, upper: str, folder: str = "") -> None:
        """Move the layer at `upper` into this one, by renames. If this is cut off, do it again."""
        for name in self.names(f"{upper}/{folder}"):
            path = folder + name
            source, target = f"{upper}/{path}", f"{self.path}/{path}"
            if self.is_whiteout(source):
                self._erase(path)
                os.unlink(source)
            elif not is_real_folder(source):
                remove(target)
                os.rename(source, target)
            else:
                mode = stat.S_IMODE(os.lstat(source).st_mode)
                with unlocked(source):
                    if is_real_folder(target) and not self.is_opaque(source):
                        with unlocked(target):
                            self.absorb(upper, path + "/")
                    else:
                        if lstat(target):
                            self.make_opaque(source)
                            remove(target)
                        os.rename(source, target)
                os.chmod(target, mode)

    @contextmanager
    def _way_to(self, path: str) -> Iterator[None]:
        with ExitStack() as lent:
            for parent in reversed(list(parents(path))):
                self._make_folder(parent)
                lent.enter_context(unlocked(f"{self.path}/{parent}"))
            yield

    def _erase(self, path: str) -> None:
        full = f"{self.path}/{path}"
        remove(full)
        # The kernel lists a whiteout that hides nothing as a broken entry, so make only the needed ones.
        if self._find(path, (self.path, *self.below)):
            self.make_whiteout(full)

    def _make_folder(self, path: str) -> None:
        full = f"{self.path}/{path}"
        if is_real_folder(full):
            return
        replaces = lstat(full) is not None
        shown = self._find(path, (self.path, *self.below))
        remove(full)
        os.mkdir(full)
        if replaces:
            self.make_opaque(full)
        elif shown and stat.S_ISDIR(shown.st_mode):
            os.chmod(full, stat.S_IMODE(shown.st_mode))

    def _find(self, path: str, stack: Sequence[str]) -> os.stat_result | None:
        """What shows at `path`, looking down through `stack` as the kernel would."""
        for layer in stack:
            sealed = False
            for parent in reversed(list(parents(path))):
                if not (found := lstat(f"{layer}/{parent}")):
                    break
                if not stat.S_ISDIR(found.st_mode):
                    return None
                sealed = sealed or self.is_opaque(f"{layer}/{parent}")
            else:
                if found := lstat(f"{layer}/{path}"):
                    return None if self.is_whiteout(f"{layer}/{path}") else found
            if sealed:
                return None
        return None


class PlainLayer(Layer):
    """A layer for the mirror. Its marks are links, which any user can make on any file system."""

    _GONE, _OPAQUE = "/.pact-whiteout", ".pact-opaque"

    def is_whiteout(self, full: str) -> bool:
        """A base may have been taken for an overlay, so its whiteouts count too."""
        return os.readlink(full) == self._GONE if os.path.islink(full) else super().is_whiteout(full)

    def make_whiteout(self, full: str) -> None:
        os.symlink(self._GONE, full)

    def is_opaque(self, full: str) -> bool:
        return self.is_whiteout(f"{full}/{self._OPAQUE}")

    def make_opaque(self, full: str) -> None:
        if not self.is_opaque(full):
            self.make_whiteout(f"{full}/{self._OPAQUE}")

    def make_transparent(self, full: str) -> None:
        remove(f"{full}/{self._OPAQUE}")

    def names(self, full: str) -> list[str]:
        return [name for name in super().names(full) if not self.reserves(name)]

    def is_blank(self) -> bool:
        """No process ever sees this folder itself."""
        return is_real_folder(self.path) and not os.listdir(self.path)

    def reserves(self, name: str) -> bool:
        return name == self._OPAQUE

    def listing(self, folder: str, stack: Sequence[str]) -> dict[str, tuple[os.stat_result, list[str]]]:
        """What shows in `folder`, which `stack` has a part in: for each name, the layers that make it up."""
        shown: dict[str, tuple[os.stat_result, list[str]]] = {}
        decided = {self._OPAQUE}
        for layer in stack:
            # The user may remove a file at any moment, and may not be allowed into every folder.
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                here = f"{layer}/{folder}"
                for name in os.listdir(here):
                    if name in decided or not (found := lstat(here + name)):
                        continue
                    if stat.S_ISDIR(found.st_mode):
                        shown.setdefault(name, (found, []))[1].append(layer)
                        continue
                    decided.add(name)
                    if stat.S_ISREG(found.st_mode) or not self.is_whiteout(here + name):
                        shown.setdefault(name, (found, [layer]))
            if layer != stack[-1] and self.is_opaque(f"{layer}/{folder}"):
                break
        return shown


LAYERS: dict[Kind, type[Layer]] = {"overlay": Layer, "mirror": PlainLayer}
