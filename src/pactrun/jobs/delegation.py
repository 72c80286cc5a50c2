"""Sub-jobs: parts of an agent step that run side by side, each in a stage on top of the parent's.

Only the parent's engine advances them. It waits until none can go on, and then asks their questions one at a
time as its own, so prompts never interleave. A sub-job commits into the parent's stage, never into the tree.
"""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime

from msgspec.structs import replace

from pactrun.contract.model import task_contract
from pactrun.core import transaction as tx
from pactrun.core.change import Change, Effects, accumulate, basis_hash, is_folder, parents, significant
from pactrun.core.digest import digest
from pactrun.core.record import Record
from pactrun.core.text import clip, some
from pactrun.jobs import records as r
from pactrun.jobs import sealing
from pactrun.jobs.advance import advance
from pactrun.jobs.builtin.acting import hold_to_grant
from pactrun.jobs.commit import AUTHORITY_LASTS
from pactrun.jobs.derived import hold_contents
from pactrun.jobs.engine import Engine, StepRefused
from pactrun.jobs.job import Job
from pactrun.jobs.needs import hosts_of
from pactrun.jobs.observer import Observer
from pactrun.jobs.storage import tidy_after
from pactrun.journal import Event
from pactrun.stage.tree import Tree

AT_ONCE = 3


def delegate(engine: Engine, tasks: Sequence[str]) -> None:
    """Move the sub-jobs for `tasks` on. Each one's result becomes an action of the parent's."""
    job = engine.job
    hold_to_grant(engine, kinds={"delegate"})
    engine.deadline = math.inf  # Each sub-job has the step's timeout to itself.
    _ = engine.workshop
    if not job.delegated:
        _create(engine, tasks)
    subjobs = _run(engine, [engine.store.load(job_id) for job_id in job.delegated])
    if waiting := next((sub for sub in subjobs if sub.question), None):
        assert waiting.question
        number = job.subjobs.index(waiting.id) + 1
        engine.record(replace(waiting.question, subject=_subject(waiting), asker=f"sub-job {number}"))
        return
    for sub in subjobs:
        if sub.state == "refused" and sub.created.grants:
            raise StepRefused(f"has a sub-job that was refused. {sub.reason.rstrip('.')}")
        _commit(engine, sub)


def _create(engine: Engine, tasks: Sequence[str]) -> None:
    job = engine.job
    index, step, _ = job.current
    whole = f"Your task is one part of this work. Others are doing the rest:\n{clip(step.text, 4_000)}"
    terms = replace(job.contract.terms, setup=(), backend="builtin", network=hosts_of(job.contract, step))
    ids = tuple(engine.store.new_id() for _ in tasks)
    with engine.store.journal.transaction():
        for job_id, task in zip(ids, tasks, strict=True):
            contract = replace(
                task_contract(task),
                context=f"{job.contract.context}\n\n{whole}",
                scope=job.contract.scope,
                terms=replace(terms, timeout=step.timeout or terms.timeout),
            )
            created = r.Created(
                job.created.kind,
                job.created.project,
                job.created.root,
                contract,
                digest(task.encode()),
                models=engine.models,
                budget=job.budget,
                yes=job.yes,
                revision=job.created.revision,
                parent=job.id,
                inherited=tuple(job.changes.values()),
                grants={0: job.created.grants[index]} if index in job.created.grants else {},
            )
            engine.store.create(job_id, created)
        engine.record(r.Delegated(ids))


def _run(engine: Engine, subjobs: list[Job]) -> list[Job]:
    """Advance them all until each is judged, has ended, or waits."""
    relay = _Relay(engine)

    def work(sub: Job) -> Job:
        with engine.store.own(sub.id):
            _pass_down(engine, sub)
            return advance(engine.store, sub, engine.settings.environ, relay)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        running = [pool.submit(work, sub) for sub in subjobs]
        try:
            while wait(running, timeout=0.2).not_done:
                engine.tick()
        finally:
            relay.stopping.set()
    return [each.result() for each in running]


def _pass_down(engine: Engine, sub: Job) -> None:
    """Give `sub` what the person has told the parent since it last ran."""
    job, news = engine.job, list[Record]()
    if sub.question and (known := job.answers.get((sub.question.kind, _subject(sub)))):
        news.append(replace(known[0], subject=sub.question.subject))
    at_cap = sub.question is not None and sub.question.kind == "budget"
    if at_cap or (sub.yes, sub.budget) != (job.yes, job.budget):
        news.append(r.Adjusted(f"job {job.id}", job.yes, job.budget))
    if news and not sub.ended:
        engine.store.append(sub, *news)


