"""The mirror: overlayfs in user space, for wherever the kernel's cannot serve.

The layers stay the truth. Before a process runs, the mirror is made to show them; afterwards, what
differs goes into the live layer. A mirror outlives its job, so that the next one copies only what changed.
It serves when there is no overlay to be had, when something is mounted inside the project, when files have
another owner or group, and when PACT_HOME is itself on overlayfs. Jobs that run at once have one each.

A *note* says: the file in the mirror with this stamp is a copy of the source with that stamp. So a note is
true or it does not match, whatever a step or a crash did in between.
"""

import hashlib
import itertools
import marshal
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from pactrun.core.digest import digest
from pactrun.sandbox.orphans import has_processes
from pactrun.sandbox.policy import Policy
from pactrun.settings.files import write_whole
from pactrun.settings.locks import try_lock
from pactrun.settings.places import Project
from pactrun.stage.base.base import Base
from pactrun.stage.base.manifest import Manifest
from pactrun.stage.boot import boot_id
from pactrun.stage.layer import PlainLayer
from pactrun.stage.parallel_stamps import ParallelStamps
from pactrun.stage.relocation import Relocation
from pactrun.stage.stamps import Stamp, encode, settled_before, stamp_of, stamps_in
from pactrun.stage.tree import is_real_folder, lstat, remove, unlocked

MIRROR_VERSION = 3

Notes = tuple[bytes, bytes, bytes]
"""For one folder: its sources' stamps and its copies', encoded; and its key, if it shows only the base."""

_NO_NOTES: Notes = (encode({}), encode({}), b"")


