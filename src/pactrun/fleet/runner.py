"""The submitter's side of a fleet: record what the caller decided, wake a worker, and follow the job."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.record import Record
from pactrun.fleet.following import Follower
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.permissions import permissions_on_worker
from pactrun.fleet.store import FleetStore
from pactrun.git.remote import Remote
from pactrun.jobs import records as r
from pactrun.jobs.batch import give_turns, load
from pactrun.jobs.following import follow_batch
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.signing import create, record
from pactrun.jobs.store import Busy
from pactrun.reports.permissions import Permissions
from pactrun.reports.summary import Summary, summary_of
from pactrun.settings.extras import require_extra
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.fleet.dispatch import Dispatcher


class FleetRunner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connected: Dispatcher | None = None

    @cached_property
    def store(self) -> FleetStore:
        require_extra("fleet")
        return FleetStore(FleetJournal(self._settings), self._settings.home, self._settings.project.top)

    @property
    def project_id(self) -> str:
        return Remote.of(self._settings).project

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()

    def start(self, job_id: str, created: r.Created, observer: Observer) -> Summary:
        """Returns as soon as the job is queued."""
        if not created.remote:
            raise UsageError("A fleet takes contracts and tasks only. Use submit() or run().")
        self._dispatcher()  # With a wrong address, nothing is submitted.
        self._wake(create(self.store, self._settings, job_id, created))
        return self.summary(self.store.load(job_id))

    def resume(self, job_id: str, decide: Callable[[Job], list[Record]], observer: Observer) -> Summary:
        with self.store.journal.transaction():
            job, seen = self.store.load(job_id), self.store.load(job_id)
            if self.store.state(job_id, job.state) == "running":
                raise Busy(f"Job {job_id} is already running. Follow it with: pact watch {job_id}")
            if records := decide(job):
                record(self.store, job, self._settings, *records)
        if job.created.member:
            self.pass_turns(job.created.member.batch)
        if job.state == "running":
            self._wake(job)
        return self._follow(job_id, seen, observer)

    def pass_turns(self, batch_id: str, *, interrupted_too: bool = False) -> None:
        self._dispatcher()
        for job in give_turns(self.store, self._settings, load(self.store, batch_id)):
            if interrupted_too or not job.interruption:
                self._wake(job)

    def go_on(self, batch_id: str, observer: Observer) -> None:
        """From here on each worker passes the turn on as it finishes a job, so this only follows."""
        self.pass_turns(batch_id, interrupted_too=True)
        follow_batch(self.store, load(self.store, batch_id), observer, self.is_alive)

    def detach_batch(self, batch_id: str) -> None:
        self.pass_turns(batch_id)

    def batch_permissions(self, jobs: list[Job]) -> list[Permissions]:
        return [permissions_on_worker(self.store, self._settings, job, None) for job in jobs]

    def is_alive(self, job_id: str) -> bool:
        return self.store.journal.is_held(job_id) or self._dispatcher().is_due(job_id)

    def watch(self, job_id: str, observer: Observer) -> Summary:
        return self._follow(job_id, None, observer)

    def tidy(self, job: Job, observer: Observer) -> None:
        """The worker removes the stage, and the fleet's storage is not this machine's to collect."""

    def cut_off_landings(self) -> list[str]:
        return []

    def take_back(self, job_id: str, observer: Observer) -> None:
        """A push cannot be taken back."""

    def finish_landings(self, observer: Observer) -> None:
        """None is this machine's to finish: the next worker does that."""

    def summary(self, job: Job) -> Summary:
        return summary_of(self.store, job, self._settings)

    def permissions(self, job: Job, confined: r.Confined) -> Permissions:
        return permissions_on_worker(self.store, self._settings, job, confined)

    def _wake(self, job: Job) -> None:
        try:
            self._dispatcher().wake(job.id, job.created.project)
        except Unavailable as error:
            raise Unavailable(
                f"{error} Everything is recorded, but no worker was told. To tell one: pact resume {job.id}"
            ) from None

    def _follow(self, job_id: str, seen: Job | None, observer: Observer) -> Summary:
        Follower(self.store, observer, job_id, seen).follow(lambda job: self._dispatcher().is_due(job))
        return self.summary(self.store.load(job_id))

    def _dispatcher(self) -> "Dispatcher":
        """It connects at its first use: reading a job needs no Temporal, which is slow to import."""
        from pactrun.fleet.dispatch import Dispatcher

        if self._connected is None:
            self._connected = Dispatcher(self._settings)
        return self._connected
