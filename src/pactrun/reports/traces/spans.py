"""The finished spans of a job, from its events, named by OpenTelemetry's GenAI conventions.

Every id is derived from the job's id and an event's place, so a resumed job continues its trace.
"""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from pactrun.core.digest import digest
from pactrun.jobs.needs import backend_of
from pactrun.jobs.store import Store
from pactrun.journal import Event
from pactrun.models.ledger import Ledger, Reserved, Settled, spend_stream, total
from pactrun.reports.timeline import Happening, Phase, Timeline

Attributes = dict[str, str | int | float | bool | None]


class Span(Struct, frozen=True):
    id: str
    parent: str | None
    name: str
    start: datetime
    end: datetime
    attributes: Attributes
    """Pact's own words, and numbers. None stands for an attribute that is left out."""
    content: Attributes = {}
    """Text from a user or a model, which is sent only on request."""
    error: str | None = None
    remote: bool = False


def trace_id(job_id: str) -> str:
    return digest(f"pact trace {job_id}".encode())[:32]


def spans_of(store: Store, job_id: str) -> list[Span]:
    """Those of the job's sub-jobs too. The job's own is last, once it has ended."""
    line = Timeline(store, job_id)
    subs = {sub: Timeline(store, sub) for sub in line.job.work.subjobs}
    spans = [*_phases(line), *_calls(store, line, subs)]
    for phase in line.phases:
        for sub in phase.subjobs:
            spans += [*_phases(subs[sub]), *_job(subs[sub], _id(job_id, "phase", phase.seq), {})]
    spend = total(Ledger(store.journal, store.home).of_job(job_id))
    # Not under gen_ai.usage, which a backend would add to that of the calls.
    totals: Attributes = {
        "pact.job.input_tokens": spend.input_tokens,
        "pact.job.output_tokens": spend.output_tokens,
        "pact.job.cost_usd": _number(spend.cost_usd),
        "pact.job.unpriced_calls": spend.unpriced_calls,
    }
    return [*spans, *_job(line, None, totals)]


def _job(line: Timeline, parent: str | None, totals: Attributes) -> Iterator[Span]:
    job = line.job
    if not job.ended:
        return
    attributes: Attributes = {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": "job",
        "pact.job.id": job.id,
        "pact.job.kind": "sub" if parent else job.created.kind,
        "pact.job.state": job.state,
        "pact.verdict": job.proof.judged.verdict if job.proof.judged else None,
        "pact.plan_hash": job.plan.hash,
        **totals,
    }
    content: Attributes = {"pact.title": job.contract.title, "pact.reason": job.reason}
    error = job.state if job.state in ("refused", "failed") else None
    yield Span(
        _id(job.id), parent, "invoke_workflow job", job.created_at, job.updated_at, attributes, content, error
    )


def _phases(line: Timeline) -> Iterator[Span]:
    for phase in line.phases:
        for happening in phase.entries:
            if happening.kind not in ("reply", "note"):
                yield _happening(line, phase, happening)
        if phase.end:
            yield _phase(line, phase, phase.end)


def _phase(line: Timeline, phase: Phase, end: datetime) -> Span:
    job, name = line.job, str(phase.kind)
    attributes: Attributes = {
        "pact.job.id": job.id,
        "pact.phase": phase.kind,
        "pact.waiting_for" if phase.kind == "waiting" else "pact.verdict": phase.detail or None,
    }
    content: Attributes = {}
    if phase.step is not None:
        step, name = job.contract.steps[phase.step], f"step {phase.step + 1}"
        attributes |= {"pact.step.number": phase.step + 1, "pact.step.attempt": phase.attempt}
        content["pact.title"] = step.title
        if step.kind == "agent":
            backend = backend_of(job.contract, step)
            attributes |= {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": backend}
            name = f"invoke_agent {backend}"
    error = "failed" if phase.ok is False and phase.kind != "waiting" else None
    return Span(
        _id(job.id, "phase", phase.seq), _id(job.id), name, phase.start, end, attributes, content, error
    )


def _happening(line: Timeline, phase: Phase, happening: Happening) -> Span:
    job, name = line.job, happening.name
    attributes: Attributes = {
        "pact.job.id": job.id,
        "process.exit.code": happening.ran.exit_code if happening.ran else None,
    }
    if happening.kind == "action":
        attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": happening.name}
        name = f"execute_tool {happening.name}"
    ids = _id(job.id, "happening", happening.seq), _id(job.id, "phase", phase.seq)
    error = "failed" if happening.ok is False else None
    return Span(
        *ids, name, happening.start, happening.end, attributes, {"pact.target": happening.detail}, error
    )


def _calls(store: Store, line: Timeline, subs: dict[str, Timeline]) -> Iterator[Span]:
    """From the record of spending, which also has the calls that an agent CLI makes through the gateway."""
    reserved: dict[str, tuple[Event, Reserved]] = {}
    for event in store.journal.read(spend_stream(line.job.id)):
        if event.type == Reserved.__struct_config__.tag:
            call = event.decode(Reserved)
            reserved[call.call] = event, call
        elif event.type == Settled.__struct_config__.tag:
            settled = event.decode(Settled)
            began, call = reserved.pop(settled.call)
            # A sub-job spends from its parent's budget. The key of a reply begins with who asked.
            asker = subs.get(settled.reply.key.partition("/")[0], line) if settled.reply else line
            # Until the job's next event, it is not known which phase the call has opened.
            if began.time <= asker.job.updated_at:
                yield _call(asker, call, settled, began.time, event.time)
    if line.job.ended:
        for began, call in reserved.values():
            yield from _unsettled(store, line, call, began.time)


def _unsettled(store: Store, line: Timeline, call: Reserved, start: datetime) -> Iterator[Span]:
    """A call that a crash cut off may have cost something. One that was released has no row."""
    if store.journal.execute("SELECT 1 FROM calls WHERE id = ?", (call.call,)):
        yield _call(line, call, Settled(call.call, None, None), start, start)


def _call(line: Timeline, call: Reserved, settled: Settled, start: datetime, end: datetime) -> Span:
    job, phase, usage = line.job, line.phase_at(start), settled.usage
    provider, _, model = call.model.partition(":")
    attributes: Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": model or None,
        "gen_ai.request.max_tokens": call.max_output or None,
        "gen_ai.conversation.id": job.id,
        "pact.job.id": job.id,
        "pact.cost_usd": _number(settled.cost_usd),
        "pact.cost_known": settled.cost_usd is not None,
    }
    if usage:
        attributes |= {
            "gen_ai.usage.input_tokens": usage.input_tokens,
            "gen_ai.usage.output_tokens": usage.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": usage.cache_read or None,
            "gen_ai.usage.cache_creation.input_tokens": usage.cache_write or None,
        }
    parent = _id(job.id, "phase", phase.seq) if phase else _id(job.id)
    return Span(
        _id("call", call.call), parent, f"chat {model or provider}", start, end, attributes, remote=True
    )


def _id(*parts: str | int) -> str:
    return digest(f"pact span {parts}".encode())[:16]


def _number(usd: Decimal | None) -> float | None:
    return None if usd is None else float(usd)
