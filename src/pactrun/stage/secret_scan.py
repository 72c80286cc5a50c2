"""What has to be known of a whole tree before a step may see it: its secret files, and who owns it.

Listing a large project for every job would cost more than the job. A folder's ctime moves whenever a name
in it comes or goes, so the listing is kept, and only folders whose ctime has moved are listed again.
"""

import marshal
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from pactrun.core.change import parents
from pactrun.core.digest import digest
from pactrun.git.command import GitError, git, names
from pactrun.git.listing import repository_at
from pactrun.settings.files import write_whole
from pactrun.stage.secrets import SecretRules, secrets_at
from pactrun.stage.stamps import settled_before
from pactrun.stage.tree import is_real_folder

CACHE_VERSION = 2

_INSTALLED = {"node_modules", ".venv", "venv", ".tox", "target", "__pycache__"}

# A folder's inode and ctime; its folders, the names that may be secret, and those that are somebody else's.
_Listing = tuple[tuple[int, int], list[str], list[str], list[str]]


class SecretScan:
    def __init__(self, root: str, home: Path, rules: SecretRules) -> None:
        self._root, self._rules = root, rules
        self._tracked: dict[str, set[str]] = {}
        self.found: set[str] = set()
        """Absolute paths."""
        self.foreign: str | None = None
        """A path of another owner. A user namespace knows one user, so overlayfs could not copy it up."""
        cache = (
            home / "census" / digest(os.fsencode(f"{CACHE_VERSION} {os.geteuid()} {root} {rules.key}"))[:32]
        )
        self._known: dict[str, _Listing] = {}
        with suppress(OSError, ValueError, EOFError, TypeError):
            self._known = marshal.loads(cache.read_bytes())
        if (settled := self._walk([root], skipping=set())) != self._known:
            self._known = settled
            with suppress(OSError):
                write_whole(cache, marshal.dumps(settled))

    def look_again(self, paths: Iterable[str]) -> None:
        """Add the secrets that have appeared at or below these paths of the root, installed trees aside."""
        wanted = [
            f"{self._root}/{path}".rstrip("/") for path in paths if _INSTALLED.isdisjoint(path.split("/"))
        ]
        for path in wanted:
            if path != self._root and self._rules.may_hide(os.path.basename(path)):
                self._judge(path)
        self._known |= self._walk(
            [path for path in wanted if is_real_folder(path) or path == self._root], _INSTALLED
        )

    def _judge(self, path: str) -> bool:
        """Returns whether `path` is hidden. A file can gain a token while its folder stays the same."""
        if path not in self.found and self._rules.hides(
            path, partial(self._is_tracked, path), partial(_start_of, path)
        ):
            self.found.update(hidden := secrets_at(path))
            # Only a repository in the base has a private git. Any other would show the file in its history.
            if (
                hidden
                and (top := _repository_of(path)) not in (None, self._rules.top)
                and self._is_tracked(path)
            ):
                self.found.add(f"{top}/.git")
        return path in self.found

    def _is_tracked(self, path: str) -> bool:
        top = _repository_of(path)
        if top and top not in self._tracked:
            self._tracked[top] = set()
            with suppress(GitError):
                files = names(git(top, "ls-files", "-z", env=repository_at(top)))
                self._tracked[top] = {
                    *files,
                    *(f for each in set(map(os.path.dirname, files)) for f in parents(f"{each}/")),
                }
        return bool(top and path.removeprefix(f"{top}/") in self._tracked[top])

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
                if (
                    not self._judge(path := f"{folder}/{name}")
                    and name not in skipping
                    and is_real_folder(path)
                ):
                    folders.append(path)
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
                if entry.name == ".git":
                    secret += [".git/config"] * (folder != self._rules.top)
                elif self._rules.may_hide(entry.name):
                    secret.append(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    inner.append(entry.name)
                if not installed and _is_foreign(entry.path):
                    others.append(entry.name)
        return (found.st_ino, found.st_ctime_ns), inner, secret, others


def _repository_of(path: str) -> str | None:
    return next((folder for folder in parents(path) if os.path.exists(f"{folder}/.git")), None)


def _start_of(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(1 << 20)
    return b""


def _is_foreign(path: str) -> bool:
    try:
        found = os.lstat(path)
    except FileNotFoundError:
        return False
    return (found.st_uid, found.st_gid) != (os.geteuid(), os.getegid())
