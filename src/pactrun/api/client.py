"""The public operations on jobs. Each that is `checked` stays compatible, with its arguments."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from msgspec.structs import replace

from pactrun.api import answers
from pactrun.api.arguments import Names, checked, several, several_paths
from pactrun.api.local import LocalRunner
from pactrun.api.runner import Runner
from pactrun.core.change import Change, significant
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.core.text import one_line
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

if TYPE_CHECKING:
    from pactrun.api.brief import Brief
    from pactrun.api.destination import Destination
    from pactrun.reports.batch import BatchSummary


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
        onto: str | None = None,
        pr: bool = False,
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
        from pactrun.api import brief
        from pactrun.api.destination import Destination

        self.settings.project.require_stageable(self.settings.home)
        read = brief.read_alone(self.settings, contract, checks, scope, terms)
        job_id, old = self.store.new_id(), self.load(reuse) if reuse else None
        if old and old.root != self.settings.project.root:
            raise UsageError(f"Job {old.id} ran in {old.root}, so its steps cannot be reused here.")
        created = self._new_job(job_id, read, Destination.of(branch, onto, pr).for_job(job_id, read.path))
        if old:
            from pactrun.api.revising import reusing

            created = reusing(self.store, job_id, old, created)
        told = replace(created.contract, context=f"{created.contract.context}\n\n{context}".strip())
        return self.start(
            job_id, replace(created, contract=told, yes=yes, review=review, tasks=several(tasks))
        )

    @checked
    def run_batch(
        self,
        contracts: Path | Sequence[Path],
        *,
        jobs: int = 3,
        yes: bool = False,
        review: bool = False,
        branch: str | None = None,
        onto: str | None = None,
        pr: bool = False,
        checks: Names = (),
        scope: Names = (),
        **terms: Any,
    ) -> "BatchSummary":
        """Run a job for each contract, also in a folder, `jobs` at a time, until all have ended or wait."""
        from pactrun.api.destination import Destination

        place, briefs = Destination.of(branch, onto, pr), self.read_batch(contracts, checks, scope, terms)
        return self.resume_batch(self.create_batch(briefs, place, jobs, yes=yes, review=review))

    @checked
    def resume_batch(self, batch: str, *, yes: bool = False) -> "BatchSummary":
        """Continue every job of a batch that can go on. `yes` approves them all, as at the start."""
        batch = self._batch_id(batch)
        self._answer_all(
            batch, partial(answers.batch_resumption, Governor(self.store.journal, self.settings), yes)
        )
        self.runner.go_on(batch, self.observer)
        return self.show_batch(batch)

    @checked
    def watch_batch(self, batch: str) -> "BatchSummary":
        from pactrun.jobs.batch import load
        from pactrun.jobs.following import follow_batch

        follow_batch(self.store, load(self.store, self._batch_id(batch)), self.observer, self.runner.is_alive)
        return self.show_batch(batch)

    @checked
    def show_batch(self, batch: str) -> "BatchSummary":
        from pactrun.jobs.batch import load
        from pactrun.reports.batch import batch_summary

        return batch_summary(self.store, load(self.store, self._batch_id(batch)), self.settings)

    @checked
    def cancel_batch(self, batch: str) -> "BatchSummary":
        """End each job that has not ended. What has landed stays."""
        jobs = self.show_batch(batch).jobs
        for job in sorted(jobs, key=lambda job: job.state != "queued"):  # So that none gets a turn meanwhile.
            if not self.load(job.job).ended:
                with suppress(PactError):  # It has just ended, or is landing.
                    self.cancel(job.job)
        return self.show_batch(batch)

    @checked
    def tell(self, job: str, text: str) -> Summary:
        """Give the agent a note, which it hears at its next turn or run, and in every later step."""
        from pactrun.jobs.inbox import post
        from pactrun.models.keys import refuse_keys

        refuse_keys(self.settings, text)
        post(self.store, _top_level(self.load(job)).id, answers.user_name(), text)
        return self.show(job)

    @checked
    def revise(
        self, job: str, text: str | None = None, *, yes: bool = False, review: bool = False
    ) -> Summary:
        """Go on from a job's result, as a new job: with feedback, or else at the step that stopped."""
        return self.go_on_from(self.load(job), text, yes=yes, review=review)

    @checked
    def shell(self, job: str, command: Names = (), *, keep: bool = False) -> int:
        """Run a shell, or one command, in the sandbox on the job's result. Returns its exit code."""
        from pactrun.api.revising import require_editable
        from pactrun.api.shell import try_result

        loaded = self._movable(self.load(job))
        if keep:
            require_editable(self.store, loaded)
        argv = ("/bin/sh", "-c", command) if isinstance(command, str) else command
        code, edits = try_result(self.store, loaded, self.settings, self.observer, argv, keep=keep)
        if edits and loaded.ended:
            self.go_on_from(loaded, None, yes=False, review=True, edits=edits)
        elif edits:
            self._continue(
                job, answers.if_as_shown(None, loaded.seq, partial(answers.edit, self.store, edits))
            )
        return code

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
        reply = partial(answers.resumption, Governor(self.store.journal, self.settings), yes, amount)

        def noted(loaded: Job) -> list[Record]:
            records = answers.if_as_shown(plan, seq, reply)(loaded)
            if note is not None:
                self.tell(loaded.id, note)
            return records

        return self._continue(job, noted)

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
        """End the job and stop its step. Nothing more of it lands."""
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
        if loaded.created.member:
            self.runner.pass_turns(loaded.created.member.batch)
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
        self,
        job: str,
        *,
        through: int | None = None,
        override: str | None = None,
        scratch: Names = (),
        review: bool = False,
    ) -> Summary:
        """Land an ended job's first steps, its refused work or scratch that it left, as a new job."""
        from pactrun.api import starting

        origin, job_id = self._movable(self.load(job)), self.store.new_id()
        chosen = starting.relative_to_job(origin, self.settings.project.root, several(scratch))
        created = starting.landing(self.store, job_id, origin, override, chosen, through)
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
    def diff(self, job: str, *, step: int | None = None) -> str:
        """The job's changes, landed or not, as a patch. `step` is counted from 1."""
        from pactrun.stage.diff import diffs

        return "".join(diffs(self.changes(job, step), self.store.journal.blobs, binary=True))

    # The rest serves Pact's own commands and pages.

    def changes(self, job: str, step: int | None) -> list[Change]:
        loaded = self.load(job)
        if step is None:
            return loaded.plan.redacted(significant(loaded.plan.whole))
        if not 0 < step <= len(loaded.work.steps):
            raise UsageError(f"Job {loaded.id} has no step {step}. It has {len(loaded.work.steps)}.")
        while step - 1 in loaded.created.landed and loaded.created.origin:
            loaded = self.load(loaded.created.origin)
        return loaded.plan.redacted(significant(loaded.changes_of_step(step - 1)))

    def read_batch(
        self, contracts: Path | Sequence[Path], checks: Names, scope: Names, terms: Mapping[str, Any]
    ) -> dict[Path, "Brief"]:
        from pactrun.api.batches import contract_files
        from pactrun.api.brief import read_brief

        files = contract_files(self.settings.project.root, several_paths(contracts))
        return {file: read_brief(self.settings, file, checks, scope, terms) for file in files}

    def create_batch(
        self,
        briefs: dict[Path, "Brief"],
        destination: "Destination",
        at_once: int,
        *,
        yes: bool,
        review: bool,
    ) -> str:
        """Journal a batch, and start none of it."""
        from pactrun.api.batches import plan_batch
        from pactrun.jobs.batch import create

        batch, jobs = plan_batch(self.store, briefs, destination, at_once, self._new_job)
        create(self.store, batch, {job: replace(each, yes=yes, review=review) for job, each in jobs.items()})
        return batch.id

    def approve_batch(self, batch: str) -> None:
        """Say yes to its contracts, as --yes would have. It starts none of them."""
        self._answer_all(batch, answers.batch_approval)

    def detach(self, job: str) -> Summary:
        from pactrun.api.detaching import detach

        detach(self.store, self.settings.environ, job, [self.load(job)])
        return self.show(job)

    def go_on_from(
        self, old: Job, text: str | None, *, yes: bool, review: bool, edits: Sequence[Change] = ()
    ) -> Summary:
        from pactrun.api.revising import revision
        from pactrun.jobs.signing import record
        from pactrun.models.keys import refuse_keys

        refuse_keys(self.settings, text or "")
        job_id = self.store.new_id()
        created = self._admit(revision(self.store, job_id, self._movable(old), text, edits))
        if not old.ended:
            with self.store.own(old.id):  # If it has moved on since it was read, this is a conflict.
                record(self.store, old, self.settings, r.Ended("cancelled", f"Job {job_id} revises it."))
            self.runner.tidy(old, self.observer)
        return self.start(job_id, replace(created, yes=yes or created.yes, review=review or created.review))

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

    def _new_job(self, job_id: str, brief: "Brief", destination: "Destination") -> r.Created:
        from pactrun.api.starting import from_brief

        return from_brief(self.store, self.settings, job_id, brief, destination)

    def _admit(self, created: r.Created) -> r.Created:
        from pactrun.api.starting import ready, with_newer_head

        settings = Settings(Path(created.root), self.settings.environ)
        return ready(self.store, settings, with_newer_head(settings.project, created))

    def _answer_all(self, batch: str, reply: answers.Reply) -> None:
        from pactrun.jobs.batch import load

        with self.store.journal.transaction():
            for job in map(self.store.load, load(self.store, batch).jobs):
                if self.store.state(job.id, job.state) != "running" and (
                    records := reply(self._movable(job))
                ):
                    self.store.append(job, *records)

    def _batch_id(self, name: str) -> str:
        from pactrun.jobs.batch import find

        if batch := find(self.store, name):
            return batch
        raise UsageError(f'There is no batch "{one_line(name, 80)}".')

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
