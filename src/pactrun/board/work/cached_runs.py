"""How commands end on commits. Each runs once for a tree and a set of installed dependencies."""

import fcntl
import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pactrun.board.work.compilers import lacks_dependencies
from pactrun.board.work.notes import Notes
from pactrun.board.work.repository import Repository
from pactrun.board.work.result import NotRun, Result
from pactrun.core.digest import digest
from pactrun.git.listing import ignored_paths
from pactrun.git.merge import MergeDriver, Versions
from pactrun.settings.files import write_whole
from pactrun.stage.caches import is_disposable

if TYPE_CHECKING:
    from pactrun.board.work.runner import Runner

_INSTALLED = ("node_modules", "vendor", ".venv", "venv")


class Results:
    def __init__(
        self,
        repository: Repository,
        notes: Notes,
        environ: Mapping[str, str],
        *,
        hide: Sequence[str] = (),
        again: bool = False,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        """With `again`, earlier results are not believed. `tick` is called during a run, and may raise."""
        self.repository, self.environ = repository, environ
        self._notes, self._again, self._tick = notes, again, tick
        self._hide = tuple(hide)
        self._runners: dict[Path, Runner] = {}
        self._known: dict[Path, Result] = {}
        self.installed = cache(self._installed)
        self._surroundings = cache(self._around)
        self.runs = 0

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].close()

    def of(
        self, script: str, revision: str, worktree: Path, *, is_compiler: bool = False, may_run: bool = True
    ) -> Result:
        """How `script` ends on `revision`, over what is installed in `worktree`."""
        file = self._notes.result(script, self.repository.tree_of(revision), self._surroundings(worktree))
        if not (result := self._known.get(file) or self._read(file)):
            if not may_run:
                raise NotRun
            file.parent.mkdir(exist_ok=True)
            with file.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # Another agent may be running this very merge.
                if not (result := self._read(file)):
                    self.runs += 1
                    result = self.runner(worktree).run(script, revision, is_compiler=is_compiler)
                    if result.finished and not (is_compiler and lacks_dependencies(result.output)):
                        write_whole(file, msgspec.json.encode(result))
        self._known[file] = result
        return result

    def run_driver(
        self, driver: MergeDriver, path: str, versions: Versions, *, may_run: bool
    ) -> bytes | None:
        file = self._notes.result(driver.command, path, *map(digest, versions))
        if not file.exists():
            if not may_run:
                raise NotRun
            merged = self.runner(self.repository.worktrees()[0].path).run_driver(driver, path, *versions)
            write_whole(file, b"" if merged is None else b"+" + merged)
        return data[1:] if (data := file.read_bytes()) else None

    def runner(self, worktree: Path) -> "Runner":
        from pactrun.board.work.runner import Runner
        from pactrun.sandbox.process import Watcher

        if worktree not in self._runners:
            repository, caches = self.repository.at(worktree), self._notes.folder / "caches"
            self._runners[worktree] = Runner(
                repository, self.environ, self._hide, caches, Watcher(tick=self._tick)
            )
        return self._runners[worktree]

    def _read(self, file: Path) -> Result | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return None if self._again else msgspec.json.decode(file.read_bytes(), type=Result)
        return None

    def _around(self, worktree: Path) -> object:
        """What a result follows from, beside its tree. Of the ignored folders, only dependencies count."""
        files = []
        for name in self.installed(worktree):
            with suppress(OSError):
                if stat.S_ISREG((found := os.stat(worktree / name)).st_mode):
                    files.append((name, found.st_size, found.st_mtime_ns))
        return sorted(self.installed(worktree).items()), sorted(files), self._hide

    def _installed(self, worktree: Path) -> dict[str, tuple[int, ...]]:
        """A worktree's ignored paths. For a folder of dependencies, also when it last gained or lost one."""

        def times(path: Path) -> Iterator[int]:
            for folder in (path, *path.glob("lib/*/site-packages"), *path.glob(".package-lock.json")):
                with suppress(OSError):
                    yield os.stat(folder).st_mtime_ns

        ignored = ignored_paths(worktree, {}, _INSTALLED)
        paths = (each for each in ignored if not (is_disposable(each) or is_disposable(f"{each}/")))
        return {each: tuple(times(worktree / each)) if each.endswith(_INSTALLED) else () for each in paths}
