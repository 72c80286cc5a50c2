"""The mirror: overlayfs in user space, for wherever the kernel's cannot serve.

The layers stay the truth. Before a process runs, the mirror is made to show them; afterwards, what
differs goes into the live layer. A mirror outlives its job, so that the next one copies only what changed.

A *note* says: the file in the mirror with this stamp is a copy of the source with that stamp. A stamp
holds the inode's change time, which no process can set. So a note is true or it does not match, whatever
a step or a crash did in between.
"""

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
from pactrun.stage.layer import PlainLayer
from pactrun.stage.relocation import Relocation
from pactrun.stage.stage import seal_text
from pactrun.stage.tree import is_real_folder, lstat, remove, unlocked

_COARSEST_CLOCK_NS = 2_000_000_000

Stamp = tuple[int, ...]
Notes = dict[str, tuple[Stamp, Stamp]]
"""For each name in a folder, the stamps of its source and of its copy."""


class Mirror:
    """Folder paths here are relative to the top, and are empty or end in a slash."""

    def __init__(self, mirrors: Path, project: Project, policy: Policy, mounted: bool) -> None:
        name = digest(os.fsencode(f"{mounted} {project.top}"))[:10]
        self._folder, self._lock = _claim(mirrors, name, policy.kit)
        self.path = f"{self._folder}/tree/{project.top.name}"
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self._relocation = None if mounted else Relocation(project, policy, self.path)
        self.policy = self._relocation.policy if self._relocation else policy
        """The policy for steps that run here."""
        provided = f"{project.top}/.git" in policy.pinned if mounted else project.git_dir
        self._spared = (".git",) if provided else ()
        """Names at the top that are no part of the layers."""
        self._notes: dict[str, Notes] = {}
        self._untouched = False
        """Whether nothing has run here since the notes were last compared with the mirror."""
        self._stamped = False
        self._settled = 0

    def show(self, live: PlainLayer) -> None:
        """Make the mirror look like `live` and all that lies below it."""
        assert not self._lock.closed, "another job may have this mirror now"
        first = not self._notes
        if first:
            self._load()
        old, self._notes = self._notes, {}
        self._settled = time.time_ns() - _COARSEST_CLOCK_NS
        if not is_real_folder(self.path):
            remove(self.path)
            os.mkdir(self.path)
        os.chmod(self.path, stat.S_IMODE(os.stat(live.below[-1]).st_mode) | 0o700)
        for name in self._spared:
            remove(f"{self.path}/{name}")
        if self._relocation:
            self._relocation.link_git()
        untouched, self._untouched = self._untouched, False
        self._show(live, "", (live.path, *live.below), old, untouched)
        if self._stamped:
            self._let_the_clock_move()
            if first:
                self._save()

    def collect(self, live: PlainLayer) -> None:
        """Add what was done in the mirror since `show` to `live`."""
        remove(delta := f"{live.path}.delta")
        os.mkdir(delta)
        os.chmod(self.path, 0o700)
        self._collect(live, delta, "", new=False)
        live.absorb(delta)
        remove(delta)
        self._untouched = True

    def close(self) -> None:
        if not self._lock.closed:
            with self._lock, suppress(OSError):  # Without its notes, the next job only copies more.
                if self._notes:
                    self._save()

    def _show(
        self, live: PlainLayer, folder: str, stack: Sequence[str], old: dict[str, Notes], untouched: bool
    ) -> None:
        here, before = f"{self.path}/{folder}", old.get(folder, {})
        notes = self._notes[folder] = {}
        shown, present = live.listing(folder, stack), set(os.listdir(here))
        for name in self._spared if not folder else ():
            shown.pop(name, None)
            present.discard(name)
        for name in present - shown.keys():
            remove(here + name)
        # Files first: a virtualenv is known by one, and what its folders hold is relocated.
        for name, (found, layers) in sorted(shown.items(), key=lambda item: stat.S_ISDIR(item[1][0].st_mode)):
            path, target = folder + name, here + name
            if stat.S_ISDIR(found.st_mode):
                if not is_real_folder(target):
                    remove(target)
                    os.mkdir(target)
                with ExitStack() as lent:
                    for own in (f"{layer}/{path}" for layer in layers if layer != live.below[-1]):
                        lent.enter_context(unlocked(own))
                    lent.enter_context(unlocked(target))
                    self._show(live, path + "/", layers, old, untouched)
                if (mode := found.st_mode & 0o40777) != os.lstat(target).st_mode:
                    os.chmod(target, mode & 0o777)
                notes[name] = ((), (mode,))
                continue
            note = before.get(name) if name in present else None
            if note and note[0] == _stamp(found) and (untouched or note[1] == _stamp(os.lstat(target))):
                notes[name] = note
                continue
            remove(target)
            own_layer = layers[0] != live.below[-1]
            if self._copy_in(path, f"{layers[0]}/{path}", found, own_layer):
                # A file written within one tick of the clock can be written again and keep its stamp.
                settled = own_layer or found.st_ctime_ns < self._settled
                reusable = settled and not (self._relocation and self._relocation.is_for_this_job(path))
                notes[name] = (_stamp(found) if reusable else (), _stamp(os.lstat(target)))
                self._stamped = True

    def _copy_in(self, path: str, source: str, found: os.stat_result, own_layer: bool) -> bool:
        target = f"{self.path}/{path}"
        if not (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
            return False
        if self._relocation and not own_layer and self._relocation.leaves_out(path):
            return False
        try:
            _copy(source, target, found, lend=own_layer)
        except (FileNotFoundError, PermissionError):  # The user has just removed it, or may not read it.
            remove(target)
            return False
        if self._relocation:
            self._relocation.inward(path, target)
        return True

    def _collect(self, live: PlainLayer, delta: str, folder: str, new: bool) -> None:
        here, there = f"{self.path}/{folder}", f"{delta}/{folder}"
        notes = self._notes[folder] = {} if new else self._notes[folder]
        names = {*os.listdir(here)}.difference(() if folder else self._spared)
        for name in notes.keys() - names:
            os.makedirs(there, exist_ok=True)
            live.make_whiteout(there + name)
            del notes[name]
        for name in names:
            found = os.lstat(here + name)
            was = notes[name][1] if name in notes else ()
            if stat.S_ISDIR(found.st_mode):
                mode = found.st_mode & 0o40777
                if was != (mode,):
                    remove(there + name)  # Where case is ignored, the whiteout of another spelling is here.
                    os.makedirs(there + name)
                with unlocked(here + name):
                    self._collect(live, delta, f"{folder}{name}/", new=len(was) != 1)
                if os.path.isdir(there + name):
                    os.chmod(there + name, mode & 0o777)
                notes[name] = ((), (mode,))
            elif was != _stamp(found) and not live.reserves(name):
                os.makedirs(there, exist_ok=True)
                remove(there + name)
                _copy(here + name, there + name, found, lend=True)
                if self._relocation:
                    self._relocation.outward(folder + name, there + name)
                notes[name] = (_stamp(os.lstat(there + name)), _stamp(os.lstat(here + name)))
                self._stamped = True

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
            if seal.decode() == seal_text("mirror"):
                self._notes = marshal.loads(notes)

    def _save(self) -> None:
        if self._stamped:
            self._let_the_clock_move()
        write_whole(self._folder / "notes", seal_text("mirror").encode() + b"\0" + marshal.dumps(self._notes))


def _stamp(found: os.stat_result) -> Stamp:
    return (found.st_ctime_ns, found.st_mtime_ns, found.st_ino, found.st_size, found.st_mode)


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
