"""A job's state: a fold over its events, with no I/O.

The state is in frozen parts. Each folds the records that concern it, and a `Job` holds the latest of each.
"""

from datetime import datetime
from pathlib import Path

from pactrun.contract.model import Criterion, Step
from pactrun.core import transaction as tx
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.plan import Plan
from pactrun.jobs.proof import Due, Proof
from pactrun.jobs.questions import Questions
from pactrun.jobs.work import StepProgress, Work


class Job:
    def __init__(self, job_id: str, created: r.Created, at: datetime, root: Path | None = None) -> None:
        self.id, self.created, self.contract = job_id, created, created.contract
        self.root = root or Path(created.root)
        self.created_at = self.updated_at = at
        self.seq, self.epoch = 1, 0

        self.began = False
        self.ended: r.Ended | None = None
        self.has_engine = False
        """Whether an engine has started and has not said that it stopped."""
        self.interruption = ""
        self.taken: r.Taken | None = None
        self.confinements: list[r.Confined] = []
        self.needs_mirror = False

        self.work = Work.of(self.contract)
        self.plan = Plan.given(created)
        commands = (each.command for each in self.contract.all_criteria if each.command)
        self.proof = Proof(tuple(dict.fromkeys(commands)) if self.work.cursor is not None else ())
        self.questions = Questions(created.budget, created.yes, all_shown=not self.plan.changes)
        self.transaction = tx.Transaction()

    def apply(self, record: Record, seq: int, epoch: int, at: datetime) -> None:
        self.seq, self.epoch, self.updated_at = seq, epoch, at
        if isinstance(record, tx.Move):
            self.transaction = self.transaction.apply(record, at)
        self.work = self.work.apply(record, seq, self.created)
        self.plan = self.plan.apply(record, self.created)
        self.proof = self.proof.apply(record, self.checks_due)
        self.questions = self.questions.apply(record, at)
        match record:
            case r.EngineStarted():
                self.has_engine, self.interruption = True, ""
            case r.Question():
                self.has_engine = False
            case r.Taken():
                self.taken, self.interruption = record, ""
            case r.Interrupted():
                self.has_engine, self.interruption = False, record.reason
            case r.Confined():
                self.confinements.append(record)
            case r.MirrorNeeded():
                self.needs_mirror = True
            case r.Began():
                self.began = True
            case r.Ended():
                self.ended = record

    @property
    def stream(self) -> str:
        return f"job/{self.id}"

    @property
    def question(self) -> r.Question | None:
        return self.questions.open

    @property
    def state(self) -> str:
        if self.ended:
            return self.ended.state
        return "waiting" if self.question else "running"

    @property
    def reason(self) -> str:
        """Why the job is not running."""
        if self.ended:
            return self.ended.reason
        return self.question.text if self.question else self.interruption

    @property
    def landing_begun(self) -> bool:
        return not self.ended and self.transaction.state in (tx.State.COMMITTING, tx.State.COMMITTED)

    @property
    def only_answered(self) -> bool:
        """Whether this is a typed task that ended in words, with no change and nothing to check."""
        if self.created.kind == "contract" or self.plan.changes or self.contract.all_criteria:
            return False
        return all(step.finished and step.finished.answer for step in self.work.steps)

    @property
    def plan_in_question(self) -> str:
        """The hash that an approval names: an action's or the contract's own, and otherwise the job's."""
        return (self.question.plan_hash if self.question else None) or self.plan.hash

    @property
    def current(self) -> tuple[int, Step, StepProgress]:
        """The step at the cursor. Its progress is as of now, and does not follow later records."""
        at = self.work.cursor
        assert at is not None
        return at, self.contract.steps[at], self.work.steps[at]

    @property
    def has_work(self) -> bool:
        """Steps or criteria, which need a base and a verdict. An undo or a land has neither."""
        return bool(self.contract.steps or self.contract.criteria)

    @property
    def agent_is_next(self) -> bool:
        return self.work.cursor is not None and self.current[1].kind == "agent" and not self.checks_due()

    def idle_agent_steps(self) -> list[int]:
        """Agent steps that said they were done and changed nothing."""
        steps = enumerate(zip(self.contract.steps, self.work.steps, strict=True))
        return [
            at
            for at, (step, got) in steps
            if step.kind == "agent" and got.state == "done" and not self.plan.of_step(at)
        ]

    def predates_the_plan(self, due: Due) -> bool:
        """Whether a step's own check last ran before a later step changed files."""
        if (
            due.step is None
            or self.contract.steps[due.step].ticked
            or (due.check.command in self.proof.checked and due in self.checks_due())
        ):
            return False
        later = map(self.plan.of_step, range(due.step + 1, len(self.work.steps)))
        return bool(self.plan.unfinished) or any(later)

    def checks_due(self) -> list[Due]:
        """The checks that must pass on the stage as it is now, before the job goes on."""
        return self._checks(rebased=self.proof.rechecking)

    def checks_on_landing(self) -> list[Due]:
        """Those that a rebase of the finished work would run again."""
        return self._checks(rebased=True)

    def _checks(self, *, rebased: bool) -> list[Due]:
        work = self.work
        steps = set() if work.last_finished is None else {work.last_finished}
        final: tuple[Criterion, ...] = ()
        if work.cursor is None:
            final = self.contract.criteria
            steps |= {index for index, step in enumerate(self.contract.steps) if step.ticked}
            if rebased:
                # A step's check speaks of the files as that step left them, so these still apply.
                last_change = max(filter(self.plan.of_step, range(len(work.steps))), default=0)
                steps |= set(range(last_change, len(work.steps)))
        lasting = work.cursor is None and self.created.v > 1
        due = [
            Due(index, each)
            for index in (range(len(work.steps)) if lasting else sorted(steps))
            for each in self.contract.steps[index].criteria
            if index in steps or each.lasts
        ]
        return [each for each in (*due, *(Due(None, check) for check in final)) if each.check.command]
