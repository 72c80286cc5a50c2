"""The fleet's jobs, as one machine sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.fleet.allowance import Allowance
from pactrun.fleet.branch import RemoteBranch
from pactrun.fleet.branches import mirror_branches
from pactrun.fleet.checkout import Checkout
from pactrun.fleet.journal import FleetJournal
from pactrun.git.remote import Remote
from pactrun.jobs.job import Job
from pactrun.jobs.records import Created
from pactrun.jobs.store import Store
from pactrun.settings.places import Project


class FleetStore(Store):
    journal: FleetJournal

    def __init__(self, journal: FleetJournal, home: Path, top: Path) -> None:
        super().__init__(journal, home)
        self._top = top

    def root_of(self, job_id: str, created: Created) -> Path:
        return self._top / created.root

    def state(self, job_id: str, journaled: str) -> str:
        return "interrupted" if journaled == "running" and not self.journal.is_held(job_id) else journaled


class TurnStore(FleetStore):
    """What `advance()` gets on a worker."""

    def __init__(
        self, journal: FleetJournal, home: Path, checkout: Checkout, remote: Remote, allowance: Allowance
    ) -> None:
        super().__init__(journal, home, checkout.top)
        self._stages, self._remote, self._allowance = checkout.stages, remote, allowance

    @contextmanager
    def own(self, job_id: str, patience: float = 0) -> Iterator[None]:
        """The turn keeps other engines out, so no lock is needed. Every job and sub-job is admitted here."""
        job = self.load(job_id)
        if not job.ended:
            if not (job.root.is_dir() and job.root.resolve().is_relative_to(self._top)):
                raise UsageError(f"The job's revision has no folder {one_line(job.created.root)}.")
            self._allowance.admit(job)
        yield

    def folder(self, job_id: str) -> Path:
        return self._stages / job_id

    def fetch_branches(self, project: Project) -> None:
        mirror_branches(self._remote, project.top)

    def branch(self, job: Job, project: Project) -> RemoteBranch:
        assert job.plan.branch
        return RemoteBranch(project, job.plan.branch, self._remote, self.journal, job.created_at)
