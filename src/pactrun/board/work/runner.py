"""Running a command on any commit, as a job runs a check, over a worktree's installed dependencies."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from pactrun.board.work.repository import Repository
from pactrun.board.work.result import Result
from pactrun.contract.model import Contract, Criterion
from pactrun.core.change import Change, Entry, parents
from pactrun.core.text import without_colours
from pactrun.evidence import judge
from pactrun.evidence.running import MOST_RUNS, install_hooks, run_check, write_as_new
from pactrun.git.listing import SUBMODULE
from pactrun.git.merge import MergeDriver, MergeDrivers
from pactrun.jobs.needs import check_timeout, needs_of
from pactrun.journal import Journal
from pactrun.sandbox.policy import Command, Home
from pactrun.sandbox.process import Outcome, Watcher
from pactrun.settings.locks import try_lock
from pactrun.settings.sources import Settings
from pactrun.stage.secrets import rules_for
from pactrun.stage.tree import remove
from pactrun.stage.workspace import Workspace

_HOLDER = "trial"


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
        settings = Settings(repository.folder, environ)
        settings.project.require_stageable(settings.home)
        self._rules, self._start = rules_for(settings, hide), repository.commit_at("HEAD")
        # Any agent can name a command and read its output, so that gets no variable or folder of the user's.
        terms = replace(settings.terms, env=None, read=None, holdout=None, hide=tuple(hide))
        self._contract = Contract("", (), terms=terms)
        needs = needs_of(settings, self._contract, self._start)
        self._folder = settings.home / "trials" / os.urandom(8).hex()
        with ExitStack() as stack:
            self._folder.mkdir(parents=True)
            stack.callback(remove, str(self._folder))
            self._blobs = stack.enter_context(closing(Journal(self._folder))).blobs
            self._workspace = stack.enter_context(
                closing(Workspace(settings, self._folder, needs, self._blobs, _HOLDER))
            )
            install_hooks(self._workspace)
            self._base = self._workspace.take_base(watcher)
            self._caches = _free_cache(caches, stack)
            self.close = stack.pop_all().close

    def run(self, script: str, revision: str, *, is_compiler: bool) -> Result:
        """What it writes is thrown away, but for a compiler's caches. A compiler has no network."""
        workspace, check, own = self._workspace, Criterion(script, script), str(self._folder / "home")
        command = replace(
            Command.shell(script, check_timeout(self._contract, None)),
            network=() if is_compiler else tuple(self._contract.terms.network or ()),
            home=Home((self._caches,)) if is_compiler else Home((own,), (self._caches,)),
        )
        changes = [Change(path, self._base.outline(path), to) for path, to in self._entries(revision).items()]
        runs: list[judge.Run] = []

        def execute(hooked: Command, output: Callable[[bytes], None]) -> Outcome:
            return workspace.run(stage, hooked, replace(self._watcher, output=output), changes)

        with closing(workspace.side_stage(self._folder / "run", self._base)) as stage:
            write_as_new(stage, changes)
            stage.keep("work")
            while not runs or (len(runs) < MOST_RUNS and judge.may_be_flaky(check, runs, None)):
                runs.append(
                    run_check(check, command, stage, execute, capture=None, scrub=workspace.scrub).run
                )
                remove(own)
        run = runs[-1]
        # As its own base: no agent is on trial here, so a test runner's habits are the project's.
        failure = judge.failure(check, run, run)
        output = without_colours(run.output).strip().replace(f"{workspace.top}/", "")
        finished = run.exit_code is not None and not run.cannot_start
        return Result(not failure, failure or run.ending, output, finished, tuple(run.tests.failed))

    def run_driver(self, driver: MergeDriver, path: str, *versions: bytes) -> bytes | None:
        drivers = MergeDrivers(self._repository.folder, self._workspace.confined(self._base, self._watcher))
        return drivers.run(driver, path, *(self._file(data, 0o644) for data in versions))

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
