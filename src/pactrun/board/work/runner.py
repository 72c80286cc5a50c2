"""Running a command on any commit, in the sandbox, over a worktree's installed dependencies."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import count
from pathlib import Path

from pactrun.board.work.repository import Repository
from pactrun.board.work.result import Result
from pactrun.core.change import Change, Entry, parents
from pactrun.core.scope import Scope
from pactrun.core.text import without_colours
from pactrun.git.listing import SUBMODULE
from pactrun.git.merge import MergeDrivers
from pactrun.journal import Journal
from pactrun.models.keys import secret_values
from pactrun.sandbox.policy import Command, Home, Limits
from pactrun.sandbox.process import Watcher
from pactrun.settings.locks import try_lock
from pactrun.settings.sources import Settings
from pactrun.stage.secrets import rules_for
from pactrun.stage.tree import remove
from pactrun.stage.workspace import Needs, Workspace

_DEFAULT_SECONDS = 30 * 60
_HOLDER = "trial"
_NO_RUNNER = re.compile(r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*: \*\*\* .* Error 12[67]$")


class Runner:
    """One worktree's sandbox. Its base is the worktree's last commit, and a run writes the rest over it."""

    def __init__(
        self,
        repository: Repository,
        environ: Mapping[str, str],
        hide: Sequence[str],
        caches: Path,
        watcher: Watcher,
    ) -> None:
        """`repository` is at the worktree. The compilers keep their caches below `caches`."""
        self._repository, self._watcher = repository, watcher
        self._settings = settings = Settings(repository.folder, environ)
        settings.project.require_stageable(settings.home)
        terms, self._rules = settings.terms, rules_for(settings, hide)
        assert terms.memory and terms.processes and terms.output
        self._start = repository.commit_at("HEAD")
        limits = Limits(terms.memory, terms.processes, terms.output)
        needs = Needs(Scope(), (), {}, frozenset(secret_values(settings)), limits, self._start, hide=hide)
        self._folder = settings.home / "trials" / os.urandom(8).hex()
        with ExitStack() as stack:
            self._folder.mkdir(parents=True)
            stack.callback(remove, str(self._folder))
            self._blobs = stack.enter_context(closing(Journal(self._folder))).blobs
            self._workspace = stack.enter_context(
                closing(Workspace(settings, self._folder, needs, self._blobs, _HOLDER))
            )
            self._base = self._workspace.take_base(watcher)
            self._caches = _free_cache(caches, stack)
            self.close = stack.pop_all().close

    def run(self, script: str, revision: str, *, is_compiler: bool) -> Result:
        """What it writes is thrown away, but for a compiler's caches. A compiler has no network."""
        terms, own = self._settings.terms, str(self._folder / "home")
        home = Home((self._caches,)) if is_compiler else Home((own,), (self._caches,))
        network = () if is_compiler else tuple(terms.network or ())
        command = Command(
            ("/bin/sh", "-c", script), timeout=terms.timeout or _DEFAULT_SECONDS, network=network, home=home
        )
        entries = self._entries(revision)
        changes = [Change(path, self._base.outline(path), entry) for path, entry in entries.items()]
        with closing(self._workspace.side_stage(self._folder / "run", self._base)) as stage:
            stage.put(entries)
            outcome = self._workspace.run(stage, command, self._watcher, changes)
        remove(own)
        output = without_colours(outcome.output.decode(errors="replace")).strip()
        output = output.replace(f"{self._workspace.top}/", "")
        cannot_start = outcome.exit_code in (126, 127) or (outcome.exit_code and _NO_RUNNER.search(output))
        ending = outcome.stopped or f"exit {outcome.exit_code}"
        return Result(outcome.exit_code == 0, ending, output, finished=not (outcome.stopped or cannot_start))

    def run_driver(self, name: str, path: str, *versions: bytes) -> bytes | None:
        """Run one of the repository's merge drivers, as a job's rebase does."""
        drivers = MergeDrivers(self._repository.folder, self._workspace.confined(self._base, self._watcher))
        return drivers.run(name, path, *(self._file(data, 0o644) for data in versions))

    def _entries(self, revision: str) -> dict[str, Entry | None]:
        """What to write over the base."""
        repository, files = self._repository, self._folder / "files"
        changed = repository.changed(self._start or repository.snapshot(), revision)
        written = [path for path, entry in changed.items() if entry and entry.mode != SUBMODULE]
        entries: dict[str, Entry | None] = {}
        if gone := [path for path, entry in changed.items() if not entry]:
            folders = set(repository.ask("ls-tree", "-rdz", "--name-only", revision).split("\0"))
            # A folder goes with its last file.
            entries = dict.fromkeys(
                [path, *(up for up in parents(path) if up not in folders)][-1] for path in gone
            )
        if written:
            repository.checked_out(revision, written, files)
        with self._blobs.transaction():
            for path in written:
                read = cache((file := files / path).read_bytes)
                if file.is_symlink():
                    entries[path] = Entry("link", target=os.readlink(file))
                elif not self._rules.hides_committed(repository.folder, path, read):
                    entries[path] = self._file(read(), 0o755 if file.stat().st_mode & 0o100 else 0o644)
        remove(str(files))
        return entries

    def _file(self, data: bytes, mode: int) -> Entry:
        return Entry("file", mode, self._blobs.put(data, _HOLDER), len(data))


def _free_cache(caches: Path, stack: ExitStack) -> str:
    """A folder that no other run is using. The week is in its name, so that it does not grow for ever."""
    (week := caches / time.strftime("%G-%V")).mkdir(parents=True, exist_ok=True)
    for number in count():
        if lock := try_lock(week / f"{number}.lock"):
            stack.enter_context(lock)
            break
    return str(week / str(number))
