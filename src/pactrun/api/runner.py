"""What every operation on a job rests on: own it, record what the caller decided, and call `advance()`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from pactrun.api import answers
from pactrun.api.summary import Summary, summary_of
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Busy, Store
from pactrun.journal import Journal
from pactrun.settings.places import Project, make_home
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.api.permissions import Permissions

_CANCEL_PATIENCE = 15


class Runner:
    """Its members serve Pact's own commands and pages. Only its constructor is public, as `Pact`'s."""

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

    def permissions(self, job: Job, confined: r.Confined) -> "Permissions":
        """What `job` may do, in the sandbox that it got."""
        from pactrun.api.permissions import permissions

        settings, created = Settings(job.root, self.settings.environ), job.created
        return permissions(self.store, settings, job.contract, created.models, confined, created.branch)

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
        return [summary_of(self.store, self.store.load(job_id), self.settings) for job_id in cut_off]

    def start(self, job_id: str, created: r.Created) -> Summary:
        self.finish_landings()
        with self._owning(job_id):
            self.store.create(job_id, created)
            ((job, event, record),) = self.store.replay(job_id)
            self.observer.event(job, event, record)
            return self._advance(job, self.observer)

    def _continue(self, job: str, decide: answers.Reply) -> Summary:
        from pactrun.jobs.gc import tidy_after

        job_id = self.store.find(job)
        with self._owning(job_id):
            loaded = self._movable(self.store.load(job_id))
            if records := self._records_of(decide, loaded):
                self._append(loaded, *records)
            if loaded.ended:
                tidy_after(self.store, loaded, self.settings, self.observer)
            return self._advance(loaded, self.observer)

    def _records_of(self, decide: answers.Reply, job: Job) -> list[Record]:
        """What a person's reply puts in the journal, which must hold no provider key."""
        from pactrun.models.keys import refuse_keys

        if records := decide(job):
            refuse_keys(self.settings, repr(records))
        return records

    def _tidy(self, job: Job) -> None:
        from pactrun.api.traces import traced
        from pactrun.jobs.gc import tidy_after

        # Its engine notices within a moment that it has ended, and kills the step.
        with (
            suppress(Busy),
            self.store.own(job.id, patience=_CANCEL_PATIENCE),
            traced(self.store, self.settings, self.observer, job.id),
        ):
            tidy_after(self.store, job, self.settings, self.observer)

    @staticmethod
    def _top_level(job: Job) -> Job:
        if job.created.parent:
            raise UsageError(f"Job {job.id} is a sub-job. Name its parent, {job.created.parent}, instead.")
        return job

    def _movable(self, job: Job) -> Job:
        """`job`, unless acting on it from here would do something that the caller cannot mean."""
        self._top_level(job)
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
        from pactrun.jobs.signing import record

        for event, each in zip(record(self.store, job, self.settings, *records), records, strict=True):
            self.observer.event(job, event, each)

    def _advance(self, job: Job, observer: Observer) -> Summary:
        from pactrun.engine.advance import advance

        advanced = advance(self.store, job, self.settings.environ, observer)
        return summary_of(self.store, advanced, self.settings)
