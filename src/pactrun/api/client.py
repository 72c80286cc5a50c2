"""The public operations on jobs. Each that is `checked` stays compatible, with its arguments."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, Self

from msgspec.structs import replace

from pactrun.api import answers
from pactrun.api.arguments import Names, checked, several
from pactrun.api.local import LocalRunner
from pactrun.api.runner import Runner
from pactrun.core.change import significant
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer, cut_off
from pactrun.jobs.store import Store
from pactrun.jobs.story import unrecorded_kill
from pactrun.journal import Conflict
from pactrun.models.governor import Governor
from pactrun.reports.summary import Summary
from pactrun.settings.places import Project
from pactrun.settings.sources import Settings
from pactrun.settings.terms import parse_money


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

    def __exit__(self, *_: object) -> None:
        self.runner.close()

    @checked
    def run(
        self,
        contract: str | Path,
        *,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        reuse: str | None = None,
        checks: Names = (),
        scope: Names = (),
        context: str = "",
        tasks: Names = (),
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
        return self.start(
            job_id, replace(created, contract=told, yes=yes, review=review, tasks=several(tasks))
        )

    @checked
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
        reply = partial(answers.resumption, Governor(self.store.journal, self.settings), yes, amount, note)
        return self._continue(job, answers.if_as_shown(plan, seq, reply))

    @checked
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
        reply = partial(answers.approval, rest, assume_done, keep)
        return self._continue(job, answers.if_as_shown(plan, seq, reply))

    @checked
    def deny(self, job: str, reason: str = "", *, plan: str | None = None, seq: int | None = None) -> Summary:
        """Say no. A refused action goes back to the planner, with `reason`; anything else ends the job."""
        return self._continue(job, answers.if_as_shown(plan, seq, partial(answers.denial, reason)))

    @checked
    def answer(self, job: str, text: str, *, plan: str | None = None, seq: int | None = None) -> Summary:
        """Reply to the agent's question."""
        return self._continue(job, answers.if_as_shown(plan, seq, partial(answers.answer, text)))

    @checked
    def cancel(self, job: str) -> Summary:
        """End the job and stop its step. Nothing of it lands."""
        from pactrun.jobs.signing import record

        loaded = _top_level(self.load(job))
        if loaded.landing_begun:
            self.runner.take_back(self._movable(loaded).id, self.observer)
            loaded = self.load(job)
        printed = cut_off(self.store.folder(loaded.id), self.store.journal.blobs, loaded.stream)
        while loaded.state != "cancelled":
            if loaded.ended:
                raise PactError(f"Job {loaded.id} is already {loaded.state}.")
            if loaded.landing_begun:
                raise PactError(
                    f"Job {loaded.id} is landing, which is too late to cancel."
                    f" If that was cut off: pact resume {loaded.id}"
                )
            with suppress(Conflict):
                ending = r.Ended("cancelled", f"{answers.user_name()} cancelled it.")
                killed = unrecorded_kill(self.store, loaded)
                *_, event = record(self.store, loaded, self.settings, *printed, *killed, ending)
                self.observer.event(loaded, event, ending)
            loaded = self.load(job)
        self.runner.tidy(loaded, self.observer)
        return self.show(job)

    @checked
    def undo(self, job: str, paths: Names = (), *, yes: bool = False) -> Summary:
        """Reverse a landed job, some of its paths, or the one action `JOB.N`, as a new job."""
        from pactrun.api import starting

        self.finish_landings()
        named = re.fullmatch(r"(.*)\.([0-9]{1,9})", job)
        origin, job_id = self._movable(self.load(named[1] if named else job)), self.store.new_id()
        chosen = starting.relative_to_job(origin, self.settings.project.root, several(paths))
        created = starting.undoing(self.store, job_id, origin, int(named[2]) if named else None, chosen)
        return self.start(job_id, replace(created, yes=yes))

    @checked
    def land(
        self, job: str, *, override: str | None = None, scratch: Names = (), review: bool = False
    ) -> Summary:
        """Land an ended job's refused work, or scratch that it left, as a new job."""
        from pactrun.api import starting

        origin, job_id = self._movable(self.load(job)), self.store.new_id()
        chosen = starting.relative_to_job(origin, self.settings.project.root, several(scratch))
        created = starting.landing(self.store, job_id, origin, override, chosen)
        return self.start(job_id, replace(created, yes=not review, review=review))

    @checked
    def show(self, job: str) -> Summary:
        return self.runner.summary(self.load(job))

    @checked
    def watch(self, job: str) -> Summary:
        """Show the observer the job's past, and then its present, until it ends, waits or is interrupted."""
        return self.runner.watch(self.store.find(job), self.observer)

    @checked
    def receipt(self, job: str) -> dict[str, Any]:
        """The signed receipt: a DSSE envelope."""
        from pactrun.jobs.signing import envelope_of

        return envelope_of(self.store, self.load(job), self.settings)

    @checked
    def jobs(self, *, unfinished: bool = False, last: int = 20) -> list[Summary]:
        """This project's latest jobs, newest first. With `unfinished`, only those that have not ended."""
        which = Which(project=self.project_id, ended=False if unfinished else None)
        return [self.show(each.job) for each in self.store.listings(which, last)]

    @checked
    def diff(self, job: str) -> str:
        """The job's changes, landed or not, as a patch."""
        from pactrun.stage.diff import diffs

        plan = self.load(job).plan
        changes = plan.redacted(significant(plan.ordered))
        return "".join(diffs(changes, self.store.journal.blobs, binary=True))

    # The rest serves Pact's own commands and pages.

    @cached_property
    def runner(self) -> Runner:
        return LocalRunner(self.settings)

    @property
    def store(self) -> Store:
        return self.runner.store

    @property
    def project_id(self) -> str:
        return self.runner.project_id

    def load(self, job: str) -> Job:
        return self.store.load(self.store.find(job))

    def start(self, job_id: str, created: r.Created) -> Summary:
        return self.runner.start(job_id, created, self.observer)

    def finish_landings(self) -> None:
        self.runner.finish_landings(self.observer)

    def _continue(self, job: str, reply: answers.Reply) -> Summary:
        from pactrun.models.keys import refuse_keys

        def decide(loaded: Job) -> list[Record]:
            if records := reply(self._movable(loaded)):
                refuse_keys(self.settings, repr(records))  # The journal must hold no provider key.
            return records

        return self.runner.resume(self.store.find(job), decide, self.observer)

    def _movable(self, job: Job) -> Job:
        """`job`, unless acting on it from here would do something that the caller cannot mean."""
        here = self.settings.project
        if not (job.root.is_dir() or job.created.remote):
            raise UsageError(
                f"Job {job.id} belongs to {job.root}, which is gone. If the project was moved, run any pact"
                " command in its new place, and then try again."
            )
        if (
            _top_level(job).created.project == here.identity()
            and Project.find(job.root, self.settings.home).common_dir != here.common_dir
        ):
            raise UsageError(f"Job {job.id} belongs to {job.root}, and this project is a copy of that.")
        return job


def _top_level(job: Job) -> Job:
    if job.created.parent:
        raise UsageError(f"Job {job.id} is a sub-job. Name its parent, {job.created.parent}, instead.")
    return job
