"""A job's events as phases in time. The job's page draws them, and its trace is made of them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from pactrun.core import transaction as tx
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.agent_updates import AgentUpdate
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.reports.wording import TREES

PhaseKind = Literal["setup", "baseline", "rebuild", "step", "check", "verdict", "waiting", "landing"]


@dataclass(frozen=True)
class Happening:
    """One finished thing within a phase."""

    seq: int
    kind: Literal["command", "check", "action", "reply", "wait", "note"]
    name: str
    """Pact's own word for it. `detail` is from a contract or a model."""
    detail: str
    start: datetime
    end: datetime
    ok: bool | None = None
    ran: r.Ran | None = None
    reply: r.Replied | None = None


@dataclass
class Phase:
    seq: int
    kind: PhaseKind
    start: datetime
    end: datetime | None = None
    ok: bool | None = None
    step: int | None = None
    attempt: int = 0
    detail: str = ""
    """The kind of question that it waits on, or the verdict."""
    entries: list[Happening] = field(default_factory=list)
    subjobs: list[str] = field(default_factory=list)
    resumed: bool = False
    """It goes on with a step that an interruption cut off."""


class Timeline:
    def __init__(self, store: Store, job_id: str) -> None:
        self.phases: list[Phase] = []
        self.running: r.Started | None = None
        """The check, setup command or action that has started and not finished."""
        self.asked: datetime | None = None
        """Since when the open step has waited for a person."""
        self._interrupted: datetime | None = None
        """When the last engine stopped, if the journal says that it did."""
        self._tool_starts: dict[str | None, datetime] = {}
        self._working = False
        """Whether the engine was in the middle of something, as far as the journal says."""
        for job, event, record in store.replay(job_id):
            self.job: Job = job
            if event.seq == 1:
                self._previous = job.created_at
            self._apply_phases(record)
            self._apply_entries(record)
            if not self._is_aside(record):
                self._previous = job.updated_at
                self.running = record if isinstance(record, r.Started) else None

    def phase_at(self, time: datetime) -> Phase | None:
        return next((phase for phase in reversed(self.phases) if phase.start <= time), None)

    @property
    def _open(self) -> Phase | None:
        return self.phases[-1] if self.phases and self.phases[-1].end is None else None

    def _is_in(self, kind: PhaseKind) -> bool:
        return self._open is not None and self._open.kind == kind

    def _is_aside(self, record: Record) -> bool:
        """Whether it comes in the middle of a process or an action, and so does not start what follows."""
        if isinstance(record, r.Adjusted):
            return self._working
        return isinstance(
            record, r.Connecting | r.PageSeen | r.CutOff | r.Interrupted | r.Noted | AgentUpdate
        )

    def _apply_phases(self, record: Record) -> None:
        now, in_step = self.job.updated_at, self._is_in("step")
        if isinstance(record, r.Question | r.MirrorNeeded):
            self._working = False
        match record:
            case r.EngineStarted():
                if self._working and (cut := self._open) and cut.kind != "waiting":
                    self._resume(cut)
                self._working, self._interrupted = True, None
            case r.Interrupted():
                self._interrupted = self._interrupted or (self._previous if record.late else now)
            case r.StepStarted():
                self._close(self._previous)
                phase = self._enter("step", now)
                phase.step, phase.attempt = record.step, record.attempt
            case r.StepReopened(cause="crash"):
                self._close(now, False)
            case r.StepFinished():
                self._enter("step", now).step = record.step
            case r.Started(kind="setup" | "baseline" | "check" | "rebuild" as kind) if not in_step:
                self._enter(kind, now)
            case r.Started(kind="verifier") | r.Replied(role="verifier"):
                self._enter("verdict", self._previous)
            case r.Judged():
                self._enter("verdict", self._previous).detail = record.verdict
                self._close(now, {"CONFIRMED": True, "CONTRADICTED": False}.get(record.verdict))
            case r.Question() if not in_step:
                self._enter("waiting", now).detail = record.kind
            case r.Answer() | r.Adjusted() if self._is_in("waiting"):
                self._close(now, record.approved if isinstance(record, r.Answer) else None)
            case tx.CommitBegan():
                self._enter("landing", now)
            case tx.ReadBack() | tx.RolledBack():
                self._close(now, isinstance(record, tx.ReadBack) and not record.mismatches)
            case r.Ended():
                self._close(self._interrupted or now, False if in_step else None)

    def _apply_entries(self, record: Record) -> None:
        job, now = self.job, self.job.updated_at
        match record:
            case r.SetupFinished(ran=ran):
                self._add("command", "setup", record.command, ran.exit_code == 0, ran)
            case r.CheckFinished(ran=ran):
                wanted = {each.exits for each in job.contract.all_criteria if each.command == record.command}
                met = None if record.baseline or record.tree or record.report else ran.exit_code in wanted
                where = f" ({TREES[record.tree]})" if record.tree else " (on the base)" * record.baseline
                self._add("check", "check", record.command + where, met, ran)
            case r.ChecksJudged(tests=tests) if tests:
                self._add("note", "tests", str(tests), not record.unmet)
            case r.ActionFinished():
                self._add("action", record.action, record.target, record.ok, record.ran)
            case r.Replied():
                began = now - timedelta(seconds=record.seconds)
                self._append(Happening(job.seq, "reply", record.role, record.model, began, now, reply=record))
            case AgentUpdate(state="started"):
                self._tool_starts[record.call] = now
            case AgentUpdate(kind="tool"):
                what = f"{record.text} ({record.state}: {record.detail})" if record.detail else record.text
                began, ok = self._tool_starts.pop(record.call, now), record.state == "completed"
                self._append(Happening(job.seq, "action", "tool", what, began, now, ok))
            case AgentUpdate():
                lead = {"message": "The agent said", "plan": "Its plan"}.get(record.kind, "Pact")
                self._add("note", lead, "\n" * (record.kind == "plan") + record.text)
            case r.Delegated() if self._open:
                self._open.subjobs += record.jobs
            case r.Noted():
                self._add("note", f"{record.by} said", record.text)
            case r.Paused(lease=True):
                self._add("note", "Lease", job.reason or "The wait is over.")
            case r.Paused():
                self._add("note", "Usage limit", job.reason)
            case r.StepReopened():
                self._add("note", f"Step {record.step + 1} goes back", record.reason)
            case r.Landed(commit=commit) if commit:
                self._add("note", "Commit", commit)
            case r.Escalated():
                self._add("note", "Escalated", f"{record.model}: {record.reason}")
            case r.Interrupted():
                self._note_interruption(record.reason, self._previous if record.late else now)
            case r.CutOff(ran=ran):
                self._cut_off(ran)
            case r.Question():
                self.asked = now if self._is_in("step") else None
                if record.kind == "question":
                    self._add("note", "The agent asked", record.text)
            case r.Answer() | r.Adjusted():
                if self.asked:
                    self._append(Happening(job.seq, "wait", "waited", f"for {record.by}", self.asked, now))
                if said := record.text if isinstance(record, r.Answer) else record.note:
                    self._add("note", f"{record.by} said", said)
                self.asked = None
            case r.StepFinished():
                if record.ran and not record.reused:
                    command = job.contract.steps[record.step].command or ""
                    self._add("command", "run", command, record.ok, record.ran)
                self._close(now, record.ok)

    def _cut_off(self, ran: r.Ran) -> None:
        """Its output is journaled later, by whoever resumes or cancels the job. It goes where it began."""
        job, start = self.job, self._previous
        command = job.current[1].command if self._is_in("step") and job.work.cursor is not None else None
        label = self.running.label if self.running else command or ""
        self._append(
            Happening(job.seq, "command", "run", label, start, self._interrupted or start, None, ran)
        )
        if self.phases:
            self.phases[-1].entries.sort(key=lambda each: each.kind == "note" and each.start > start)

    def _note_interruption(self, why: str, at: datetime) -> None:
        self._append(Happening(self.job.seq, "note", "Interrupted", why, at, at))

    def _resume(self, cut: Phase) -> None:
        """The time without an engine belongs to no phase."""
        if not self._interrupted:
            self._note_interruption("Its process was killed, or the machine was restarted.", self._previous)
        self._close(self._interrupted or self._previous)
        cut.ok = None
        if cut.kind == "step":
            now = self.job.updated_at
            self.phases.append(
                Phase(self.job.seq, "step", now, step=cut.step, attempt=cut.attempt, resumed=True)
            )

    def _enter(self, kind: PhaseKind, start: datetime) -> Phase:
        """The open phase if it is of this kind, or else a new one."""
        if not self._is_in(kind):
            self._close(self._previous)
            self.phases.append(Phase(self.job.seq, kind, start))
        return self.phases[-1]

    def _close(self, end: datetime, ok: bool | None = None) -> None:
        if phase := self._open:
            results = [happening.ok for happening in phase.entries if happening.ok is not None]
            phase.end = max(end, phase.start)
            phase.ok = all(results) if results and phase.kind in ("setup", "check") else ok

    def _add(
        self,
        kind: Literal["command", "check", "action", "note"],
        name: str,
        detail: str,
        ok: bool | None = None,
        ran: r.Ran | None = None,
    ) -> None:
        now = self.job.updated_at
        start = now if kind == "note" else self._previous
        self._append(Happening(self.job.seq, kind, name, detail, start, now, ok, ran))

    def _append(self, happening: Happening) -> None:
        if self.phases:
            self.phases[-1].entries.append(happening)
