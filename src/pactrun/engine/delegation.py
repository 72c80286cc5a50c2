"""Sub-jobs: a batch of parts of an agent step, whose destination is the parent's stage.

Each is an ordinary job, which lands through the merge queue. Only the parent's engine runs them. It waits
until none can go on, and then asks their questions one at a time as its own, so prompts never interleave.
"""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from pactrun.contract.model import task_contract
from pactrun.core.change import Change, Effects, is_folder, parents, significant
from pactrun.core.digest import digest
from pactrun.core.record import Record
from pactrun.core.text import clip, some
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder, StepRefused
from pactrun.engine.scheduler import run_together
from pactrun.jobs import merge_queue
from pactrun.jobs import records as r
from pactrun.jobs.batch import SUCCESSES
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of, effort_of, hosts_of, model_of
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.journal import Event
from pactrun.models.call import Role

AT_ONCE = 3

Advance = Callable[[Store, Job, Mapping[str, str], Observer], Job]


def delegate(executor: Executor, models: dict[Role, str], tasks: Sequence[str], advance: Advance) -> None:
    """Move the sub-jobs for `tasks` on. Each one's result becomes an action of the parent's."""
    job, recorder = executor.job, executor.recorder
    _ = executor.stage  # Theirs lie on top of it.
    if not job.work.delegated:
        _create(recorder, models, tasks)
    subjobs = _run(recorder, advance, [recorder.store.load(job_id) for job_id in job.work.delegated])
    if waiting := next((sub for sub in subjobs if sub.question), None):
        assert waiting.question
        number = job.work.subjobs.index(waiting.id) + 1
        recorder.record(replace(waiting.question, subject=_subject(waiting), asker=f"sub-job {number}"))
        return
    entries = merge_queue.entries(recorder.store, subjobs[0].created, subjobs[0].created.queue_from or 0)
    landed = merge_queue.changes_of(recorder.store, entries.values())
    for sub in subjobs:
        if sub.state == "refused" and sub.created.grants:
            raise StepRefused(f"has a sub-job that was refused. {sub.reason.rstrip('.')}")
        _take(executor, sub, landed)


def _create(recorder: Recorder, models: dict[Role, str], tasks: Sequence[str]) -> None:
    job = recorder.job
    index, step, _ = job.current
    whole = f"Your task is one part of this work. Others are doing the rest:\n{clip(step.text, 4_000)}"
    terms = replace(
        job.contract.terms,
        setup=(),
        backend=backend_of(job.contract, step),
        model=model_of(job.contract, step),
        effort=effort_of(job.contract, step),
        network=hosts_of(job.contract, step),
    )
    ids = tuple(recorder.store.new_id() for _ in tasks)
    with recorder.transaction():
        for job_id, task in zip(ids, tasks, strict=True):
            contract = replace(
                task_contract(task),
                context=f"{job.contract.context}\n\n{whole}",
                siblings=job.contract.siblings,
                scope=job.contract.scope,
                terms=replace(terms, timeout=step.timeout or terms.timeout),
            )
            created = r.Created(
                job.created.kind,
                job.created.project,
                job.created.root,
                contract,
                digest(task.encode()),
                models=models,
                budget=job.questions.budget,
                yes=job.questions.yes,
                revision=job.plan.revision,
                parent=job.id,
                notes=job.created.notes,
                remote=job.created.remote,
                grants={0: job.created.grants[index]} if index in job.created.grants else {},
            )
            recorder.store.create(job_id, merge_queue.joining(recorder.store, created))
        recorder.record(r.Delegated(ids))


def _run(recorder: Recorder, advance: Advance, subjobs: list[Job]) -> list[Job]:
    """Advance them all until each has ended, or waits."""
    waiting = {sub.id: sub for sub in subjobs}
    done: dict[str, Job] = {}

    def work(job_id: str, relay: Observer) -> None:
        with recorder.store.own(job_id):
            _pass_down(recorder, waiting[job_id])
            done[job_id] = advance(recorder.store, waiting[job_id], recorder.settings.environ, relay)

    run_together(lambda: [each for each in waiting if each not in done], work, AT_ONCE, _Parent(recorder))
    return [done[sub.id] for sub in subjobs]


def _pass_down(recorder: Recorder, sub: Job) -> None:
    """Give `sub` what the person has told the parent since it last ran."""
    job, news = recorder.job, list[Record]()
    if sub.question and (known := job.questions.answers.get((sub.question.kind, _subject(sub)))):
        news.append(replace(known[0], subject=sub.question.subject))
    at_cap = sub.question is not None and sub.question.kind == "budget"
    if at_cap or (sub.questions.yes, sub.questions.budget) != (job.questions.yes, job.questions.budget):
        news.append(r.Adjusted(f"job {job.id}", job.questions.yes, job.questions.budget))
    if news and not sub.ended:
        recorder.store.append(sub, *news)


def _subject(sub: Job) -> str:
    assert sub.question
    return f"{sub.id}/{sub.question.subject}"


def _take(executor: Executor, sub: Job, landed: Mapping[str, Change]) -> None:
    """Make a sub-job's result an action of the parent's. Its paths get the state that all of them left."""
    job, recorder, own = executor.job, executor.recorder, sub.landed_changes
    view = executor.view(executor.stage.base, job.plan.changes)
    paths = {each for change in own for each in (change.path, *parents(change.path))}
    gone = {change.path for change in own if not is_folder(change.after)}
    wanted = (c for c in landed.values() if c.path in paths or not gone.isdisjoint(parents(c.path)))
    changes = [Change(c.path, now, c.after) for c in wanted if (now := view.entry(c.path)) != c.after]
    said = clip(sub.work.steps[0].finished.summary, 2_000) if sub.work.steps[0].finished else ""
    told, effects = said, Effects(tuple(changes), spared=sub.plan.spared, dropped=sub.plan.dropped)
    if sub.state not in SUCCESSES:
        told, effects = (
            f"Its state is {sub.state}, and none of its changes were kept. {sub.reason}",
            Effects(),
        )
    elif sub.proof.judged:
        changed = some(change.path for change in significant(own)) or "nothing"
        told = f"{sub.proof.judged.verdict}. It changed {changed}.\n{said}"
    executor.stage.write(effects.changes)
    executor.keep(
        "work",
        *dict.fromkeys(replace(each, step=job.work.cursor) for each in sub.work.connections),
        r.ActionFinished(
            len(job.work.actions) + 1,
            "delegate",
            sub.contract.title,
            sub.state in SUCCESSES,
            recorder.text(told),
            effects,
            shown=sub.questions.all_shown and set(changes) <= set(own),
        ),
    )


class _Parent(Observer):
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def event(self, job: Job, event: Event, record: Record) -> None:
        self._recorder.observer.event(job, event, record)

    def notice(self, text: str) -> None:
        self._recorder.observer.notice(text)

    def tick(self) -> None:
        self._recorder.tick()
