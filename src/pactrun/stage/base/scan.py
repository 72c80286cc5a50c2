"""Listing a working tree. Git says what is ignored, and only files whose stamp has changed are read."""

import hashlib
import marshal
import os
import stat
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

from pactrun.git.command import GitError
from pactrun.git.listing import ignored_paths, no_repository, repository_at
from pactrun.settings.places import Project
from pactrun.stage.base.copies import Copies
from pactrun.stage.base.manifest import Listing, Manifest, State, folder_state
from pactrun.stage.caches import CACHES, is_cache
from pactrun.stage.parallel_stamps import ParallelStamps
from pactrun.stage.secrets import is_secret_path, secrets_at
from pactrun.stage.stamps import Stamp, encode, settled_before


def scan(
    project: Project, known: Manifest, hidden: Collection[str], copies: Copies | None = None
) -> Manifest:
    """The working tree now, without `hidden`. Each file that is not as `known` has it goes into `copies`."""
    return _Scan(project, known, hidden, copies).run()


def read_state(full: str, path: str, known: State | None, copies: Copies | None) -> State | None:
    """The state of the file or link at `full`. None if it has just gone, or has become something else."""
    try:
        if os.path.islink(full):
            link: State = (stat.S_IFLNK, 0, os.readlink(full), 0)
            if copies and link != known:
                copies.link(path, link[2])
            return link
        descriptor = os.open(full, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG((found := os.fstat(descriptor)).st_mode):
        os.close(descriptor)
        return None
    with open(descriptor, "rb") as file:
        if copies and not (known and (known[1], known[3]) == (found.st_size, found.st_mtime_ns)):
            return copies.copy(path, file, found)
        state = _hashed(file, found)
        file.seek(0)
        return copies.copy(path, file, found) if copies and state != known else state


def _hashed(file: BufferedIOBase, found: os.stat_result) -> State:
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    return (stat.S_IFREG | found.st_mode & 0o777, file.tell(), digest, found.st_mtime_ns)


class _Scan:
    def __init__(
        self, project: Project, known: Manifest, hidden: Collection[str], copies: Copies | None
    ) -> None:
        self._project, self._top, self._prefix = project, str(project.top), project.prefix
        self._known, self._copies = known, copies
        self._found = Manifest()
        self._ignored: dict[str, set[str]] = {}
        self._hidden: dict[str, set[str]] = {}
        self._settled = settled_before()
        for path in hidden:
            _add(self._hidden, path)

    def run(self) -> Manifest:
        # With each folder: whether git has listed what is ignored in it, and whether all of it is.
        pending = [("", False, False)]
        taken = self._while_git_lists()
        while pending:
            folder, listed, ignored = pending.pop()
            if listed and (listing := self._unchanged(folder, taken)):
                self._found.folders[folder] = listing
                pending += ((f"{folder}{name}/", True, False) for name in listing.folders)
                continue
            try:
                stamps = taken.stamps(folder)
            except (FileNotFoundError, NotADirectoryError):
                stamps = {}
            listed = self._ask_git(folder, stamps, listed)
            # The user chose to work in this folder, even if the repository around it ignores it.
            way_in = self._prefix.removeprefix(folder).partition("/")[0]
            way_in = way_in if self._prefix.startswith(folder) else ""
            left_out = set(stamps) if ignored and way_in else self._ignored_in(folder, stamps, listed)
            self._set_aside(folder, stamps, left_out - {way_in})
            self._found.folders[folder] = listing = self._listing(folder, stamps)
            for name in listing.folders:
                pending.append((f"{folder}{name}/", listed and name not in left_out, name in left_out))
        return self._found

    def _while_git_lists(self) -> ParallelStamps:
        """Have git list what the repository ignores, and meanwhile take the stamps of the known folders."""
        if not self._project.git_dir:
            return ParallelStamps(self._top, self._known.folders)
        with ThreadPoolExecutor(1) as git:
            env = repository_at(self._top, self._project.git_dir)
            listing = git.submit(ignored_paths, self._top, env, CACHES)
            taken = ParallelStamps(self._top, self._known.folders)
        self._note_ignored("", listing.result(), is_repository=True)
        return taken

    def _unchanged(self, folder: str, taken: ParallelStamps) -> Listing | None:
        """The known listing, if it is the whole folder and nothing in it is to be set aside."""
        known = self._known.folders.get(folder)
        if not known or folder in self._ignored or folder in self._hidden:
            return None
        is_open = all(_can_list(f"{self._top}/{folder}{name}") for name in known.folders)
        return known if is_open and taken.found(folder, known.stamps) else None

    def _note_ignored(self, folder: str, paths: set[str], *, is_repository: bool) -> None:
        self._found.rule_roots[folder] = is_repository
        for path in paths:
            _add(self._ignored, folder + path)

    def _ask_git(self, folder: str, stamps: dict[str, Stamp], listed: bool) -> bool:
        """Ask what is ignored below `folder`, if ignore rules start there. Returns whether that is known."""
        if folder in self._found.rule_roots:
            return True
        here = f"{self._top}/{folder}".rstrip("/")
        if folder and ".git" in stamps:
            with suppress(GitError):  # Then git too takes it for an ordinary folder.
                self._note_ignored(
                    folder, ignored_paths(here, repository_at(here), CACHES), is_repository=True
                )
                return True
        if listed or ".gitignore" not in stamps:
            return listed
        with tempfile.TemporaryDirectory(prefix="pact-") as scratch:
            paths = ignored_paths(here, no_repository(here, Path(scratch)), CACHES)
        self._note_ignored(folder, paths, is_repository=False)
        return True

    def _ignored_in(self, folder: str, stamps: dict[str, Stamp], listed: bool) -> set[str]:
        if listed:
            return self._ignored.get(folder, set())
        return {name for name, stamp in stamps.items() if is_cache(name + "/" * stat.S_ISDIR(stamp[0]))}

    def _set_aside(self, folder: str, stamps: dict[str, Stamp], ignored: set[str]) -> None:
        """Take out of `stamps` what is not to be copied."""
        here = f"{self._top}/{folder}"
        for name in self._hidden.get(folder, ()):
            if stamps.pop(name, None):
                self._found.secrets.add(folder + name)
        if not folder and self._project.git_dir:
            stamps.pop(".git", None)
        closed = [name for name, stamp in stamps.items() if len(stamp) == 1 and not _can_list(here + name)]
        for name in (*ignored, ".git", *closed):
            if stamps.pop(name, None):
                self._found.live.add(folder + name)

    def _listing(self, folder: str, stamps: dict[str, Stamp]) -> Listing:
        known = self._known.folders.get(folder)
        if known and known.stamps == encode(stamps):
            return known
        earlier = marshal.loads(known.stamps) if known and known.stamps else {}
        before, states = self._known.states(folder), {}
        for name, stamp in stamps.items():
            if stat.S_ISDIR(stamp[0]):
                states[name] = folder_state(stamp[0])
            elif earlier.get(name) == stamp:
                states[name] = before[name]
            elif state := self._read(folder + name, stamp, before.get(name)):
                states[name] = state
        trusted = {
            name: stamp if name in states and (len(stamp) == 1 or stamp[1] < self._settled) else ()
            for name, stamp in stamps.items()
        }
        return Listing.of(states, encode(trusted))

    def _read(self, path: str, stamp: Stamp, known: State | None) -> State | None:
        full = f"{self._top}/{path}"
        if is_secret_path(path) and secrets_at(full):
            self._found.secrets.add(path)  # It has appeared since the secrets were looked for.
            return None
        if stat.S_ISLNK(stamp[0]) or (stat.S_ISREG(stamp[0]) and os.access(full, os.R_OK)):
            return read_state(full, path, known, self._copies)
        self._found.live.add(path)
        return None


def _can_list(folder: str) -> bool:
    return os.access(folder, os.R_OK | os.X_OK)


def _add(by_folder: dict[str, set[str]], path: str) -> None:
    folder, slash, name = path.rpartition("/")
    by_folder.setdefault(folder + slash, set()).add(name)
