"""Trying a job's result, and keeping what a person changes there."""

from collections.abc import Sequence

from pactrun.core.change import Change
from pactrun.core.errors import PactError, UsageError
from pactrun.engine.given_plans import hold_contents
from pactrun.engine.shell import shell_on
from pactrun.git.remote import Remote
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.scope import allowed_part, objection_to
from pactrun.jobs.store import Store
from pactrun.settings.sources import Settings


def try_result(
    store: Store, job: Job, settings: Settings, observer: Observer, argv: Sequence[str], *, keep: bool
) -> tuple[int, tuple[Change, ...]]:
    """The command's exit code and, to `keep`, its changes."""
    if not (job.began and job.contract.steps):
        raise UsageError(f"Job {job.id} has run no step, so it has no result to try.")
    if store.state(job.id, job.state) == "running":
        raise UsageError(f"Job {job.id} is running, so it has no result yet. Follow it: pact watch {job.id}")
    blobs = store.journal.blobs
    if not all(blobs.has(c.after.blob) for c in job.unlanded_changes if c.after and c.after.blob):
        raise PactError(f"The contents of the files of job {job.id} are no longer stored (see pact gc).")
    if job.created.remote and job.plan.tip:
        Remote.of(settings).fetch(settings.project.top, job.plan.tip)
    with shell_on(store, job, Settings(job.root, settings.environ), observer) as shell:
        code = shell.attach(argv)
        edits = shell.edits() if keep else ()
        if objection := objection_to(job.contract.scope, edits):
            observer.notice(f"Not kept: {objection}.")
        edits = tuple(allowed_part(job.contract.scope, edits))
        hold_contents(edits, blobs, job.stream)
    return code, edits
