"""A job's events as they happen: plain lines anywhere, and on a terminal a live line below them."""

import codecs
import json
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from pactrun.api import Observer, Pact
from pactrun.cli.screen import BULLET, Line, Screen, Span, mark
from pactrun.core import transaction as tx
from pactrun.core.change import significant
from pactrun.core.record import Record
from pactrun.core.text import count, dollars, duration, one_line, some, without_colours
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.proof import Due
from pactrun.jobs.spend import spend_of
from pactrun.journal import Event
from pactrun.reports import wording

if TYPE_CHECKING:
    from pactrun.cli.terminal.spinner import Spinner

_LONGEST_LINE = 2_000


class Progress(Observer):
    def __init__(
        self, pact: Pact, as_json: bool, screen: Screen | None = None, *, terse: bool = False
    ) -> None:
        """`terse` is for a task at the prompt, whose masthead has already said what a job may do."""
        self.as_json = as_json
        self.screen = screen or Screen(err=as_json, dispensable=True)
        self.job: str | None = None
        """Known from the first event on."""
        self._pact, self._terse = pact, terse
        self._events = Screen(dispensable=self.screen.dispensable)
        self._subjobs: list[str] = []
        self._spinner: Spinner | None = None
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._unfinished_line = ""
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
        *lines, rest = (self._unfinished_line + self._decoder.decode(data)).split("\n")
        if len(rest) > _LONGEST_LINE:
            lines.append(rest)
            rest = ""
        self._unfinished_line = rest
        for line in lines:
            # A progress bar redraws its line, and only the last drawing matters.
            shown = without_colours(line.rstrip("\r").rpartition("\r")[2][:_LONGEST_LINE])
            self.screen.say(Span(f"    │ {shown}", "dim"))

    def notice(self, text: str) -> None:
        self.screen.warn([text])

    def event(self, job: Job, event: Event, record: Record) -> None:
        self.job = job.created.parent or job.id
        self._end_output()
        if self.as_json:
            heading = {"type": event.type, "job": job.id, "seq": event.seq, "at": event.at}
            self._events.json(heading | json.loads(event.data))
        if job.created.parent:
            self._describe_sub_job(job, record)
            return
        self._subjobs = list(job.work.subjobs)
        if caution := warning(job, record):
            self.notice(caution)
        else:
            self._describe(job, record)
        if self._spinner:
            self._spinner.show(activity(job, record), self._cost)

    def _end_output(self) -> None:
        if self._unfinished_line:
            self.output(b"\n")

    def _describe(self, job: Job, record: Record) -> None:
        say, item = self.screen.say, self._item
        match record:
            case r.Created() | r.StepStarted(attempt=1) if self._terse:
                pass
            case r.Created():
                say(Span(one_line(job.contract.title), "strong"), Span(f"  job {job.id}", "dim"))
            case r.Taken():
                say(Span(f"On worker {one_line(record.worker)}", "dim"))
            case r.Confined() if not job.began and (job.created.approved or job.created.through):
                pass
            case r.Confined() if not job.began:
                self._permissions(job, record)
            case r.Confined():
                self.screen.warn([f"The sandbox is now {wording.sandbox(record)}.", *record.gaps])
            case r.Began():
                self._ticked_steps(job)
            case r.StepStarted():
                self._step_started(job, record)
            case r.Started(kind="setup" | "check" | "rebuild"):
                where = Span(f"  {wording.TREES[record.tree]}" if record.tree else "", "dim")
                say(Span(f"{record.kind.title()}  ", "accent"), one_line(record.label, 200), where)
            case r.Started(kind="action" | "agent" | "verifier"):
                item(Span("$ ", "dim"), one_line(record.label, 300))
            case r.SetupFinished():
                item(mark(record.ran.exit_code == 0), _ending(record.ran))
            case r.CheckFinished(baseline=False):
                self._check_finished(job, record)
            case r.ChecksJudged():
                self._checks_judged(job, record)
            case r.StepFinished():
                item(mark(record.ok), _step_ending(job, record))
            case r.Landed() if job.lands_by_step and job.plan.landings[-1].changes:
                item(mark(True), f"landed as {record.commit[:8]}" if record.commit else "landed")
            case r.Noted():
                item(BULLET, f"heard from {record.by}: {one_line(record.text, 200)}")
            case r.Pushed():
                say(Span("Pushed  ", "accent"), job.created.branch or "")
            case r.Replied():
                self._replied(job, record)
            case r.Recalled():
                memories = "1 memory" if len(record.facts) == 1 else f"{len(record.facts)} memories"
                item(BULLET, Span(f"{memories} used", "dim"))
            case r.Delegated():
                for sub in map(self._pact.load, record.jobs):
                    self._sub_job_item(sub, Span("→ ", "accent"), one_line(sub.contract.title))
            case r.Told() if record.about:
                item(BULLET, f"read {record.about}")
            case r.ActionFinished():
                self._action_finished(record)

    def _check_finished(self, job: Job, record: r.CheckFinished) -> None:
        ending = _ending(record.ran)
        if record.reused:
            self.screen.say(Span("Check  ", "accent"), one_line(record.command, 200))
            ending = f"{record.ran.ending} on these very files already"
        wanted = {due.check.exits for due in job.checks_due() if due.check.command == record.command}
        # Where there are results by test, the exit code does not decide.
        self._item(BULLET if record.tree or record.report else mark(wanted == {record.ran.exit_code}), ending)

    def _checks_judged(self, job: Job, record: r.ChecksJudged) -> None:
        for each in record.unmet:
            if job.proof.results[Due(each.step, each.criterion)].ran.exit_code == each.criterion.exits:
                self._item(mark(False), f"{one_line(each.criterion.command or '', 60)} {each.reason}")
        if record.tests:
            self._item(mark(not record.unmet), str(record.tests))

    def _describe_sub_job(self, sub: Job, record: Record) -> None:
        match record:
            case r.ActionFinished():
                self._sub_job_item(sub, mark(record.ok), _action(record))
            case r.Judged():
                self._sub_job_item(sub, BULLET, record.verdict)
            case r.Escalated():
                self._sub_job_item(sub, BULLET, f"escalating to {record.model}. {record.reason}.")

    def _item(self, lead: Span, text: Line) -> None:
        self.screen.hang(["  ", lead], text)

    def _sub_job_item(self, sub: Job, lead: Span, text: str) -> None:
        number = self._subjobs.index(sub.id) + 1
        self.screen.hang([Span(f"  [{number}] ", "dim"), lead], text)

    def _permissions(self, job: Job, confined: r.Confined) -> None:
        from pactrun.cli.terminal.contract import print_contract

        allowed = self._pact.runner.permissions(job, confined)
        if self._terse or job.created.kind == "draft":
            if estimate := allowed.rows.get("Estimate"):
                self._item(
                    BULLET, Span(f"estimate: {estimate[0]}; budget: {allowed.rows['Budget'][0]}", "dim")
                )
            self.screen.warn(allowed.about_money)
            return
        granted = {"Approved": [str(grant) for grant in job.created.grants.values()]}
        allowed = replace(allowed, rows=granted | allowed.rows)
        print_contract(self.screen, job.contract, allowed, steps=job.created.kind != "task")
        self.screen.say()

    def _ticked_steps(self, job: Job) -> None:
        numbers = [str(number) for number, step in enumerate(job.contract.steps, 1) if step.ticked]
        if landed := [str(at + 1) for at in sorted(job.created.landed)]:
            self.screen.say(Span(f"Skipping what has landed already: step {', '.join(landed)}", "dim"))
        if numbers:
            self.screen.say(Span(f"Skipping what is ticked already: step {', '.join(numbers)}", "dim"))

    def _step_started(self, job: Job, record: r.StepStarted) -> None:
        self.screen.say(
            Span(f"Step {record.step + 1}/{len(job.work.steps)}  ", "accent"),
            Span(one_line(job.contract.steps[record.step].title), "strong"),
            Span(f"  attempt {record.attempt}" if record.attempt > 1 else "", "warn"),
        )

    def _replied(self, job: Job, record: r.Replied) -> None:
        spent = dollars(spend_of(self._pact.store, job, self._pact.settings).cost_usd)
        self._cost = f"{spent} of {dollars(job.questions.budget)}"
        tokens = count((record.input_tokens or 0) + (record.output_tokens or 0), "token")
        did = {None: "replied", "length": "ran into the output limit"}.get(record.incomplete, "declined")
        self._item(BULLET, Span(f"{record.model} {did}: {tokens}, cost so far {spent}", "dim"))

    def _action_finished(self, record: r.ActionFinished) -> None:
        self._item(mark(record.ok), _ending(record.ran) if record.ran else _action(record))
        if record.objection:
            self.notice(f"Not kept: {record.objection}.")
        elif not record.ok and not record.ran:
            why = self._pact.store.journal.blobs.text(record.told.blob).partition("\n")[0]
            self._item(Span("  "), Span(one_line(why, 200), "dim"))


