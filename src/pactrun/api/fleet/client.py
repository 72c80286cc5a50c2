"""The operations that differ on a fleet."""

from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pactrun.api.arguments import Names, checked
from pactrun.api.brief import read_brief
from pactrun.api.client import Pact
from pactrun.api.fleet.submitting import fleet_job
from pactrun.core.errors import UsageError
from pactrun.fleet.runner import FleetRunner
from pactrun.reports.summary import Summary


class Fleet(Pact):
    """Pact in one project, with its jobs in the fleet's journal and on the fleet's workers."""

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
        return self.start(job_id, replace(created, yes=yes, review=review))

    def run(self, contract: str | Path, **options: Any) -> Summary:
        """`submit()`, and then follow the job until it ends or waits."""
        return self.watch(self.submit(contract, **options).job)

    def undo(self, job: str, *_: Any, **__: Any) -> Summary:
        raise UsageError(f"Job {self.store.find(job)} ran on the fleet. To undo it, delete its branch.")

    def land(self, job: str, **_: Any) -> Summary:
        job = self.store.find(job)
        raise UsageError(f"Job {job} ran on the fleet. Take its work with: pact diff {job} | git apply")
