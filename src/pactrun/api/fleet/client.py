"""The operations on a fleet's jobs. Each records what the caller decided, and then wakes a worker."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from pactrun.api.arguments import Names, checked
from pactrun.api.brief import read_brief
from pactrun.api.client import Pact
from pactrun.api.fleet.following import Follower
from pactrun.api.fleet.permissions import permissions_on_worker
from pactrun.api.fleet.submitting import fleet_job
from pactrun.api.permissions import Permissions
from pactrun.api.summary import Summary
from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.record import Record
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.remote import Remote
from pactrun.fleet.store import FleetStore
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.signing import record
from pactrun.jobs.store import Busy
from pactrun.settings.extras import require_extra

if TYPE_CHECKING:
    from pactrun.fleet.dispatch import Dispatcher


class Fleet(Pact):
    """Pact in one project, with its jobs in the fleet's journal and on the fleet's workers."""

    _connected: "Dispatcher | None" = None

    @cached_property
    def store(self) -> FleetStore:
        require_extra("fleet")
        return FleetStore(FleetJournal(self.settings), self.settings.home, self.settings.project.top)

    @property
    def project_id(self) -> str:
        return Remote.of(self.settings).project

    @checked
    def submit(
        self,
        contract: str | Path,
        *,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        revision: str = "HEAD",
        checks: Names = (),
        scope: Names = (),
        **terms: Any,
    ) -> Summary:
        """Hand the fleet the contract at a Path, or the task in a str, and return at once."""
        brief = read_brief(self.settings, contract, checks, scope, terms)
        job_id = self.store.new_id()
        branch = f"pact/{job_id}" if branch is None else branch
        created = fleet_job(self.store, self.settings, job_id, brief, branch, revision)
        self._dispatcher()  # With a wrong address, nothing is submitted.
        self._wake(self.store.create(job_id, replace(created, yes=yes, review=review)))
        return self.show(job_id)

    def run(self, contract: str | Path, **options: Any) -> Summary:
        """`submit()`, and then follow the job until it ends or waits."""
        return self.watch(self.submit(contract, **options).job)

    @checked
    def watch(self, job: str) -> Summary:
        return self._follow(self.store.find(job), None)

    def show(self, job: str) -> Summary:
        summary = super().show(job)
        if summary.state != "interrupted" or summary.reason:
            return summary
        if self.load(job).taken:
            return replace(summary, reason="No worker has it now.")
        return replace(summary, reason="It is queued, and no worker has taken it yet.")

    def permissions(self, job: Job, confined: r.Confined) -> Permissions:
        return permissions_on_worker(self.store, self.settings, job, confined)

    def undo(self, job: str, *_: Any, **__: Any) -> Summary:
        raise UsageError(f"Job {self.store.find(job)} ran on the fleet. To undo it, delete its branch.")

    def land(self, job: str, **_: Any) -> Summary:
        job = self.store.find(job)
        raise UsageError(f"Job {job} ran on the fleet. Take its work with: pact diff {job} | git apply")

    def start(self, *_: Any, **__: Any) -> Summary:
        raise UsageError("A fleet takes contracts and tasks only. Use submit() or run().")

    def finish_landings(self) -> list[Summary]:
        """None is this machine's to finish: the next worker does that."""
        return []

    def _continue(self, job: str, decide: Callable[[Job], list[Record]]) -> Summary:
        job_id = self.store.find(job)
        with self.store.journal.transaction():
            loaded = self._movable(self.store.load(job_id))
            if self.store.state(job_id, loaded.state) == "running":
                raise Busy(f"Job {job_id} is already running. Follow it with: pact watch {job_id}")
            seen = self.store.load(job_id)
            if records := self._records_of(decide, loaded):
                record(self.store, loaded, self.settings, *records)
        if not loaded.ended:
            self._wake(loaded)
        return self._follow(job_id, seen)

    def _tidy(self, job: Job) -> None:
        """The worker removes the stage, and the fleet's storage is not this machine's to collect."""

    def _wake(self, job: Job) -> None:
        try:
            self._dispatcher().wake(job.id, job.created.project)
        except Unavailable as error:
            raise Unavailable(
                f"{error} Everything is recorded, but no worker was told. To tell one: pact resume {job.id}"
            ) from None

    def _follow(self, job_id: str, seen: Job | None) -> Summary:
        Follower(self.store, self.observer, job_id, seen).follow(lambda job: self._dispatcher().is_due(job))
        return self.show(job_id)

    def _dispatcher(self) -> "Dispatcher":
        """It connects at its first use: reading a job needs no Temporal, which is slow to import."""
        from pactrun.fleet.dispatch import Dispatcher

        if self._connected is None:
            self._connected = Dispatcher(self.settings)
        return self._connected
