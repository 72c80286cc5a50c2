"""What has to be known of a whole tree before a step may see it: its secret files, and who owns it.

Listing a large project for every job would cost more than the job. A folder's ctime moves whenever a name
in it comes or goes, so the listing is kept, and only folders whose ctime has moved are listed again.
"""

import marshal
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.settings.files import write_whole
from pactrun.stage.secrets import is_secret_name, secrets_at
from pactrun.stage.stamps import settled_before

CACHE_VERSION = 1

_INSTALLED = {"node_modules", ".venv", "venv", ".tox", "target", "__pycache__"}

# A folder's inode and ctime; its folders, its secret names, and the names in it that are somebody else's.
_Listing = tuple[tuple[int, int], list[str], list[str], list[str]]


class SecretScan:
    def __init__(self, root: str, home: Path) -> None:
        self._root = root
        self.found: set[str] = set()
        """Absolute paths."""
        self.foreign: str | None = None
        """A path of another owner. A user namespace knows one user, so overlayfs could not copy it up."""
        cache = home / "census" / digest(os.fsencode(f"{CACHE_VERSION} {os.geteuid()} {root}"))[:32]
        self._known: dict[str, _Listing] = {}
        with suppress(OSError, ValueError, EOFError, TypeError):
            self._known = marshal.loads(cache.read_bytes())
        if (settled := self._walk([root], skipping=set())) != self._known:
            self._known = settled
            with suppress(OSError):
                write_whole(cache, marshal.dumps(settled))

    def look_again(self, folders: Iterable[str]) -> None:
        """Add the secrets that have appeared in these folders of the root, installed trees aside."""
        wanted = (folder for folder in folders if _INSTALLED.isdisjoint(folder.split("/")))
        self._known |= self._walk([f"{self._root}/{each}".rstrip("/") for each in wanted], _INSTALLED)

    def _walk(self, folders: list[str], skipping: set[str]) -> dict[str, _Listing]:
        """Returns the listings that can be used again."""
        settled, moment = {}, settled_before()
        while folders:
            try:
                found = os.stat(folder := folders.pop())
                listing = self._known.get(folder)
                if listing is None or listing[0] != (found.st_ino, found.st_ctime_ns):
                    listing = self._list(folder, found)
            except OSError:
                continue  # It has just gone, or it is as closed to steps as to us.
            if found.st_ctime_ns < moment:
                settled[folder] = listing
            _, inner, secret, others = listing
            folders += (f"{folder}/{name}" for name in inner if name not in skipping)
            for name in secret:
                self.found.update(hidden := secrets_at(f"{folder}/{name}"))
                if not hidden and not os.path.islink(f"{folder}/{name}"):
                    folders.append(f"{folder}/{name}")
            if others and not self.foreign:
                self.foreign = next(
                    (path for name in others if _is_foreign(path := f"{folder}/{name}")), None
                )
        return settled

    def _list(self, folder: str, found: os.stat_result) -> _Listing:
        # An installed tree has one owner throughout, and most of the files, so its root speaks for it.
        installed = not _INSTALLED.isdisjoint(folder.removeprefix(self._root).split("/"))
        inner, secret, others = [], [], []
        with os.scandir(folder) as entries:
            for entry in entries:
                if is_secret_name(entry.name):
                    secret.append(entry.name)
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    inner.append(entry.name)
                if not installed and _is_foreign(entry.path):
                    others.append(entry.name)
        return (found.st_ino, found.st_ctime_ns), inner, secret, others


def _is_foreign(path: str) -> bool:
    try:
        found = os.lstat(path)
    except FileNotFoundError:
        return False
    return (found.st_uid, found.st_gid) != (os.geteuid(), os.getegid())
