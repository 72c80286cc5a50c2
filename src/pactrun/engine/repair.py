"""Sending work back to the agent."""

from pactrun.core.change import Change, Effects, accumulate
from pactrun.core.text import clip
from pactrun.engine.executor import Executor
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.reuse import reusable, to_run_again
from pactrun.stage.diff import diffs
from pactrun.stage.view import View

_DIFF_ROOM = 8_000
_MOST_CRASHES_ALIKE = 3


def reopen(executor: Executor, reason: str, evidence: str, blamed: int | None = None) -> bool:
    """Reopen the step that can mend this, if it has attempts left and its last one got somewhere new."""
    job = executor.job
    if (index := step_to_repair(job, blamed)) is None or why_not_again(job, blamed):
        return False
    send_back(executor, r.Repair(index, "check", reason, evidence))
    return True


def send_back(executor: Executor, repair: r.Repair) -> None:
    """The agent finds its own changes in place, and none of a later step's."""
    job, recorder, stage, index = executor.job, executor.recorder, executor.stage, repair.step
    diff = "".join(diffs(job.plan.of_step(index).values(), recorder.blobs))
    feedback = f"{repair.reason}.\n{clip(repair.evidence.strip(), 12_000)}\n\n"
    if diff:
        feedback += (
            f"The files already have these changes of yours:\n{recorder.scrub(clip(diff, _DIFF_ROOM))}"
        )
    else:
        feedback += "You have changed no file so far."
    later = {at: reusable(job, at, merges=True) for at in job.work.unlanded if at > index}
    undone = undoing_steps_after(executor, index)
    scratch = _scratch_made_after(job, index, executor.view(stage.base))
    stage.write([*undone, *(Change(path, None, None) for path in scratch)])
    reopened = r.StepReopened(
        index,
        repair.reason,
        recorder.text(feedback),
        job.plan.hash,
        Effects(tuple(undone)),
        repair.cause,
        {
            at: old if old.merges else to_run_again(old)
            for at, old in later.items()
            if old and (old.merges or old.edits)
        },
    )
    executor.keep("kept", reopened)


def try_again(executor: Executor, reason: str) -> str | None:
    """After a crash or a hang, start the running step again from the last checkpoint. Returns why not."""
    job, recorder, (index, _, progress) = executor.job, executor.recorder, executor.job.current
    alike = 1 + sum(each.cause == "crash" and each.reason == reason for each in progress.reopened)
    if progress.attempts - progress.spared >= (job.contract.terms.attempts or 1):
        return " It has no attempts left." if progress.reopened else ""
    if alike >= _MOST_CRASHES_ALIKE:
        return f" That happened {alike} times, so it makes no progress."
    earlier = [recorder.read(each.feedback) for each in progress.reopened if each.cause != "crash"][-1:]
    feedback = "\n\n".join([f"{reason}. What that attempt changed was dropped.", *earlier])
    undone = Effects(tuple(change.reversed() for change in job.plan.unfinished.values()))
    executor.stage.discard()
    executor.keep(
        "kept", r.StepReopened(index, reason, recorder.text(feedback), job.plan.hash, undone, "crash")
    )
    return None


def step_to_repair(job: Job, blamed: int | None = None) -> int | None:
    """The agent step that is to blame, or the first after it that could make up for it, or the last."""
    steps = [at for at in job.work.unlanded if job.contract.steps[at].kind == "agent"]
    if not steps or job.created.through:
        return None
    return next((at for at in steps if blamed is not None and at >= blamed), steps[-1])


def why_not_again(job: Job, blamed: int | None = None) -> str:
    """A sentence for the refusal, if there is an agent step and it cannot be reopened."""
    if (index := step_to_repair(job, blamed)) is None:
        return ""
    progress = job.work.steps[index]
    if any(each.cause == "check" and each.plan_hash == job.plan.hash for each in progress.reopened):
        return f" Attempt {progress.attempts} of step {index + 1} made no progress."
    if progress.attempts - progress.spared >= (job.contract.terms.attempts or 1):
        return f" Step {index + 1} has no attempts left."
    return ""


def undoing_steps_after(executor: Executor, index: int) -> list[Change]:
    job, later = executor.job, dict[str, Change]()
    now = executor.view(executor.stage.base, job.plan.changes)
    for step in range(index + 1, len(job.work.steps)):
        accumulate(later, job.plan.of_step(step).values())
    return [Change(path, now.entry(path), change.before) for path, change in later.items()]


def _scratch_made_after(job: Job, index: int, base: View) -> set[str]:
    """The commands after the step will run again, so they must not find their own results."""
    made: set[str] = set()
    needed: set[str] = set()
    for checkpoint in job.plan.checkpoints:
        if checkpoint.made_by:
            (made if (checkpoint.step or 0) > index else needed).update(checkpoint.made_by.effects.left)
    paths = (*needed, *job.plan.changes)
    holders = {path[: at + 1] for path in paths for at, letter in enumerate(path) if letter == "/"}
    names = (path.rstrip("/") for path in made - needed - holders)
    return {name for name in names if not base.outline(name) and name not in job.plan.changes}