def warning(job: Job, record: Record) -> str | None:
    match record:
        case r.Connecting(allowed=False):
            return f"{record.host}:{record.port} was refused: it is not listed in network:."
        case r.Escalated():
            return f"Escalating to {record.model}. {record.reason}."
        case r.StepReopened():
            return f"{record.reason}. Step {record.step + 1} goes back to the agent."
        case r.Paused():
            return job.reason if record.seconds else None
        case r.Based() if record.repair:
            return None  # The reopening of its step says it.
        case r.Based() if record.merged:
            return f"Merged with the changes to {some(record.merged)}."
        case r.Based(recheck=True):
            return f"{some(record.moved) or 'The project'} changed meanwhile, so the job uses the new files."
        case r.Rechecking():
            return f"{record.reason}, so the checks run again."
        case r.Merged():
            return "Merged with your changes."
        case tx.RolledBack():
            return f"The landing was put back: {record.reason}"
    return None


def _action(record: r.ActionFinished) -> str:
    return f"{record.action} {one_line(record.target, 200)}"


def _ending(ran: r.Ran) -> str:
    return ran.stopped or f"{ran.ending} in {duration(ran.seconds)}"


def _step_ending(job: Job, record: r.StepFinished) -> Line:
    if record.reused:
        how = f"reused from job {job.created.origin}" if record.step in job.created.reusable else "reused"
    elif record.ran:
        how = _ending(record.ran)
    else:
        how = "finished"
    if changes := significant(job.plan.of_step(record.step).values()):
        return f"{how}, {count(len(changes), 'change')}"
    if job.contract.steps[record.step].kind == "agent" and not record.answer:
        return [how, Span(", and changed nothing", "warn")]
    return how


def activity(job: Job, record: Record) -> str:
    """What the live line says is going on."""
    if isinstance(record, r.Started):
        label = one_line(record.label, 60)
        return f"before the work: {label}" if record.kind == "baseline" else label
    if job.work.paused:
        return job.reason
    if not job.began:
        return "preparing the sandbox"
    if job.work.cursor is not None and job.work.steps[job.work.cursor].state == "running":
        thinking = ": thinking" if job.contract.steps[job.work.cursor].kind == "agent" else ""
        return f"step {job.work.cursor + 1}{thinking}"
    if job.proof.judged:
        return "landing"
    return "verifying" if job.work.cursor is None else "working"
