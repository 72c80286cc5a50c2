"""A job's state: a fold over its events, with no I/O."""

from collections import deque
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pactrun.contract.model import Criterion, Step
from pactrun.core import transaction as tx
from pactrun.core.change import Change, Effects, accumulate, in_order, plan_hash
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.step_progress import Attempt, StepProgress


class Due(NamedTuple):
    step: int | None
    check: Criterion


class Job:
    def __init__(self, job_id: str, created: r.Created, at: datetime, root: Path | None = None) -> None:
        self.id, self.created, self.contract = job_id, created, created.contract
        self.root = root or Path(created.root)
        self.created_at = self.updated_at = at
        self.seq, self.epoch = 1, 0

        # People and engines
        self.budget, self.yes = created.budget, created.yes
        self.yes_by = "--yes"
        self.notes: list[str] = []
        self.confinements: list[r.Confined] = []
        self.question: r.Question | None = None
        self.answers: dict[tuple[str, str], tuple[r.Answer, datetime]] = {}
        self.dangers: dict[str, str] = {}
        """Each HIGH action that was asked about, by the question's subject."""
        self.ended: r.Ended | None = None
        self.interruption = ""
        self.taken: r.Taken | None = None

        # The work
        self.began: float | None = None
        self.rests_on_since = 0.0
        self.steps = [StepProgress("skipped" if step.ticked else "pending") for step in self.contract.steps]
        self.cursor = self._next_step(0)
        self.last_finished: int | None = None
        self.setup_due = deque(self.contract.terms.setup or ())
        self.setup_owed = False
        self.actions: list[r.ActionFinished] = []
        self.connections: list[r.Connecting] = []
        self.pages: list[r.PageSeen] = []
        self.replies: list[r.Replied] = []
        self.subjobs: list[str] = []
        self.delegated: list[str] = []
        """The sub-jobs whose results are still to come."""

        # Its effects
        self.changes: dict[str, Change] = {}
        self.left: dict[str, None] = {}
        self.moved: set[str] = set()
        self.raced: set[str] = set()
        self.by_agent: set[str] = set()
        self.all_shown = True
        self.merged_unseen = False
        """A merge makes content that nobody has approved, so an earlier --yes does not land it."""
        self.spared: dict[str, None] = {}
        self.needs_mirror = False
        self.others_moved: dict[str, None] = {}
        self.saw_all_files = True
        self.kept: list[tuple[Record, tuple[Change, ...]]] = []
        """In order, what rebuilds the stage."""
        self.effects_count = 0
        self._plan_hash: str | None = None

        # Checks and the verdict
        commands = (each.command for each in self.contract.all_criteria if each.command)
        self.baseline_due = deque(dict.fromkeys(commands) if self.cursor is not None else ())
        self.baseline: dict[str, r.Ran] = {}
        self.checked: dict[str, r.Ran] = {}
        """The results that hold for the stage as it is now."""
        self.checked_since: datetime | None = None
        self.rechecking = False
        self.landed_meanwhile: set[str] = set()
        self.results: dict[Due, r.Ran] = {}
        self.judged: r.Judged | None = None
        self.verified: dict[str, r.Judged] = {}
        self.verifier_replies: list[r.Replied] = []

        # The commit
        self.transaction = tx.Transaction()
        self.round = 0
        """Counts the times that an approval to land stopped holding, even for an equal plan."""
        self._absorb(created.given)

    @property
    def stream(self) -> str:
        return f"job/{self.id}"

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
    def has_work(self) -> bool:
        """False for an undo or a land, whose plan is given."""
        return self.created.kind not in ("undo", "land")

    @property
    def only_answered(self) -> bool:
        """Whether this is a typed task that ended in words, with no change and nothing to check."""
        if self.created.kind == "contract" or self.changes or self.contract.all_criteria:
            return False
        return all(step.finished and step.finished.answer for step in self.steps)

    @property
    def plan(self) -> list[Change]:
        return in_order(self.changes.values())

    @property
    def plan_hash(self) -> str:
        self._plan_hash = self._plan_hash or plan_hash(self.changes.values(), self.created.branch)
        return self._plan_hash

    @property
    def plan_in_question(self) -> str:
        """The hash that an approval names: an action's or the contract's own, and otherwise the job's."""
        return (self.question.plan_hash if self.question else None) or self.plan_hash

    @property
    def current(self) -> tuple[int, Step, StepProgress]:
        assert self.cursor is not None
        return self.cursor, self.contract.steps[self.cursor], self.steps[self.cursor]

    def idle_agent_steps(self) -> list[int]:
        """Agent steps that said they were done and changed nothing."""
        steps = enumerate(zip(self.contract.steps, self.steps, strict=True))
        return [
            at
            for at, (step, got) in steps
            if step.kind == "agent" and got.state == "done" and not got.changes
        ]

    def predates_the_plan(self, due: Due) -> bool:
        """Whether a step's own check last ran before a later step changed files."""
        if due.step is None or self.contract.steps[due.step].ticked or due.check.command in self.checked:
            return False
        return any(later.changes for later in self.steps[due.step + 1 :])

    def checks_due(self) -> list[Due]:
        """The checks that must pass on the stage as it is now, before the job goes on."""
        steps = set() if self.last_finished is None else {self.last_finished}
        final: tuple[Criterion, ...] = ()
        if self.cursor is None:
            final = self.contract.criteria
            steps |= {index for index, step in enumerate(self.contract.steps) if step.ticked}
            if self.rechecking:
                # A step's check speaks of the files as that step left them, so these still apply.
                last_change = max((index for index, step in enumerate(self.steps) if step.changes), default=0)
                steps |= set(range(last_change, len(self.steps)))
        due = [Due(index, each) for index in sorted(steps) for each in self.contract.steps[index].criteria]
        return [each for each in (*due, *(Due(None, check) for check in final)) if each.check.command]

    def apply(self, record: Record, seq: int, epoch: int, at: datetime) -> None:
        self.seq, self.epoch, self.updated_at = seq, epoch, at
        if isinstance(record, r.Replied):
            self.replies.append(record)
        match record:
            case r.EngineStarted():
                self.interruption = ""
            case r.Taken():
                self.taken, self.interruption = record, ""
            case r.Interrupted():
                self.interruption = record.reason
            case r.Confined():
                self.confinements.append(record)
            case r.MirrorNeeded():
                self.needs_mirror = True
            case r.Adjusted():
                self.merged_unseen = self.merged_unseen and not record.yes
                self.question, self.yes = None, self.yes or record.yes
                self.budget = self.budget if record.budget is None else record.budget
                self.notes += [record.note] if record.note else []
            case r.Question():
                self.question = record
                if record.danger:
                    self.dangers[record.subject] = record.text
                self.answers.pop((record.kind, record.subject), None)
            case r.Answer():
                self.question, self.yes = None, self.yes or record.rest
                self.yes_by = f"{record.by}, for the whole task" if record.rest else self.yes_by
                self.answers[record.kind, record.subject] = record, at
            case r.Began():
                self.began = self.rests_on_since = at.timestamp()
            case r.Ended():
                self.ended, self.question = record, None
                if self.cursor is not None and self.steps[self.cursor].state == "running":
                    self.steps[self.cursor].state = "failed"
            case _ if isinstance(record, tx.Move):
                self.transaction = self.transaction.apply(record, at)
                if isinstance(record, tx.Revoked | tx.RolledBack):
                    self.round += 1
            case _:
                self._apply_work(record, at)
                self._apply_judgement(record, at)

    def _apply_work(self, record: Record, at: datetime) -> None:
        match record:
            case r.SetupFinished():
                self.setup_due.popleft()
                self._keep(record)
            case r.StepStarted():
                step = self.steps[record.step]
                step.state, step.attempts, step.attempt = "running", record.attempt, Attempt(at.timestamp())
                self.last_finished = None
            case r.Connecting():
                self.connections.append(record)
                if record.allowed and record.step is not None:
                    self.steps[record.step].reached_network = True
                    self.steps[record.step].unsettled = self.seq
            case r.Recalled():
                self.current[2].attempt.memories = record.facts
            case r.Delegated():
                self.subjobs += record.jobs
                self.delegated = list(record.jobs)
            case r.Surveyed():
                self.current[2].attempt.survey = record.text
            case r.Escalated():
                self.current[2].escalated = record
            case r.Replied(role="planner" | "escalation"):
                self.current[2].attempt.turns.append((record, []))
                self.current[2].attempt.seconds += record.seconds
            case r.Told():
                self.current[2].attempt.turns[-1][1].append(record)
                self.current[2].attempt.seconds += record.seconds
            case r.PageSeen():
                self.pages.append(record)
                self.current[2].attempt.seconds += record.seconds
            case r.HeldBack():
                self.current[2].unsettled = 0
            case r.AgentRan():
                self.current[2].runs.append(record)
            case r.ActionFinished():
                self._finish_action(record)
            case r.StepFinished():
                self._finish_step(record)
            case r.StepReopened():
                self._reopen(record)

    def _apply_judgement(self, record: Record, at: datetime) -> None:
        match record:
            case r.Started(kind="check"):
                self.checked_since = self.checked_since or at
            case r.CheckFinished(baseline=True):
                self.baseline[self.baseline_due.popleft()] = record.ran
            case r.CheckFinished():
                self.checked[record.command] = record.ran
                self.results |= {
                    due: record.ran for due in self.checks_due() if due.check.command == record.command
                }
            case r.Rechecking():
                self._outdate()
                self.rechecking = True
                self.landed_meanwhile.update(record.landed)
                self.others_moved |= dict.fromkeys(record.moved)
                if record.moved and self.last_finished is not None:
                    self.steps[self.last_finished].attempt.rechecked = True
            case r.Replied(role="verifier"):
                self.verifier_replies.append(record)
            case r.Judged():
                self.judged, self.verifier_replies = record, []
                self.verified |= {record.plan_hash: record} if record.verifier else {}
            case r.Merged():
                for path in record.paths:
                    self.changes.pop(path, None)
                self._keep(record)
                self.moved, self.raced, self.rests_on_since = set(), set(), at.timestamp()
                self.rechecking, self.merged_unseen, self.all_shown = True, True, False
                self.round += 1
                self.answers = {key: value for key, value in self.answers.items() if key[0] != "stale"}
            case r.OthersMoved():
                self.saw_all_files = record.complete
                self.others_moved |= dict.fromkeys(record.paths)

    def _finish_action(self, record: r.ActionFinished) -> None:
        step = self.current[2]
        del self.delegated[:1]
        self.actions.append(record)
        step.attempt.actions.append(record)
        if step.attempt.turns:
            step.attempt.turns[-1][1].append(record)
        step.attempt.seconds += record.ran.seconds if record.ran else 0
        step.unsettled = 0
        for net in (step.changes, step.attempt.changes):
            accumulate(net, record.effects.changes)
        self.by_agent.update(change.path for change in record.effects.changes)
        self.effects_count += 1
        self._absorb(record.effects, record.shown)

    def _finish_step(self, record: r.StepFinished) -> None:
        step = self.steps[record.step]
        step.state, step.finished, step.unsettled = "done" if record.ok else "failed", record, 0
        accumulate(step.changes, record.effects.changes)
        if record.reused:
            step.reached_network = self.created.reusable[record.step].reached_network
            self.by_agent.update(step.changes if self.contract.steps[record.step].kind == "agent" else ())
        self._keep(record, *step.attempt.changes.values())
        self.cursor, self.last_finished = self._next_step(record.step + 1), record.step
        if record.setup_again or self.setup_owed:
            self.setup_due, self.setup_owed = deque(self.contract.terms.setup or ()), False

    def _reopen(self, record: r.StepReopened) -> None:
        self.steps[record.step].state = "pending"
        self.steps[record.step].reopened.append(record)
        for step in self.steps[record.step + 1 :]:
            if step.state == "done":
                step.state, step.changes = "pending", {}
                step.unsettled = self.seq if step.reached_network else 0
        self._keep(record)
        self.cursor, self.last_finished = record.step, None
        self.setup_owed, self.setup_due = self.setup_owed or bool(self.setup_due), deque()

    def _keep(
        self, record: r.SetupFinished | r.StepFinished | r.StepReopened | r.Merged, *by_actions: Change
    ) -> None:
        self.kept.append((record, (*by_actions, *record.effects.changes)))
        self.effects_count += 1
        self._absorb(record.effects)
        self._outdate()

    def _absorb(self, effects: Effects, shown: bool = False) -> None:
        accumulate(self.changes, effects.changes)
        self.left |= dict.fromkeys(effects.left)
        self.spared |= dict.fromkeys(effects.spared)
        self.moved.update(effects.moved)
        self.raced.update(effects.raced)
        self.all_shown &= shown or not effects.changes
        self._plan_hash = None

    def _outdate(self) -> None:
        self.checked, self.checked_since, self.judged = {}, None, None

    def _next_step(self, start: int) -> int | None:
        return next((at for at in range(start, len(self.steps)) if self.steps[at].state == "pending"), None)
