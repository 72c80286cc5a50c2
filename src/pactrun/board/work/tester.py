"""Running a test command on a revision, in the sandbox, over a worktree's installed dependencies."""

import os
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope
from pactrun.journal import Blobs
from pactrun.models.keys import secret_values
from pactrun.sandbox.policy import Command, Limits
from pactrun.sandbox.process import Watcher
from pactrun.settings.sources import Settings
from pactrun.stage.tree import remove
from pactrun.stage.workspace import Needs, Workspace

_DEFAULT_SECONDS = 30 * 60


class Result(NamedTuple):
    passed: bool
    ending: str
    output: str


def tester(command: str, environ: Mapping[str, str], blobs: Blobs) -> Callable[[str, Path], Result]:
    """Runs `command` at most once for a revision and a worktree. What it writes is thrown away."""
    if not command.strip():
        raise UsageError("The test command is empty.")

    @cache
    def run(revision: str, worktree: Path) -> Result:
        settings = Settings(worktree, environ)
        settings.project.require_stageable(settings.home)
        terms, folder = settings.terms, settings.home / "trials" / os.urandom(8).hex()
        assert terms.memory and terms.processes and terms.output
        limits = Limits(terms.memory, terms.processes, terms.output)
        needs = Needs(Scope(), (), {}, frozenset(secret_values(settings)), limits, revision)
        step = Command(
            ("/bin/sh", "-c", command),
            timeout=terms.timeout or _DEFAULT_SECONDS,
            network=tuple(terms.network or ()),
        )
        try:
            workspace = Workspace(settings, folder, needs, blobs, "board/trials")
            with closing(workspace), closing(workspace.open_stage(workspace.take_base(Watcher()))) as stage:
                stage.recover(0)
                outcome = workspace.run(stage, step, Watcher())
        finally:
            remove(str(folder))
        ending = outcome.stopped or f"exit {outcome.exit_code}"
        return Result(outcome.exit_code == 0, ending, outcome.output.decode(errors="replace").strip())

    return run
