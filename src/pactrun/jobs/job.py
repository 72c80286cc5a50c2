"""A job's state: a fold over its events, with no I/O.

The state is in frozen parts. Each folds the records that concern it, and a `Job` holds the latest of each.
"""

from datetime import datetime
from pathlib import Path

from pactrun.contract.model import Step
from pactrun.core import transaction as tx
from pactrun.core.change import Change, accumulate, in_order
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.due_checks import DueChecks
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

        self.released = None if created.waits_its_turn else r.Released()
        self.began = False
        self.concluded: r.Ended | None = None
        self.landed_at: list[datetime] = []
        """When each landing began. After a crash, other jobs can land before its end is journaled."""
        self._commit_began = at
        self.pushed = False
        self.pull_request: str | None = None
        self.ended: r.Ended | None = None
        self.has_engine = False
        """Whether an engine has started and has not said that it stopped."""
        self.interruption = ""
        self.taken: r.Taken | None = None
        self.confinements: list[r.Confined] = []
        self.needs_mirror = False

        self.work = Work.of(created)
        self.plan = Plan.given(created)
        commands = (each.command for each in self.contract.all_criteria if each.command)
        baseline_due = tuple(dict.fromkeys(commands)) if self.work.cursor is not None else ()
        self.proof = Proof(baseline_due, queue_seen=created.queue_from)
        self.questions = Questions(
            created.budget, created.yes, notes=created.notes, all_shown=not self.plan.changes
        )
        self.transaction = tx.Transaction()

    def apply(self, record: Record, seq: int, epoch: int, at: datetime) -> None:
        self.seq, self.epoch, self.updated_at = seq, epoch, at
        if isinstance(record, tx.Move):
            self.transaction = self.transaction.apply(record, at)
        self.work = self.work.apply(record, seq, self.created)
        self.plan = self.plan.apply(record, self.created)
        self.proof = self.proof.apply(record, self.checks_due, self.plan)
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
            case r.Released():
                self.released = record
            case tx.CommitBegan():
                self._commit_began = at
            case r.Landed():
                self.landed_at.append(self._commit_began)
                if self.work.cursor is not None:
                    self.transaction = tx.Transaction()  # Each landing is one of its own.
            case r.Concluded():
                self.concluded = record.ending
            case r.Pushed():
                self.pushed = True
            case r.Opened():
                self.pull_request = record.url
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
        return "waiting" if self.question else "running" if self.released else "queued"

    @property
    def can_move(self) -> bool:
        """Whether an engine has something to do."""
        return self.state == "running" and not self.concluded

    @property
    def reason(self) -> str:
        """Why the job is not running."""
        if self.ended:
            return self.ended.reason + self._what_landed()
        if self.question or self.interruption:
            return self.question.text if self.question else self.interruption
        if (paused := self.work.paused) and paused.lease:
            return f"It waits for {paused.reason} to end, and then goes on."
        if paused:
            return f"It waits for a usage limit to reset, until {paused.until.astimezone():%d %b %H:%M:%S}."
        return "" if self.released else "It waits for its turn in the batch."

    @property
    def yes_covers_landing(self) -> bool:
        return self.questions.yes and not (self.created.review or self.questions.merged_unseen)

    @property
    def waits_for_a_lease(self) -> bool:
        return bool(self.work.paused and self.work.paused.lease)

    def _what_landed(self) -> str:
        if self.state == "landed" or not self.landed_changes:
            return ""
        first, last = min(self.work.landed) + 1, max(self.work.landed) + 1
        steps = f"Step {first} has" if first == last else f"Steps {first} to {last} have"
        return f" {steps} landed{f' on branch {self.plan.branch}' if self.plan.branch else ''}."

    @property
    def landing_begun(self) -> bool:
        return not self.ended and self.transaction.state in (tx.State.COMMITTING, tx.State.COMMITTED)

    @property
    def lands_in_the_tree(self) -> bool:
        return not (self.plan.branch or self.created.parent)

    @property
    def lands_by_step(self) -> bool:
        return self.contract.terms.land == "steps" and not self.created.parent

    @property
    def step_to_land(self) -> int | None:
        """The step that has just finished, if it is to land before the next begins."""
        at = self.work.last_finished
        if not self.lands_by_step or self.work.cursor is None or at is None or self.contract.steps[at].land:
            return None
        return at

    @property
    def is_before_a_landing(self) -> bool:
        return self.work.cursor is None or self.step_to_land is not None

    @property
    def follows_its_branch(self) -> bool:
        """Whether its branch may exist already. Otherwise the job is to make it."""
        return self.created.onto or self.plan.tip != self.plan.revision or any(self.work.landed.values())

    @property
    def landings(self) -> list[tuple[Change, ...]]:
        """What each landing of its contract has changed, those of the jobs that it goes on from included."""
        return [*self.created.landings, *(each.changes for each in self.plan.landings)]

    @property
    def landed_changes(self) -> list[Change]:
        if self.state == "landed":
            return self.plan.whole
        net: dict[str, Change] = {}
        accumulate(net, (change for each in self.plan.landings for change in each.changes))
        return in_order(net.values())

    @property
    def unlanded_changes(self) -> list[Change]:
        return [] if self.state == "landed" else self.plan.pending

    @property
    def waits_for_its_branch(self) -> bool:
        """Its name is taken, or it is checked out. No answer mends that."""
        is_stale = self.question is not None and self.question.kind == "stale" and not self.question.conflict
        return is_stale and bool(self.plan.branch) and self.transaction.state is tx.State.STALE

    @property
    def was_denied(self) -> bool:
        return self.transaction.state is tx.State.DENIED

    @property
    def denial(self) -> str:
        """The reason that a person gave for saying no to the job."""
        answers = (answer for answer, _ in self.questions.answers.values())
        return next(
            (each.text.strip() for each in answers if not each.approved and each.kind != "action"), ""
        )

    def changes_of_step(self, step: int) -> list[Change]:
        """With those of an attempt that has not finished."""
        net = dict(self.plan.of_step(step))
        accumulate(net, self.plan.unfinished.values() if step == self.work.cursor else ())
        return in_order(net.values())

    def agent_steps_to_come(self) -> list[int]:
        """The running one included."""
        steps = enumerate(zip(self.contract.steps, self.work.steps, strict=True))
        return [
            at for at, (step, got) in steps if step.kind == "agent" and got.state in ("pending", "running")
        ]

    @property
    def only_answered(self) -> bool:
        """Whether this is a typed task that ended in words, with no change and nothing to check."""
        if self.created.kind == "contract" or self.plan.whole or self.contract.all_criteria:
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
        return not self.is_before_a_landing and self.current[1].kind == "agent" and not self.checks_due()

    def idle_agent_steps(self) -> list[int]:
        """Agent steps that said they were done and changed nothing."""
        steps = enumerate(zip(self.contract.steps, self.work.steps, strict=True))
        return [
            at
            for at, (step, got) in steps
            if step.kind == "agent" and got.finished and got.state == "done" and not self.plan.of_step(at)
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
        return self._due().checks(rebased=self.proof.rechecking)

    def checks_on_landing(self) -> list[Due]:
        """Those that a rebase of the finished work would run again."""
        return self._due().checks(rebased=True)

    def _due(self) -> DueChecks:
        return DueChecks(self.created, self.work, self.plan, self.proof, self.is_before_a_landing)
