"""An open project: what `Pact` is built on, and what Pact's own commands and pages use beside it."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from pactrun.api import answers
from pactrun.api.arguments import Names, several_paths
from pactrun.api.local import LocalRunner
from pactrun.api.runner import Runner
from pactrun.core.change import Change, significant
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.reports.summary import Summary
from pactrun.settings.places import Project
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.api.brief import Brief
    from pactrun.api.destination import Destination


class OpenProject:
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
        return self.runner.summary(self.load(job))

    def go_on_from(
        self, old: Job, text: str | None, *, yes: bool, review: bool, edits: Sequence[Change] = ()
    ) -> Summary:
        from pactrun.api.revising import revision
        from pactrun.models.keys import refuse_keys

        refuse_keys(self.settings, text or "")
        job_id = self.store.new_id()
        created = self._admit(revision(self.store, job_id, self._movable(old), text, edits))
        try:
            return self.start(
                job_id, replace(created, yes=yes or created.yes, review=review or created.review)
            )
        finally:
            if not old.ended and (now := self.load(old.id)).ended:
                self.runner.tidy(now, self.observer)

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

    def keep_edits(self, job: Job, edits: tuple[Change, ...]) -> None:
        """If the job cannot take them after all, they are saved as a patch."""
        from pactrun.stage.diff import diffs

        patch = "".join(diffs(significant(edits), self.store.journal.blobs, binary=True))
        (saved := self.store.home / f"edits-{job.id}-{self.store.new_id()}.patch").write_bytes(
            os.fsencode(patch)
        )
        try:
            if job.ended:
                self.go_on_from(job, None, yes=False, review=True, edits=edits)
            else:
                self._continue(
                    job.id, answers.if_as_shown(None, job.seq, partial(answers.edit, self.store, edits))
                )
        except PactError as error:
            raise PactError(f"{error} Your changes are saved in {saved}, for git apply.") from error
        saved.unlink()

    def _new_job(self, job_id: str, brief: "Brief", destination: "Destination") -> r.Created:
        from pactrun.api.starting import from_brief

        return from_brief(self.store, self.settings, job_id, brief, destination)

    def _admit(self, created: r.Created) -> r.Created:
        from pactrun.api.starting import ready, with_newer_head

        settings = Settings(Path(created.root), self.settings.environ)
        return ready(self.store, settings, with_newer_head(settings.project, created))

    def _answer_all(self, batch: str, reply: answers.Reply) -> None:
        from pactrun.jobs.batch import latest_jobs, load

        with self.store.journal.transaction():
            for job in map(self.store.load, latest_jobs(self.store, load(self.store, batch)).values()):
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
            top_level(job).created.project == here.identity()
            and Project.find(job.root, self.settings.home).common_dir != here.common_dir
        ):
            raise UsageError(f"Job {job.id} belongs to {job.root}, and this project is a copy of that.")
        return job


def top_level(job: Job) -> Job:
    if job.created.parent:
        raise UsageError(f"Job {job.id} is a sub-job. Name its parent, {job.created.parent}, instead.")
    return job
