"""The operations on jobs. Each records what the caller decided, and then calls `advance()`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Self

from msgspec.structs import replace

from pactrun.api import replies
from pactrun.api.summary import Summary, summary_of
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Busy, Store
from pactrun.journal import Conflict, Journal
from pactrun.models.governor import Governor
from pactrun.settings.places import Project, make_home
from pactrun.settings.sources import Settings
from pactrun.settings.terms import parse_money

if TYPE_CHECKING:
    from pactrun.api.permissions import Permissions

_CANCEL_PATIENCE = 15


class Pact:
    """Pact in one project. A job is named by its id, or by the start of it."""

    def __init__(
        self,
        project: str | os.PathLike[str] = ".",
        *,
        environ: Mapping[str, str] | None = None,
        observer: Observer | None = None,
    ) -> None:
        if not os.path.isdir(project):
            raise UsageError(f"{project} is not a folder.")
        self.settings = Settings(Path(project), os.environ if environ is None else environ)
        self.observer = observer or Observer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if "store" in vars(self):
            self.store.journal.close()

    @cached_property
    def store(self) -> Store:
        return Store(Journal(make_home(self.settings.home)), self.settings.home)

    @property
    def project_id(self) -> str:
        return self.settings.project.identity()

    def run(
        self,
        contract: str | Path,
        *,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        reuse: str | None = None,
        checks: Sequence[str] = (),
        scope: Sequence[str] = (),
        context: str = "",
        tasks: Sequence[str] = (),
        **terms: Any,
    ) -> Summary:
        """Run the contract at a Path, or the task in a str, until it ends or waits.

        `context` is more for the agent to know. `tasks` are the parts of a task, to run as sub-jobs.
        """
        from pactrun.api import brief, starting

        self.settings.project.require_stageable(self.settings.home)
        read = brief.read_brief(self.settings, contract, checks, scope, terms)
        job_id, old = self.store.new_id(), self.load(reuse) if reuse else None
        created = starting.from_brief(self.store, self.settings, job_id, read, branch=branch, reuse=old)
        told = replace(read.contract, context=f"{read.contract.context}\n\n{context}".strip())
        return self.start(job_id, replace(created, contract=told, yes=yes, review=review, tasks=tuple(tasks)))

    def resume(
        self,
        job: str,
        *,
        yes: bool = False,
        budget: Decimal | str | None = None,
        note: str | None = None,
        plan: str | None = None,
        seq: int | None = None,
    ) -> Summary:
        """Continue an interrupted or waiting job. `budget` is its new total, in US dollars."""
        amount = None if budget is None else parse_money("budget", budget)
        reply = partial(replies.resumption, Governor(self.store.journal, self.settings), yes, amount, note)
        return self._continue(job, replies.if_as_shown(plan, seq, reply))

    def approve(
        self,
        job: str,
        *,
        plan: str | None = None,
        seq: int | None = None,
        rest: bool = False,
        assume_done: bool = False,
        keep: Literal["mine", "job"] | None = None,
    ) -> Summary:
        """Say yes to what the job waits for. With `plan`, only if that is still what it asks about."""
        reply = partial(replies.approval, rest, assume_done, keep)
        return self._continue(job, replies.if_as_shown(plan, seq, reply))

    def deny(
        self,
        job: str,
        reason: str = "",
        *,
        plan: str | None = None,
        seq: int | None = None,
    ) -> Summary:
        """Say no. A refused action goes back to the planner, with `reason`; anything else ends the job."""
        return self._continue(job, replies.if_as_shown(plan, seq, partial(replies.denial, reason)))

    def answer(
        self,
        job: str,
        text: str,
        *,
        plan: str | None = None,
        seq: int | None = None,
    ) -> Summary:
        """Reply to the agent's question."""
        return self._continue(job, replies.if_as_shown(plan, seq, partial(replies.answer, text)))

    def cancel(self, job: str) -> Summary:
        """End the job and stop its step. Nothing of it lands."""
        loaded = self.load(job)
        if loaded.created.parent:
            self._movable(loaded)
        while not loaded.ended or loaded.state != "cancelled":
            if loaded.ended or loaded.landing_begun:
                raise PactError(
                    f"Job {loaded.id} is {'already ' + loaded.state if loaded.ended else 'landing'}."
                )
            with suppress(Conflict):
                self._append(loaded, r.Ended("cancelled", f"{replies.user_name()} cancelled it."))
            loaded = self.load(job)
        self._tidy(loaded)
        return self.show(job)

    def undo(self, job: str, paths: Sequence[str] = (), *, yes: bool = False) -> Summary:
        """Reverse a landed job, some of its paths, or the one action `JOB.N`, as a new job."""
        from pactrun.api import starting

        named = re.fullmatch(r"(.*)\.([0-9]{1,9})", job)
        origin, job_id = self._movable(self.load(named[1] if named else job)), self.store.new_id()
        chosen = starting.relative_to_job(origin, self.settings.project.root, paths)
        created = starting.undoing(self.store, job_id, origin, int(named[2]) if named else None, chosen)
        return self.start(job_id, replace(created, yes=yes))

    def land(
        self, job: str, *, override: str | None = None, scratch: Sequence[str] = (), review: bool = False
    ) -> Summary:
        """Land an ended job's refused work, or scratch that it left, as a new job."""
        from pactrun.api import starting

        origin, job_id = self._movable(self.load(job)), self.store.new_id()
        chosen = starting.relative_to_job(origin, self.settings.project.root, scratch)
        created = starting.landing(self.store, job_id, origin, override, chosen)
        summary = self.start(job_id, replace(created, review=review))
        return self.approve(job_id) if summary.waiting_for == "landing" and not review else summary

    def show(self, job: str) -> Summary:
        return summary_of(self.store, self.load(job), self.settings)

    def watch(self, job: str) -> Summary:
        """Show the observer the job's past, and then its present, until it ends, waits or is interrupted."""
        from pactrun.api.following import watch

        return watch(self, job)

    def permissions(self, job: Job, confined: r.Confined) -> "Permissions":
        """What `job` may do, in the sandbox that it got."""
        from pactrun.api.permissions import permissions

        settings, created = Settings(job.root, self.settings.environ), job.created
        return permissions(self.store, settings, job.contract, created.models, confined, created.branch)

    def receipt(self, job: str) -> dict[str, Any]:
        """The signed receipt: a DSSE envelope."""
        from pactrun.jobs.sealing import envelope_of

        return envelope_of(self.store, self.load(job), self.settings)

    def load(self, job: str) -> Job:
        return self.store.load(self.store.find(job))

    def finish_landings(self) -> list[Summary]:
        """Finish, or put back, every landing in this project that a crash cut off."""
        if not (self.settings.home / "journal.db").exists():
            return []
        here, cut_off = self.settings.project.top, []
        for listing in self.store.listings(Which(committing=True, with_subjobs=True)):
            if Path(listing.root).is_relative_to(here) or here.is_relative_to(listing.root):
                with suppress(Busy), self.store.own(listing.job, patience=0):
                    if (job := self.store.load(listing.job)).landing_begun:
                        cut_off.append(job.id)
                        # One that cannot be settled says why in its summary, and stops no other command.
                        with suppress(PactError):
                            self._advance(job, Observer())
        return [self.show(job_id) for job_id in cut_off]

    def start(self, job_id: str, created: r.Created) -> Summary:
        self.finish_landings()
        with self._owning(job_id):
            self.store.create(job_id, created)
            ((job, event, record),) = self.store.replay(job_id)
            self.observer.event(job, event, record)
            return self._advance(job, self.observer)

    def _continue(self, job: str, decide: replies.Reply) -> Summary:
        from pactrun.jobs.storage import tidy_after
        from pactrun.models.keys import refuse_keys

        job_id = self.store.find(job)
        with self._owning(job_id):
            loaded = self._movable(self.store.load(job_id))
            if records := decide(loaded):
                refuse_keys(self.settings, repr(records))
                self._append(loaded, *records)
            if loaded.ended:
                tidy_after(self.store, loaded, self.settings, self.observer)
            return self._advance(loaded, self.observer)

    def _tidy(self, job: Job) -> None:
        from pactrun.api.traces import traced
        from pactrun.jobs.storage import tidy_after

        # Its engine notices within a moment that it has ended, and kills the step.
        with (
            suppress(Busy),
            self.store.own(job.id, patience=_CANCEL_PATIENCE),
            traced(self.store, self.settings, self.observer, job.id),
        ):
            tidy_after(self.store, job, self.settings, self.observer)

    def _movable(self, job: Job) -> Job:
        """`job`, unless acting on it from here would do something that the caller cannot mean."""
        if job.created.parent:
            raise UsageError(f"Job {job.id} is a sub-job. Name its parent, {job.created.parent}, instead.")
        here = self.settings.project
        if (
            job.created.project == here.identity()
            and Project.find(job.root, self.settings.home).common_dir != here.common_dir
        ):
            raise UsageError(
                f"Job {job.id} belongs to {job.root}, and this project is a copy of that, or was moved."
            )
        return job

    @contextmanager
    def _owning(self, job_id: str) -> Iterator[None]:
        from pactrun.api.notifications import noticed
        from pactrun.api.traces import traced

        with (
            noticed(self.store, self.settings, self.observer, job_id),
            self.store.own(job_id),
            traced(self.store, self.settings, self.observer, job_id),
        ):
            yield

    def _append(self, job: Job, *records: Record) -> None:
        from pactrun.jobs.sealing import record

        for event, each in zip(record(self.store, job, self.settings, *records), records, strict=True):
            self.observer.event(job, event, each)

    def _advance(self, job: Job, observer: Observer) -> Summary:
        from pactrun.jobs.advance import advance

        return summary_of(
            self.store, advance(self.store, job, self.settings.environ, observer), self.settings
        )
