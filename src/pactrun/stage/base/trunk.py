"""The trunk: one copy of a working tree's files, which all of its jobs' bases rest on."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.journal.faults import durable
from pactrun.stage.base.manifest import Manifest
from pactrun.stage.boot import boot_id
from pactrun.stage.tree import remove

TRUNK_VERSION = 2


class Trunk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.files = folder, f"{folder}/files"
        self._seal, self._holders = folder / "intact", folder / "holders"

    @classmethod
    def of(cls, home: Path, top: Path) -> "Trunk":
        return cls(home / "trunks" / digest(os.fsencode(top))[:16])

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Without `wait`, raises BlockingIOError if a base is being taken."""
        self.folder.parent.mkdir(exist_ok=True)
        with open(f"{self.folder}.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            yield

    @property
    def edition(self) -> str | None:
        """Names the files as they are now. None while they are being changed, and after a restart."""
        with suppress(OSError, ValueError):
            if (seal := self._seal.read_text()).startswith(f"{TRUNK_VERSION} {boot_id()} "):
                return seal
        return None

    def is_held(self) -> bool:
        """A holder is a link to a base's folder, so removing a stage lets go of the trunk."""
        if not self.edition:
            return False
        for holder in self._holders.iterdir():
            if not holder.exists():
                holder.unlink()
        return any(self._holders.iterdir())

    def hold(self, base: Path) -> None:
        (self._holders / base.name).symlink_to(base)

    def manifest(self) -> Manifest:
        """If the files cannot be believed, they are removed, and the manifest is empty."""
        with suppress(OSError, EOFError, ValueError, TypeError):
            if self.edition:
                return Manifest.decode((self.folder / "manifest").read_bytes())
        remove(str(self.folder))
        self._holders.mkdir(parents=True)
        return Manifest()

    def unseal(self) -> None:
        self._seal.unlink(missing_ok=True)

    def seal(self, manifest: Manifest) -> None:
        with durable("base.trunk"):
            (self.folder / "manifest").write_bytes(manifest.encode())
            self._seal.write_text(f"{TRUNK_VERSION} {boot_id()} {os.urandom(8).hex()}")
