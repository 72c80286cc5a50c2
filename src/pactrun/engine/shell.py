"""`pact shell`: a command on a job's result, in a stage of its own. Nothing of it is journaled."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pactrun.core.change import Change
from pactrun.core.errors import PactError
from pactrun.core.record import Record
from pactrun.engine.executor import Executor, NeedsRebuild
from pactrun.engine.rebasing import rebase_job
from pactrun.engine.rebuild import rebuild
from pactrun.engine.recorder import Recorder
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.sandbox.launchers import MOUNTING
from pactrun.sandbox.process import Watcher
from pactrun.sandbox.terminal_link import TerminalLink
from pactrun.settings.locks import try_lock
from pactrun.settings.sources import Settings
from pactrun.stage.base.base import Base
from pactrun.stage.tree import remove


class _Unjournaled(Recorder):
    def record(self, *records: Record) -> None:
        for record in records:
            self.job.apply(record, self.job.seq + 1, self.job.epoch, datetime.now(UTC))

    def tick(self, *, timed: bool = True) -> None:
        self.observer.tick()


class Shell(Executor):
    """It starts from the job's own base, while that is there."""

    def __init__(self, recorder: Recorder, own_stage: Path) -> None:
        super().__init__(recorder)
        based = self.job.plan.base
        if based and based.folder and not self.job.ended:
            self._base = Base.find(own_stage / based.folder, recorder.settings.project)

    def newest_revision(self) -> str | None:
        return self.job.plan.tip

    def attach(self, argv: Sequence[str]) -> int:
        """Run `argv`, or else a shell, with this process's terminal. Returns its exit code."""
        argv = argv or ["bash" if shutil.which("bash", path=self.workspace.policy.env["PATH"]) else "sh"]
        forward, observer = self.workspace.confinement.mechanism in MOUNTING, self.recorder.observer
        env = {name: value for name, value in self.recorder.settings.environ.items() if name == "TERM"}
        # The address of a unix socket holds about 100 bytes.
        with (
            tempfile.TemporaryDirectory(dir="/tmp") as folder,
            TerminalLink(f"{folder}/s", observer.notice) as link,
        ):
            command = link.command(argv, env, forward=forward)
            watcher = Watcher(output=_show, tick=link.follow_size)
            outcome = self.workspace.run(self.stage, self.equip(command, None, "shell", "command"), watcher)
        if said := outcome.notes.decode(errors="replace").strip():
            observer.notice(said)
        if outcome.exit_code is None:
            raise PactError(f"The command {outcome.stopped}.")
        return outcome.exit_code

    def edits(self) -> tuple[Change, ...]:
        return self.capture().changes


@contextmanager
def shell_on(store: Store, job: Job, settings: Settings, observer: Observer) -> Iterator[Shell]:
    with (
        _stand_in(store, job) as copy,
        closing(Shell(_Unjournaled(store, copy, settings, observer), store.folder(job.id))) as shell,
    ):
        if not shell.find_base():
            seen = copy.plan.base
            rebase_job(shell, answered=r.Answer("stale", "", True, ""))
            if copy.plan.base is seen or copy.work.repair:
                raise PactError(
                    f"The work of job {job.id} conflicts with your files as they are now, so there is no"
                    f" result to try. To see it: pact diff {job.id}"
                )
        with suppress(NeedsRebuild):
            _ = shell.stage
        rebuild(shell, "lost")
        yield shell


@contextmanager
def _stand_in(store: Store, job: Job) -> Iterator[Job]:
    """The job under another id, which gives it a folder and blobs of its own."""
    (locks := store.home / "locks").mkdir(exist_ok=True)
    number, lock = next((n, lock) for n in count(1) if (lock := try_lock(locks / f"shell-{n}")))
    copy = store.load(job.id)
    copy.id = f"shell-{number}"
    with lock:
        remove(str(store.folder(copy.id)))  # A kill may have left it.
        try:
            yield copy
        finally:
            remove(str(store.folder(copy.id)))
            store.journal.release(copy.stream, "the shell has ended")


def _show(data: bytes) -> None:
    with suppress(BrokenPipeError):
        while data:
            data = data[os.write(1, data) :]
