"""How far a job's setup and steps have come, and what they did on the way."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Contract
from pactrun.core.record import Record
from pactrun.jobs import records as r

StepState = Literal["pending", "running", "done", "skipped", "failed"]
Turn = tuple[r.Replied, tuple[r.Told | r.ActionFinished, ...]]
"""A reply of the planner's, and what came of it."""


class Attempt(Struct, frozen=True):
    """One try of a step. An agent starts each with a fresh context."""

    seconds: float = 0
    survey: r.Text | None = None
    memories: tuple[str, ...] = ()
    turns: tuple[Turn, ...] = ()
    actions: tuple[r.ActionFinished, ...] = ()

    def apply(self, record: Record) -> "Attempt":
        match record:
            case r.Recalled():
                return replace(self, memories=record.facts)
            case r.Surveyed():
                return replace(self, survey=record.text)
            case r.Replied(role="planner" | "escalation"):
                return replace(self, turns=(*self.turns, (record, ())), seconds=self.seconds + record.seconds)
            case r.Told():
                return self._answered(record, record.seconds)
            case r.PageSeen():
                return replace(self, seconds=self.seconds + record.seconds)
            case r.ActionFinished():
                answered = self._answered(record, record.ran.seconds if record.ran else 0)
                return replace(answered, actions=(*self.actions, record))
        return self

    def _answered(self, result: r.Told | r.ActionFinished, seconds: float) -> "Attempt":
        last = ((reply, (*results, result)) for reply, results in self.turns[-1:])
        return replace(self, turns=(*self.turns[:-1], *last), seconds=self.seconds + seconds)


class StepProgress(Struct, frozen=True):
    state: StepState
    attempts: int = 0
    attempt: Attempt = Attempt()
    finished: r.StepFinished | None = None
    reopened: tuple[r.StepReopened, ...] = ()
    escalated: r.Escalated | None = None
    runs: tuple[r.AgentRan, ...] = ()
    reached_network: bool = False
    unsettled: int = 0
    """The seq of a connection whose process has not been seen to finish. The step is then in doubt."""


class Work(Struct, frozen=True):
    steps: tuple[StepProgress, ...]
    cursor: int | None
    """The step that is running, or is next. None once all have run."""
    setup_due: tuple[str, ...]
    setup_owed: bool = False
    """Setup failed after an agent's step, and runs again after the repair."""
    last_finished: int | None = None
    actions: tuple[r.ActionFinished, ...] = ()
    connections: tuple[r.Connecting, ...] = ()
    pages: tuple[r.PageSeen, ...] = ()
    replies: tuple[r.Replied, ...] = ()
    subjobs: tuple[str, ...] = ()
    delegated: tuple[str, ...] = ()
    """The sub-jobs whose results are still to come."""

    @classmethod
    def of(cls, contract: Contract) -> "Work":
        steps = tuple(StepProgress("skipped" if step.ticked else "pending") for step in contract.steps)
        return cls(steps, _next_pending(steps, 0), _setup(contract))

    def apply(self, record: Record, seq: int, created: r.Created) -> "Work":
        work = self
        if self.cursor is not None:
            attempt = self.steps[self.cursor].attempt
            if (later := attempt.apply(record)) is not attempt:
                work = self._step(self.cursor, attempt=later)
        return work._moved(record, seq, created)

    def _moved(self, record: Record, seq: int, created: r.Created) -> "Work":
        at = self.cursor
        match record:
            case r.SetupFinished():
                return replace(self, setup_due=self.setup_due[1:])
            case r.Based(setup_again=True):
                return replace(self, setup_due=_setup(created.contract))
            case r.StepStarted():
                started = self._step(record.step, state="running", attempts=record.attempt, attempt=Attempt())
                return replace(started, last_finished=None)
            case r.Connecting():
                work = replace(self, connections=(*self.connections, record))
                if record.allowed and record.step is not None:
                    return work._step(record.step, reached_network=True, unsettled=seq)
                return work
            case r.Delegated():
                return replace(self, subjobs=self.subjobs + record.jobs, delegated=record.jobs)
            case r.Replied():
                return replace(self, replies=(*self.replies, record))
            case r.PageSeen():
                return replace(self, pages=(*self.pages, record))
            case r.Escalated() if at is not None:
                return self._step(at, escalated=record)
            case r.HeldBack() if at is not None:
                return self._step(at, unsettled=0)
            case r.AgentRan() if at is not None:
                return self._step(at, runs=(*self.steps[at].runs, record))
            case r.ActionFinished() if at is not None:
                settled = self._step(at, unsettled=0)
                return replace(settled, actions=(*self.actions, record), delegated=self.delegated[1:])
            case r.StepFinished():
                return self._finished(record, created)
            case r.StepReopened():
                return self._reopened(record, seq)
            case r.Ended() if at is not None and self.steps[at].state == "running":
                return self._step(at, state="failed")
        return self

    def _finished(self, record: r.StepFinished, created: r.Created) -> "Work":
        work = self._step(record.step, state="done" if record.ok else "failed", finished=record, unsettled=0)
        if record.reused:
            work = work._step(record.step, reached_network=created.reusable[record.step].reached_network)
        if record.setup_again or self.setup_owed:
            work = replace(work, setup_due=_setup(created.contract) or record.install, setup_owed=False)
        return replace(work, cursor=_next_pending(work.steps, record.step + 1), last_finished=record.step)

    def _reopened(self, record: r.StepReopened, seq: int) -> "Work":
        own = self.steps[record.step]
        later = (
            replace(step, state="pending", unsettled=seq if step.reached_network else 0)
            if step.state == "done"
            else step
            for step in self.steps[record.step + 1 :]
        )
        again = replace(own, state="pending", reopened=(*own.reopened, record))
        return replace(
            self,
            steps=(*self.steps[: record.step], again, *later),
            cursor=record.step,
            last_finished=None,
            setup_owed=self.setup_owed or bool(self.setup_due),
            setup_due=(),
        )

    def _step(self, at: int, **changes: Any) -> "Work":
        return replace(
            self, steps=(*self.steps[:at], replace(self.steps[at], **changes), *self.steps[at + 1 :])
        )


def _setup(contract: Contract) -> tuple[str, ...]:
    return tuple(contract.terms.setup or ())


def _next_pending(steps: tuple[StepProgress, ...], start: int) -> int | None:
    return next((at for at in range(start, len(steps)) if steps[at].state == "pending"), None)
