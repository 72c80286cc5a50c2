"""The operations that differ on a fleet."""

from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pactrun.api.arguments import Names, checked
from pactrun.api.brief import Brief, read_alone
from pactrun.api.client import Pact
from pactrun.api.destination import Destination
from pactrun.api.fleet.submitting import fleet_job
from pactrun.core.errors import UsageError
from pactrun.fleet.runner import FleetRunner
from pactrun.jobs.records import Created
from pactrun.reports.summary import Summary


class Fleet(Pact):
    """Pact in one project, with its jobs in the fleet's journal and on the fleet's workers.

    It also has `Pact`'s `show`, `watch`, `receipt`, `approve`, `deny`, `answer`, `resume`, `cancel`, `tell`,
    `revise`, `land` and batch methods. A method that continues a job also watches it.
    """

    @cached_property
    def runner(self) -> FleetRunner:
        return FleetRunner(self.settings)

    @checked
    def submit(
        self,
        contract: str | Path,
        *,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        onto: str | None = None,
        pr: bool = False,
        revision: str = "HEAD",
        checks: Names = (),
        scope: Names = (),
        **terms: Any,
    ) -> Summary:
        """Submit the contract at a Path, or the task in a str, and return at once."""
        brief, job_id = read_alone(self.settings, contract, checks, scope, terms), self.store.new_id()
        place = _on_a_branch(Destination.of(branch, onto, pr)).for_job(job_id, brief.path)
        created = fleet_job(self.store, self.settings, job_id, brief, place, revision)
        return self.start(job_id, replace(created, yes=yes, review=review))

    def run(self, contract: str | Path, **options: Any) -> Summary:
        """`submit()`, and then follow the job until it ends or waits."""
        return self.watch(self.submit(contract, **options).job)

    def undo(self, job: str, *_: Any, **__: Any) -> Summary:
        raise UsageError(f"Job {self.store.find(job)} ran on the fleet. To undo it, delete its branch.")

    def land(self, job: str, *, scratch: Names = (), **options: Any) -> Summary:
        if scratch:
            raise UsageError(f"Job {self.store.find(job)} ran on the fleet, and its scratch stayed there.")
        return self.watch(super().land(job, **options).job)

    def revise(self, job: str, text: str | None = None, **options: Any) -> Summary:
        return self.watch(super().revise(job, text, **options).job)

    def create_batch(
        self, briefs: dict[Path, Brief], destination: Destination, at_once: int, **flags: bool
    ) -> str:
        return super().create_batch(briefs, _on_a_branch(destination), at_once, **flags)

    def _new_job(self, job_id: str, brief: Brief, destination: Destination) -> Created:
        return fleet_job(self.store, self.settings, job_id, brief, destination, "HEAD")

    def _admit(self, created: Created) -> Created:
        """Whether it can run is for a worker to say."""
        return created


def _on_a_branch(destination: Destination) -> Destination:
    return replace(destination, branch="pact/{job}") if destination.branch is None else destination
