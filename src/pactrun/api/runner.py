"""Where a `Pact`'s jobs are kept and run: on this machine, or on a fleet's workers."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.reports.summary import Summary

if TYPE_CHECKING:
    from pactrun.reports.permissions import Permissions


class Runner(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def project_id(self) -> str: ...

    def close(self) -> None: ...

    def go_on(self, batch_id: str, observer: Observer) -> None:
        """Give the batch's jobs their turns, until each has ended or waits."""

    def pass_turns(self, batch_id: str) -> None:
        """Release and cancel those whose turn has come, and wait for none."""

    def detach_batch(self, batch_id: str) -> None:
        """As `go_on`, apart from this process."""

    def is_alive(self, job_id: str) -> bool:
        """Whether a job that the journal calls running has an engine, or will get one with nobody's help."""

    def start(self, job_id: str, created: r.Created, observer: Observer) -> Summary:
        """Journal a new job, and set it going."""

    def resume(self, job_id: str, decide: Callable[[Job], list[Record]], observer: Observer) -> Summary:
        """Journal what `decide` makes of the job, and go on until it ends or waits."""

    def watch(self, job_id: str, observer: Observer) -> Summary:
        """Show the observer the job's past, and then its present for as long as it runs."""

    def tidy(self, job: Job, observer: Observer) -> None:
        """Remove the stage of a job that was cancelled."""

    def cut_off_landings(self) -> list[str]:
        """The jobs in this project whose landing a crash cut off."""

    def finish_landings(self, observer: Observer) -> None:
        """Finish, or put back, those that have left the working tree half changed."""

    def take_back(self, job_id: str, observer: Observer) -> None:
        """Put back this one, if that can still be done."""

    def summary(self, job: Job) -> Summary: ...

    def permissions(self, job: Job, confined: r.Confined) -> "Permissions":
        """What `job` may do, in the sandbox that it got."""

    def batch_permissions(self, jobs: list[Job]) -> list["Permissions"]:
        """The same for jobs that have not started."""
