"""A finished step in the form that lets it be used again."""

from msgspec.structs import replace

from pactrun.core.change import Effects
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.stage.caches import is_disposable


def to_run_again(step: r.Reusable) -> r.Reusable:
    """It is never reused, and keeps a person's edits, and that it has reached the network."""
    return replace(step, inputs=None, merges=False)


def for_its_scratch(job: Job, index: int) -> r.Reusable | None:
    """A command that has landed, and left ignored files which later steps may need."""
    progress = job.work.steps[index]
    if progress.state == "pending":
        return progress.reusable
    if not (done := progress.finished) or not done.ran or all(map(is_disposable, done.effects.left)):
        return None
    return r.Reusable("", Effects(left=done.effects.left), done.ran, progress.reached_network, merges=True)


def reusable(job: Job, index: int, *, merges: bool) -> r.Reusable | None:
    """None if the step has not finished or is not whole, or if it is unknown which files it replaced."""
    progress, changes = job.work.steps[index], job.plan.of_step(index)
    if progress.state == "pending" and progress.reusable:
        return progress.reusable if merges or not progress.reusable.merges else None
    if index in job.work.stripped:
        return None
    if progress.state != "done" or not (done := progress.finished) or job.plan.unanchored & changes.keys():
        return None
    return r.Reusable(
        done.summary,
        Effects(tuple(changes.values()), done.effects.left),
        done.ran,
        progress.reached_network,
        job.plan.inputs_of(index),
        # A command's output follows from its input, and costs nothing to make again.
        merges=merges and job.contract.steps[index].kind == "agent",
        edits=progress.edits,
    )
