"""What a check showed on a base, cached for the other jobs that start from the same files."""

import glob
import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from uuid import uuid4

import msgspec

from pactrun import __version__
from pactrun.contract.model import Criterion
from pactrun.core.digest import digest
from pactrun.evidence.running import Finished
from pactrun.jobs.needs import readable_folders
from pactrun.sandbox.policy import Command
from pactrun.settings.locks import try_lock
from pactrun.settings.sources import Settings
from pactrun.settings.terms import Terms
from pactrun.stage.base.base import Base
from pactrun.stage.caches import is_disposable
from pactrun.stage.tree import lstat
from pactrun.stage.workspace import Workspace

# Of a toolchain outside the project, only the folders' times are compared, and they do not show every change.
_FRESH_SECONDS = 6 * 3600
# Looking at more files than this could take longer than the checks.
_MOST_FILES = 300_000

Checks = Sequence[tuple[Criterion, Command]]
"""A check, last, and before it those that ran first and may have built what it needs."""


class SharedBaselines:
    def __init__(self, settings: Settings, base: Base, terms: Terms, workspace: Workspace) -> None:
        self._folder = settings.home / "baselines"
        policy, project = workspace.policy, settings.project
        ignored = [f"{project.top}/{path}" for path in base.manifest.live if not _is_remade(path)]
        self._live = sorted({*ignored, *readable_folders(settings, terms.read or ())})
        path = [os.path.dirname(each) for each in policy.env["PATH"].split(os.pathsep)]
        installed = (
            found
            for prefix in (*ignored, *path)
            for inside in ("bin", "lib/python*/*-packages")
            for found in glob.glob(f"{glob.escape(prefix)}/{inside}")
        )
        # A mirror's variables name its own folder, and so the user's stand for them.
        variables = {name: settings.environ.get(name, value) for name, value in policy.env.items()}
        self._fixed = _digest(
            __version__,
            str(project.root),
            base.manifest.digest,
            workspace.confinement,
            (terms.setup, terms.services, terms.read, terms.hide, policy.limits, sorted(variables.items())),
            _times(sorted(set(installed))),
        )

    @cached_property
    def _key(self) -> str:
        """Ignored files and `read:` folders are no part of a base, yet a check sees them as they are now."""
        files = list(islice((each for top in self._live for each in _files(top)), _MOST_FILES + 1))
        return _digest(self._fixed, sorted(files) if len(files) <= _MOST_FILES else uuid4())

    @contextmanager
    def turn(self, tick: Callable[[], None]) -> Iterator[None]:
        """Of jobs that start together, one runs the checks and the others wait for it."""
        self._folder.mkdir(exist_ok=True)
        for path in self._folder.iterdir():
            if (found := lstat(str(path))) and time.time() - found.st_mtime > _FRESH_SECONDS:
                path.unlink(missing_ok=True)
        while not (lock := try_lock(self._folder / f"{self._key}.lock")):
            tick()
            time.sleep(0.05)
        with lock:
            yield

    def get(self, checks: Checks) -> Finished | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self._folder / self._name(checks)).read_bytes(), type=Finished)
        return None

    def put(self, checks: Checks, finished: Finished) -> None:
        """Only a result for each test is worth keeping, and only if nothing outside had a say in it."""
        if finished.report and not any(command.network for _, command in checks):
            with suppress(OSError, UnicodeError):
                (self._folder / self._name(checks)).write_bytes(msgspec.json.encode(finished))

    def _name(self, checks: Checks) -> str:
        tops = checks[-1][1].read
        held_out = (f"{at}/{name}" for top in tops for at, _, names in os.walk(top) for name in names)
        commands = [(command.argv, command.network, check.exits) for check, command in checks]
        return _digest(self._key, commands, _times(sorted(held_out)))


def _files(top: str) -> Iterator[tuple[str, int, int]]:
    """Each file at or below `top`, with its size and its change time, which no program can set back."""
    paths = [top]
    while paths:
        with suppress(OSError):
            found = os.stat(path) if (path := paths.pop()) == top else os.lstat(path)
            if stat.S_ISDIR(found.st_mode):
                paths += (f"{path}/{name}" for name in os.listdir(path) if not _is_remade(name))
            else:
                yield path, found.st_size, found.st_ctime_ns


def _is_remade(path: str) -> bool:
    return is_disposable(path) or is_disposable(f"{path}/")


def _times(paths: list[str]) -> list[tuple[str, int]]:
    return [(path, found.st_mtime_ns) for path in paths if (found := lstat(path))]


def _digest(*parts: object) -> str:
    return digest(ascii(parts).encode())
