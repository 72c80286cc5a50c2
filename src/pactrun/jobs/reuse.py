"""A finished step in the form that lets it be used again."""

from pactrun.core.change import Effects
from pactrun.jobs import records as r
from pactrun.jobs.job import Job


def reusable(job: Job, index: int, *, merges: bool) -> r.Reusable | None:
    """None if the step has not finished, or if it is unknown which files it replaced."""
    progress, changes = job.work.steps[index], job.plan.of_step(index)
    if progress.state == "pending" and progress.reusable:
        return progress.reusable if merges or not progress.reusable.merges else None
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
    )