def _subject(sub: Job) -> str:
    assert sub.question
    return f"{sub.id}/{sub.question.subject}"


def _commit(engine: Engine, sub: Job) -> None:
    """Take a sub-job's changes into the parent's stage, unless they collide with a sibling's."""
    job = engine.job
    plan = sub.plan_hash, basis_hash((change.path, change.before) for change in sub.plan)
    # Two that make the same folder, or the very same change, do not collide.
    changes = [c for c in sub.plan if c.path not in job.changes or job.changes[c.path].after != c.after]
    said = clip(sub.steps[0].finished.summary, 2_000) if sub.steps[0].finished else ""
    ending: list[Record] = []
    effects, ok = Effects(), sub.state == "answered"
    if sub.ended:
        told = said if ok else f"Its state is {sub.state}, and none of its changes were kept. {sub.reason}"
    elif collisions := _collisions(changes, _by_siblings(job, sub)):
        told = f"It collides with another sub-job at {some(collisions)}, so none of its changes were kept."
        ending = [tx.Previewed(*plan), tx.WentStale(tuple(collisions)), r.Ended("refused", told)]
    else:
        assert sub.judged
        changed = some(change.path for change in significant(changes)) or "nothing"
        told = f"{sub.judged.verdict}. It changed {changed}.\n{said}"
        effects, ok = Effects(tuple(changes), (), _moved(engine, sub), tuple(sub.raced)), True
        ending = [
            tx.Previewed(*plan),
            tx.Approved(*plan, f"job {job.id}", datetime.now(UTC) + AUTHORITY_LASTS),
            tx.CommitBegan(*plan),
            tx.Committed(),
            r.Ended("landed" if changes else "answered", f"Its work went into the stage of job {job.id}."),
        ]
    engine.stage.write(effects.changes)
    what = len(job.actions) + 1, "delegate", sub.contract.title
    with engine.stage.keeping(job.effects_count + 1, "work"), engine.store.journal.transaction():
        hold_contents(effects.changes, engine.blobs, job.stream)
        if ending:
            sealing.record(engine.store, sub, engine.settings, *ending)
        reached = dict.fromkeys(replace(each, step=job.cursor) for each in sub.connections)
        engine.record(*reached, r.ActionFinished(*what, ok, engine.text(told), effects, shown=sub.all_shown))
    tidy_after(engine.store, sub, engine.settings, engine.observer)


def _by_siblings(job: Job, sub: Job) -> list[Change]:
    """What has changed in the parent's stage since `sub` started from it."""
    since = {change.path: change.reversed() for change in sub.created.inherited}
    accumulate(since, job.changes.values())
    return list(since.values())


def _collisions(mine: list[Change], theirs: list[Change]) -> list[str]:
    """Paths that both changed, and those that one puts in a folder that the other removes."""
    found = {change.path for change in mine} & {change.path for change in theirs}
    for one, other in ((mine, theirs), (theirs, mine)):
        removed = {change.path for change in one if not is_folder(change.after)}
        found |= {
            change.path for change in other if change.after and removed.intersection(parents(change.path))
        }
    return sorted(found)


def _moved(engine: Engine, sub: Job) -> tuple[str, ...]:
    """A sub-job knows only what the user changed since it began, and the parent began earlier."""
    tree, since = Tree(str(sub.root)), engine.job.rests_on_since
    fresh = (path for path in sub.changes if path not in engine.job.changes and not tree.has_folder(path))
    newer = (path for path in fresh if (found := tree.stat(path)) and found.st_ctime > since)
    return () if sub.created.revision else tuple({*sub.moved, *newer})


class _Relay(Observer):
    """Hands the parent's observer one sub-job's event at a time, and stops them all when the parent stops."""

    def __init__(self, engine: Engine) -> None:
        self._observer, self._turn = engine.observer, threading.Lock()
        self.stopping = threading.Event()

    def event(self, job: Job, event: Event, record: Record) -> None:
        with self._turn:
            self._observer.event(job, event, record)
        self.tick()

    def pauses(self, job: Job) -> bool:
        """A sub-job stops short of its commit, which is the parent's to make."""
        return job.judged is not None and job.judged.verdict != "CONTRADICTED"

    def notice(self, text: str) -> None:
        with self._turn:
            self._observer.notice(text)

    def tick(self) -> None:
        if self.stopping.is_set():
            raise KeyboardInterrupt
