"""The operations on a fleet's jobs. Each records what the caller decided, and then wakes a worker."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from pactrun.api.brief import read_brief
from pactrun.api.client import Pact
from pactrun.api.fleet_following import Follower
from pactrun.api.fleet_submitting import for_the_fleet
from pactrun.api.permissions import Permissions, backends_in_use, permissions, roles_in_use
from pactrun.api.summary import Summary
from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.record import Record
from pactrun.core.text import dollars
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.remote import Remote
from pactrun.fleet.store import FleetStore
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import record
from pactrun.jobs.store import Busy
from pactrun.settings.extras import require_extra

if TYPE_CHECKING:
    from pactrun.fleet.dispatch import Dispatcher

_SAME_ON_ANY_MACHINE = ("May change", "Never", "Network", "Sandbox", "Limits")


class Fleet(Pact):
    """Pact in one project, with its jobs in the fleet's journal and on the fleet's workers."""

    @cached_property
    def store(self) -> FleetStore:
        require_extra("fleet")
        return FleetStore(FleetJournal(self.settings), self.settings.home, self.settings.project.top)

    @property
    def project_id(self) -> str:
        return Remote.of(self.settings).project

    def submit(
        self,
        contract: str | Path,
        *,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        revision: str = "HEAD",
        checks: Sequence[str] = (),
        scope: Sequence[str] = (),
        **terms: Any,
    ) -> Summary:
        """Hand the fleet the contract at a Path, or the task in a str, and return at once."""
        brief = read_brief(self.settings, contract, checks, scope, terms)
        job_id = self.store.new_id()
        branch = f"pact/{job_id}" if branch is None else branch
        created = for_the_fleet(self.store, self.settings, job_id, brief, branch, revision)
        _ = self._dispatcher  # With a wrong address, nothing is submitted.
        self._wake(self.store.create(job_id, replace(created, yes=yes, review=review)))
        return self.show(job_id)

    def run(self, contract: str | Path, **options: Any) -> Summary:
        """Submit, and follow the job until it ends or waits."""
        return self.watch(self.submit(contract, **options).job)

    def watch(self, job: str) -> Summary:
        return self._follow(self.store.find(job), None)

    def show(self, job: str) -> Summary:
        summary = super().show(job)
        if summary.state == "interrupted" and not summary.reason:
            return replace(summary, reason="No worker has it now.")
        return summary

    def permissions(self, job: Job, confined: r.Confined) -> Permissions:
        """What this machine has, of variables, folders and keys, has no bearing on the job."""
        assert job.taken and job.created.revision
        created, terms, models = job.created, job.contract.terms, job.taken.models
        plain = replace(job.contract, terms=replace(terms, env=()))
        here = permissions(self.store, self.settings, plain, models, confined)
        agents: dict[str, str] = {
            **{role.title(): model for role, model in roles_in_use(job.contract, models).items()},
            "Backend": ", ".join(name for name in backends_in_use(job.contract) if name != "builtin"),
        }
        paid = {role: [f"{name}, paid for by the worker"] for role, name in agents.items() if name}
        cap = f"{dollars(job.budget)} at most, within the fleet's daily cap"
        rows = {
            "Project": [f"{created.remote} at {job.created.revision[:12]}; uncommitted work is left out"],
            "Lands on": [f"new branch {created.branch} of that remote"],
            **{name: here.rows[name] for name in _SAME_ON_ANY_MACHINE},
            "May read": [
                ", ".join(["the project", "the worker's system and toolchains", *(terms.read or ())])
            ],
            "Variables": [f"{', '.join(terms.env)} (the worker's)"] if terms.env else [],
            **paid,
            "Budget": [cap if paid else "no model is called"],
        }
        return Permissions({name: lines for name, lines in rows.items() if lines}, here.warnings)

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

    def _continue(
        self, job: str, decide: Callable[[Job], list[Record]], until: Callable[[Job], bool] = lambda _: False
    ) -> Summary:
        job_id = self.store.find(job)
        with self.store.journal.transaction():
            loaded = self._movable(self.store.load(job_id))
            if self.store.state(job_id, loaded.state) == "running":
                raise Busy(f"Job {job_id} is already running. Follow it with: pact watch {job_id}")
            seen = self.store.load(job_id)
            if records := decide(loaded):
                record(self.store, loaded, self.settings, *records)
        if not loaded.ended:
            self._wake(loaded)
        return self._follow(job_id, seen)

    def _tidy(self, job: Job) -> None:
        """The worker removes the stage, and the fleet's storage is not this machine's to collect."""

    def _wake(self, job: Job) -> None:
        try:
            self._dispatcher.wake(job.id, job.created.project)
        except Unavailable as error:
            raise Unavailable(
                f"{error} Everything is recorded, but no worker was told. Then run: pact resume {job.id}"
            ) from None

    def _follow(self, job_id: str, seen: Job | None) -> Summary:
        Follower(self.store, self.observer, job_id, seen).follow(lambda job: self._dispatcher.is_due(job))
        return self.show(job_id)

    @cached_property
    def _dispatcher(self) -> "Dispatcher":
        from pactrun.fleet.dispatch import Dispatcher

        return Dispatcher(self.settings)
