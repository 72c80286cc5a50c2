"""What has to be known of a whole tree before a step may see it: its secret files, and who owns it.

Listing a large project for every job would cost more than the job. A folder's ctime moves whenever a name
in it comes or goes, so the listing is kept, and only folders whose ctime has moved are listed again.
"""

import marshal
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pactrun.core.digest import digest
from pactrun.settings.files import write_whole
from pactrun.stage.secrets import is_secret_name, secrets_at

CENSUS_VERSION = 1

_INSTALLED = {"node_modules", ".venv", "venv", ".tox", "target", "__pycache__"}
# Some file systems keep times to two seconds, so a folder this fresh could change again unseen.
_SETTLED_NS = 2_000_000_000

# A folder's inode and ctime; its folders, its secret names, and the names in it that are somebody else's.
_Listing = tuple[tuple[int, int], list[str], list[str], list[str]]


class Census(NamedTuple):
    secrets: list[str]
    """Absolute paths."""
    foreign: str | None
    """A path of another owner. A user namespace knows one user, so overlayfs could not copy it up."""


def take_census(root: str, home: Path) -> Census:
    cache = home / "census" / digest(os.fsencode(f"{CENSUS_VERSION} {os.geteuid()} {root}"))[:32]
    known: dict[str, _Listing] = {}
    with suppress(OSError, ValueError, EOFError, TypeError):
        known = marshal.loads(cache.read_bytes())
    settled: dict[str, _Listing] = {}
    secrets: set[str] = set()
    foreign, folders, now = None, [root], time.time_ns()
    while folders:
        try:
            found = os.stat(folder := folders.pop())
            listing = known.get(folder)
            if listing is None or listing[0] != (found.st_ino, found.st_ctime_ns):
                listing = _list(root, folder, found)
        except OSError:
            continue  # It has just gone, or it is as closed to steps as to us.
        if now - found.st_ctime_ns > _SETTLED_NS:
            settled[folder] = listing
        _, inner, secret, others = listing
        for name in inner:
            folders.append(f"{folder}/{name}")
        for name in secret:
            hidden = secrets_at(f"{folder}/{name}")
            secrets.update(hidden)
            if not hidden and not os.path.islink(f"{folder}/{name}"):
                folders.append(f"{folder}/{name}")
        if others and not foreign:
            foreign = next((path for name in others if _is_foreign(path := f"{folder}/{name}")), None)
    if settled != known:
        with suppress(OSError):
            write_whole(cache, marshal.dumps(settled))
    return Census(sorted(secrets), foreign)


def _list(root: str, folder: str, found: os.stat_result) -> _Listing:
    # An installed tree has one owner throughout, and most of a project's files, so its root speaks for it.
    installed = not _INSTALLED.isdisjoint(folder.removeprefix(root).split("/"))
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