class Mirror:
    """Folder paths here are relative to the top, and are empty or end in a slash."""

    def __init__(self, mirrors: Path, project: Project, policy: Policy, mounted: bool) -> None:
        self._folder, self._lock = _claim(mirrors, mirror_name(project.top, mounted), policy.kit)
        self._top = str(project.top)
        self.path = f"{self._folder}/tree/{project.top.name}"
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self._relocation = None if mounted else Relocation(project, policy, self.path)
        self.policy = self._relocation.policy if self._relocation else policy
        """The policy for steps that run here."""
        self.home_link = self._relocation.home if self._relocation else None
        self._notes: dict[str, Notes] = {}
        self._untouched = False
        """Whether nothing has run here since the notes were last compared with the mirror."""
        self._stamped = False
        self._settled = 0
        self._manifest: Manifest | None = None
        self._keys: dict[str, bytes] = {}
        self._base_layers: set[str] = set()

    def show(self, live: PlainLayer, base: Base) -> None:
        """Make the mirror look like `live` and all that lies below it."""
        assert not self._lock.closed, "another job may have this mirror now"
        if not self._notes:
            self._load()
        is_new = not self._notes
        if self._manifest is not base.manifest:
            self._manifest, self._keys, self._base_layers = (
                base.manifest,
                _keys(base.manifest),
                set(base.layers),
            )
        self._settled = settled_before()
        self._make_folder("")
        os.chmod(self.path, stat.S_IMODE(os.stat(live.path).st_mode) | 0o700)
        untouched, self._untouched = self._untouched, False
        self._show(live, "", (live.path, *live.below), untouched)
        if self._stamped:
            self._let_the_clock_move()
        if is_new:
            self._save()

    def collect(self, live: PlainLayer) -> None:
        """Add what was done in the mirror since `show` to `live`."""
        _make_empty(delta := f"{live.path}.delta")
        os.chmod(self.path, 0o700)
        self._collect(live, delta, ParallelStamps(self.path, self._notes), "", new=False)
        live.absorb(delta)
        self._untouched = True

    def close(self) -> None:
        if not self._lock.closed:
            with self._lock, suppress(OSError):  # Without its notes, the next job only copies more.
                if self._notes:
                    self._save()
                    if self._untouched:
                        (self._folder / "untouched").touch()

    def _show(self, live: PlainLayer, folder: str, stack: Sequence[str], untouched: bool) -> None:
        key = self._keys.get(folder, b"") if self._base_layers.issuperset(stack) else b""
        notes = self._notes.get(folder, _NO_NOTES)
        if untouched and key and key == notes[2]:
            return
        here, (old_sources, old_copies) = f"{self.path}/{folder}", map(marshal.loads, notes[:2])
        shown, present = live.listing(folder, stack), self._stamps(folder)
        for name in present.keys() - shown.keys():
            remove(here + name)
        sources: dict[str, Stamp] = {}
        # Files first: a virtualenv is known by one, and what its folders hold is relocated.
        for name, (found, layers) in sorted(shown.items(), key=lambda item: stat.S_ISDIR(item[1][0].st_mode)):
            path, target = folder + name, here + name
            if stat.S_ISDIR(found.st_mode):
                self._make_folder(f"{path}/")
                with ExitStack() as lent:
                    for own in (f"{layer}/{path}" for layer in layers if self._is_the_jobs(layer)):
                        lent.enter_context(unlocked(own))
                    lent.enter_context(unlocked(target))
                    self._show(live, f"{path}/", layers, untouched)
                if present.get(name) != stamp_of(found):
                    os.chmod(target, found.st_mode & 0o777)
            elif old_sources.get(name) == stamp_of(found) and old_copies.get(name) == present.get(name, ()):
                sources[name] = old_sources[name]
            elif self._copy_in(path, layers[0], found):
                sources[name] = stamp_of(found)
        self._notes[folder] = (encode(sources), encode(self._stamps(folder)), key)

    def _copy_in(self, path: str, layer: str, found: os.stat_result) -> bool:
        """Returns whether the copy will do for as long as the source keeps its stamp."""
        remove(target := f"{self.path}/{path}")
        if not (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
            return False
        is_the_jobs = self._is_the_jobs(layer)
        if self._relocation and not is_the_jobs and self._relocation.leaves_out(path):
            return False
        try:
            _copy(f"{layer}/{path}", target, found, lend=is_the_jobs)
        except (FileNotFoundError, PermissionError):  # The user has just removed it, or may not read it.
            remove(target)
            return False
        self._stamped = True
        if self._relocation:
            self._relocation.inward(path, target, is_the_jobs=is_the_jobs)
        return layer != self._top or found.st_ctime_ns < self._settled

    def _collect(self, live: PlainLayer, delta: str, taken: ParallelStamps, folder: str, new: bool) -> bool:
        """Returns whether anything at or below `folder` has changed."""
        here, there = f"{self.path}/{folder}", f"{delta}/{folder}"
        sources, copies, key = _NO_NOTES if new else self._notes[folder]
        now = taken.stamps(folder)
        changed = encode(now) != copies
        was: dict[str, Stamp] = marshal.loads(copies) if changed else now
        if changed:
            sources = encode(marshal.loads(sources) | self._copy_out(live, delta, folder, was, now))
            copies = encode(self._stamps(folder))
        for name in [name for name, stamp in now.items() if len(stamp) == 1]:
            with unlocked(here + name):
                is_new = len(was.get(name, ())) != 1
                changed |= self._collect(live, delta, taken, f"{folder}{name}/", new=is_new)
            if changed and os.path.isdir(there + name):
                os.chmod(there + name, now[name][0] & 0o777)
        self._notes[folder] = (sources, copies, b"" if changed else key)
        return changed

    def _copy_out(
        self, live: PlainLayer, delta: str, folder: str, was: dict[str, Stamp], now: dict[str, Stamp]
    ) -> dict[str, Stamp]:
        """Put one folder's differences in `delta`. Returns the names whose notes no longer hold."""
        here, there = f"{self.path}/{folder}", f"{delta}/{folder}"
        gone = was.keys() - now.keys()
        written = [name for name, stamp in now.items() if was.get(name) != stamp and not live.reserves(name)]
        if gone or written:
            os.makedirs(there, exist_ok=True)
        for name in gone:
            live.make_whiteout(there + name)
        for name in written:
            remove(there + name)  # Where case is ignored, the whiteout of another spelling is here.
            if len(now[name]) == 1:
                os.mkdir(there + name)
                continue
            _copy(here + name, there + name, os.lstat(here + name), lend=True)
            if self._relocation:
                self._relocation.outward(there + name)
        return dict.fromkeys(written, ())

    def _stamps(self, folder: str) -> dict[str, Stamp]:
        return stamps_in(f"{self.path}/{folder}")

    def _make_folder(self, folder: str) -> None:
        if not is_real_folder(full := f"{self.path}/{folder}".rstrip("/")):
            remove(full)
            os.mkdir(full, 0o700)
            self._notes.pop(folder, None)

    def _is_the_jobs(self, layer: str) -> bool:
        return layer != self._top and layer not in self._base_layers

    def _let_the_clock_move(self) -> None:
        """File times advance in ticks. After this, any write gets a later time than every noted one."""
        clock = self._folder / "clock"
        clock.touch()
        noted = clock.stat().st_ctime_ns
        clock.touch()
        while clock.stat().st_ctime_ns == noted:
            time.sleep(0.001)
            clock.touch()
        self._stamped = False

    def _load(self) -> None:
        with suppress(FileNotFoundError, EOFError, ValueError, TypeError):
            seal, _, notes = (self._folder / "notes").read_bytes().partition(b"\0")
            if seal == _seal():
                self._notes = marshal.loads(notes)
        with suppress(FileNotFoundError):
            (self._folder / "untouched").unlink()
            self._untouched = True

    def _save(self) -> None:
        write_whole(self._folder / "notes", _seal() + b"\0" + marshal.dumps(self._notes))


def _make_empty(folder: str) -> None:
    """It is used again, since removing a folder can cost a millisecond."""
    os.makedirs(folder, exist_ok=True)
    for name in os.listdir(folder):
        remove(f"{folder}/{name}")


def _seal() -> bytes:
    return f"{MIRROR_VERSION} {boot_id()}".encode()


def _keys(manifest: Manifest) -> dict[str, bytes]:
    """For each folder of a base, a name for all that it holds, at any depth."""
    keys: dict[str, bytes] = {}
    for folder, listing in sorted(manifest.folders.items(), reverse=True):
        below = (keys[f"{folder}{name}/"] for name in listing.folders)
        keys[folder] = hashlib.sha256(b"".join([listing.states, *below])).digest()
    return keys


def _copy(source: str, target: str, found: os.stat_result, *, lend: bool) -> None:
    """The modification time goes along, because build tools go by it."""
    if stat.S_ISLNK(found.st_mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISREG(found.st_mode):
        with unlocked(source, os.R_OK if lend else os.F_OK):
            shutil.copyfile(source, target, follow_symlinks=False)
        if not os.path.islink(target):
            os.chmod(target, found.st_mode & 0o777)
    else:
        os.mkfifo(target)  # It stands for any special file, of which a capture needs only the name.
    os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns), follow_symlinks=False)


def mirror_name(top: Path, mounted: bool) -> str:
    """A working tree's mirrors are called NAME-0, NAME-1 and so on."""
    return digest(os.fsencode(f"{mounted} {top}"))[:10]


def _claim(mirrors: Path, project: str, kit: str) -> tuple[Path, IO[str]]:
    """The first of a project's mirrors that nobody is using, and the lock that keeps it ours."""
    mirrors.mkdir(exist_ok=True)
    for number in itertools.count():
        folder = mirrors / f"{project}-{number}"
        if not (lock := try_lock(f"{folder}.lock")):
            continue
        with ExitStack() as stack:
            stack.enter_context(lock)
            named, last = lstat(lock.name), folder / "last-kit"
            if not (named and os.path.samestat(named, os.fstat(lock.fileno()))):
                continue  # It was collected as garbage just now.
            if last.is_symlink() and has_processes(os.readlink(last)):
                continue  # Its engine died, and its step may still be writing.
            folder.mkdir(exist_ok=True)
            last.unlink(missing_ok=True)
            last.symlink_to(kit)
            stack.pop_all()
            return folder, lock
    raise AssertionError
