"""A job's events as they happen: plain lines anywhere, and on a terminal a live line below them."""

import codecs
import json
import re
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from pactrun.api import Observer, Pact
from pactrun.cli.screen import Screen, Span, print_json
from pactrun.core import transaction as tx
from pactrun.core.change import significant
from pactrun.core.record import Record
from pactrun.core.text import count, dollars, duration, one_line
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.journal import Event
from pactrun.models.governor import Governor

if TYPE_CHECKING:
    from pactrun.cli.terminal.spinner import Spinner

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LONGEST_LINE = 2_000
_OK, _BAD, _NOTE = Span("✓ ", "good"), Span("✗ ", "bad"), Span("· ", "dim")


class Progress(Observer):
    def __init__(
        self, pact: Pact, as_json: bool, screen: Screen | None = None, *, brief: bool = False
    ) -> None:
        """`brief` is for a task at the prompt, whose masthead has already said what a job may do."""
        self._pact, self.as_json, self._brief = pact, as_json, brief
        self.screen = screen or Screen(err=as_json)
        self._subjobs: list[str] = []
        self.job: str | None = None
        self._spinner: Spinner | None = None
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._partial = ""
        self._cost = ""

    def __enter__(self) -> Self:
        if self.screen.is_terminal:
            from pactrun.cli.terminal.spinner import Spinner

            self._spinner = Spinner(err=self.screen.err)
        return self

    def __exit__(self, *_: object) -> None:
        if self._spinner:
            self._spinner.stop()
        self._spinner = None
        self._end_output()

    def output(self, data: bytes) -> None:
        *lines, self._partial = (self._partial + self._decoder.decode(data)).split("\n")
        if len(self._partial) > _LONGEST_LINE:
            lines, self._partial = [*lines, self._partial], ""
        for line in lines:
            # A progress bar redraws its line, and only the last drawing matters.
            shown = _COLOUR_CODE.sub("", line.rstrip("\r").rpartition("\r")[2][:_LONGEST_LINE])
            self.screen.say(Span(f"    │ {shown}", "dim"))

    def notice(self, text: str) -> None:
        self.screen.warn([text])

    def event(self, job: Job, event: Event, record: Record) -> None:
        self.job = job.created.parent or job.id
        self._end_output()
        if self.as_json:
            print_json(
                {
                    "type": event.type,
                    "job": job.id,
                    "seq": event.seq,
                    "at": event.at,
                    **json.loads(event.data),
                }
            )
        if job.created.parent:
            return self._describe_sub_job(job, record)
        self._subjobs = job.subjobs
        self._describe(job, record)
        if self._spinner:
            self._spinner.show(_activity(job, record), self._cost)

    def _end_output(self) -> None:
        if self._partial:
            self.output(b"\n")

    def _describe(self, job: Job, record: Record) -> None:
        say, item = self.screen.say, self._item
        match record:
            case r.Created() | r.StepStarted(attempt=1) if self._brief:
                pass
            case r.Created():
                say(Span(one_line(job.contract.title), "strong"), Span(f"  job {job.id}", "dim"))
            case r.Taken():
                say(Span(f"On worker {one_line(record.worker)}", "dim"))
            case r.Confined() if job.began is None:
                self._permissions(job, record)
            case r.Confined():
                self.screen.warn(
                    [f"The sandbox is now {record.mechanism}, {record.stage} stage.", *record.gaps]
                )
            case r.Began() if skipped := [
                str(at) for at, step in enumerate(job.contract.steps, 1) if step.ticked
            ]:
                say(Span(f"Skipping what is ticked already: step {', '.join(skipped)}", "dim"))
            case r.StepStarted():
                title, again = one_line(job.contract.steps[record.step].title), record.attempt > 1
                number = Span(f"Step {record.step + 1}/{len(job.steps)}  ", "accent")
                say(
                    number,
                    Span(title, "strong"),
                    Span(f"  attempt {record.attempt}" if again else "", "warn"),
                )
            case r.Started(kind="setup" | "check" | "rebuild"):
                say(Span(f"{record.kind.title()}  ", "accent"), one_line(record.label, 200))
            case r.Started(kind="action" | "agent" | "verifier"):
                item(Span("$ ", "dim"), one_line(record.label, 300))
            case r.SetupFinished():
                item(_OK if record.ran.exit_code == 0 else _BAD, _ending(record.ran))
            case r.CheckFinished(baseline=False):
                wanted = {due.check.exits for due in job.checks_due() if due.check.command == record.command}
                item(_OK if wanted == {record.ran.exit_code} else _BAD, _ending(record.ran))
            case r.StepFinished():
                self._step_finished(job, record)
            case r.Replied():
                spend = Governor(self._pact.store.journal, self._pact.settings).spend(job.id)
                self._cost = f"{dollars(spend.cost_usd)} of {dollars(job.budget)}"
                tokens = count((record.input_tokens or 0) + (record.output_tokens or 0), "token")
                item(
                    _NOTE,
                    Span(f"{record.model} replied: {tokens}, cost so far {dollars(spend.cost_usd)}", "dim"),
                )
            case r.Recalled():
                item(
                    _NOTE,
                    Span(
                        f"{len(record.facts)} {'memory' if len(record.facts) == 1 else 'memories'} used",
                        "dim",
                    ),
                )
            case r.Delegated():
                for sub in map(self._pact.load, record.jobs):
                    self._sub_job_line(sub, Span("→ ", "accent"), one_line(sub.contract.title))
            case r.Told() if record.about:
                item(_NOTE, f"read {record.about}")
            case r.ActionFinished():
                self._action_finished(record)
            case r.Connecting(allowed=False):
                self.notice(f"{record.host}:{record.port} was refused: it is not listed in network:.")
            case r.Escalated():
                self.notice(f"Escalating to {record.model}. {record.reason}.")
            case r.StepReopened():
                self.notice(f"{record.reason}. Step {record.step + 1} goes back to the agent.")
            case r.Rechecking():
                self.notice(f"{record.reason}, so the checks run again.")
            case r.Merged():
                self.notice("Merged with your changes.")
            case tx.RolledBack():
                self.notice(f"The landing was put back: {record.reason}")

    def _describe_sub_job(self, sub: Job, record: Record) -> None:
        match record:
            case r.ActionFinished():
                self._sub_job_line(
                    sub, _OK if record.ok else _BAD, f"{record.action} {one_line(record.target, 200)}"
                )
            case r.Judged():
                self._sub_job_line(sub, _NOTE, record.verdict)
            case r.Escalated():
                self._sub_job_line(sub, _NOTE, f"escalating to {record.model}. {record.reason}.")

    def _sub_job_line(self, sub: Job, mark: Span, text: str) -> None:
        self.screen.hang([Span(f"  [{self._subjobs.index(sub.id) + 1}] ", "dim"), mark], text)

    def _item(self, mark: Span, text: str | Span) -> None:
        self.screen.hang(["  ", mark], text)

    def _step_finished(self, job: Job, record: r.StepFinished) -> None:
        changed = len(significant(job.steps[record.step].changes.values()))
        how = (
            f"reused from job {job.created.origin}"
            if record.reused
            else _ending(record.ran)
            if record.ran
            else "finished"
        )
        idle = not changed and job.contract.steps[record.step].kind == "agent" and not record.answer
        files = (
            Span(", and changed nothing", "warn")
            if idle
            else Span(f", {count(changed, 'change')}" if changed else "")
        )
        self.screen.hang(["  ", _OK if record.ok else _BAD], [how, files])

    def _action_finished(self, record: r.ActionFinished) -> None:
        what = _ending(record.ran) if record.ran else f"{record.action} {one_line(record.target, 200)}"
        self._item(_OK if record.ok else _BAD, what)
        if record.objection:
            self.notice(f"Not kept: {record.objection}.")
        elif not record.ok and not record.ran:
            self._item(
                Span("  "),
                Span(
                    one_line(self._pact.store.journal.blobs.text(record.told.blob).partition("\n")[0], 200),
                    "dim",
                ),
            )

    def _permissions(self, job: Job, confined: r.Confined) -> None:
        from pactrun.cli.contracts import print_contract

        allowed = self._pact.permissions(job, confined)
        if self._brief or job.created.kind == "draft":
            return self.screen.warn(warning for warning in allowed.warnings if "budget" in warning)
        granted = {"Approved": [str(grant) for grant in job.created.grants.values()]}
        allowed = replace(allowed, rows=granted | allowed.rows)
        print_contract(self.screen, job.contract, allowed, steps=job.created.kind != "task")
        self.screen.say()


def _ending(ran: r.Ran) -> str:
    return ran.stopped or f"{ran.ending} in {duration(ran.seconds)}"


def _activity(job: Job, record: Record) -> str:
    if isinstance(record, r.Started):
        label = one_line(record.label, 60)
        return f"before the work: {label}" if record.kind == "baseline" else label
    if job.began is None:
        return "preparing the sandbox"
    if job.cursor is not None and job.current[2].state == "running":
        return f"step {job.cursor + 1}" + (": thinking" if job.current[1].kind == "agent" else "")
    return "landing" if job.judged else "verifying" if job.cursor is None else "working"
