"""A command that has run, and whose changes wait for a person's answer. It must not run a second time."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pactrun.core.change import Effects
from pactrun.engine.executor import Executor
from pactrun.jobs.records import Ran


class HeldRun(msgspec.Struct, frozen=True):
    subject: str
    """That of the question about it."""
    danger: str
    ran: Ran
    effects: Effects
    objection: str | None

    def save(self, executor: Executor) -> None:
        _file(executor).write_bytes(msgspec.json.encode(self))

    @classmethod
    def find(cls, executor: Executor, subject: str) -> "HeldRun | None":
        """Like the stage, it is only on the machine that ran the command."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            held = msgspec.json.decode(_file(executor).read_bytes(), type=cls)
            return held if held.subject == subject else None
        return None

    def restore(self, executor: Executor) -> bool:
        """Put its changes back in the live layer. False if the files are no longer those that it changed."""
        executor.stage.write(self.effects.changes)
        if set(executor.capture().changes) == set(self.effects.changes):
            return True
        executor.stage.discard()
        return False


def _file(executor: Executor) -> Path:
    return executor.recorder.store.folder(executor.job.id) / "held-run.json"
