"""Sub-jobs: parts of an agent step that run side by side, each in a stage on top of the parent's.

Only the parent's engine advances them. It waits until none can go on, and then asks their questions one at a
time as its own, so prompts never interleave. A sub-job commits into the parent's stage, never into the tree.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from pactrun.contract.model import task_contract
from pactrun.core import transaction as tx
from pactrun.core.change import Effects, basis_hash, significant
from pactrun.core.digest import digest
from pactrun.core.record import Record
from pactrun.core.text import clip, some
from pactrun.engine.executor import Executor
from pactrun.engine.given_plans import hold_contents
from pactrun.engine.rebasing import merge_plan
from pactrun.engine.recorder import Recorder, StepRefused
from pactrun.engine.scheduler import run_together
from pactrun.jobs import records as r
from pactrun.jobs import signing
from pactrun.jobs.gc import tidy_after
from pactrun.jobs.job import Job
from pactrun.jobs.needs import hosts_of
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.journal import Event
from pactrun.models.call import Role
from pactrun.stage.rebase import Onto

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
    for sub in subjobs:
        if sub.state == "refused" and sub.created.grants:
            raise StepRefused(f"has a sub-job that was refused. {sub.reason.rstrip('.')}")
        _commit(executor, sub)


def _create(recorder: Recorder, models: dict[Role, str], tasks: Sequence[str]) -> None:
    job = recorder.job
    index, step, _ = job.current
    whole = f"Your task is one part of this work. Others are doing the rest:\n{clip(step.text, 4_000)}"
    terms = replace(job.contract.terms, setup=(), backend="builtin", network=hosts_of(job.contract, step))
    ids = tuple(recorder.store.new_id() for _ in tasks)
    with recorder.store.journal.transaction():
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
                revision=job.created.revision,
                parent=job.id,
                grants={0: job.created.grants[index]} if index in job.created.grants else {},
            )
            recorder.store.create(job_id, created)
        recorder.record(r.Delegated(ids))


def _run(recorder: Recorder, advance: Advance, subjobs: list[Job]) -> list[Job]:
    """Advance them all until each is judged, has ended, or waits."""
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


def _commit(executor: Executor, sub: Job) -> None:
    """Rebase a sub-job onto the parent's stage, and put it there, unless it conflicts with a sibling."""
    job, recorder = executor.job, executor.recorder
    plan = sub.plan.hash, basis_hash((change.path, change.before) for change in sub.plan.ordered)
    view = executor.view(executor.stage.base, job.plan.changes)
    _, _, collisions, changes = merge_plan(executor, sub.plan, Onto(view))
    said = clip(sub.work.steps[0].finished.summary, 2_000) if sub.work.steps[0].finished else ""
    ending: list[Record] = []
    effects, ok = Effects(), sub.state == "answered"
    if sub.ended:
        told = said if ok else f"Its state is {sub.state}, and none of its changes were kept. {sub.reason}"
    elif collisions:
        told = f"It collides with another sub-job at {some(collisions)}, so none of its changes were kept."
        ending = [tx.Previewed(*plan), tx.WentStale(tuple(collisions)), r.Ended("refused", told)]
    else:
        assert sub.proof.judged
        changed = some(change.path for change in significant(changes)) or "nothing"
        told = f"{sub.proof.judged.verdict}. It changed {changed}.\n{said}"
        effects, ok = Effects(tuple(changes), spared=sub.plan.spared, dropped=sub.plan.dropped), True
        ending = [
            tx.Previewed(*plan),
            tx.Approved(*plan, f"job {job.id}", datetime.now(UTC) + tx.AUTHORITY_LASTS),
            tx.CommitBegan(*plan),
            tx.Committed(),
            r.Ended("landed" if changes else "answered", f"Its work went into the stage of job {job.id}."),
        ]
    executor.stage.write(effects.changes)
    what = len(job.work.actions) + 1, "delegate", sub.contract.title
    with (
        executor.stage.keeping(job.plan.effects_count + 1, "work"),
        recorder.store.journal.transaction(),
    ):
        hold_contents(effects.changes, recorder.blobs, job.stream)
        if ending:
            signing.record(recorder.store, sub, recorder.settings, *ending)
        reached = dict.fromkeys(replace(each, step=job.work.cursor) for each in sub.work.connections)
        recorder.record(
            *reached,
            r.ActionFinished(
                *what,
                ok,
                recorder.text(told),
                effects,
                shown=sub.questions.all_shown and set(changes) <= set(sub.plan.ordered),
            ),
        )
    tidy_after(recorder.store, sub, recorder.settings, recorder.observer)


class _Parent(Observer):
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def event(self, job: Job, event: Event, record: Record) -> None:
        self._recorder.observer.event(job, event, record)

    def notice(self, text: str) -> None:
        self._recorder.observer.notice(text)

    def pauses(self, job: Job) -> bool:
        """A sub-job stops short of its commit, which is the parent's to make."""
        return job.proof.judged is not None and job.proof.judged.verdict != "CONTRADICTED"

    def tick(self) -> None:
        self._recorder.tick()
