"""Sending work back to the agent."""

from pactrun.core.change import Change, Effects, accumulate
from pactrun.core.text import clip
from pactrun.engine.executor import Executor
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.stage.diff import diffs
from pactrun.stage.view import View

_DIFF_ROOM = 8_000


def reopen(executor: Executor, reason: str, evidence: str) -> bool:
    """Reopen the last agent step, if it has attempts left and its last one got somewhere new."""
    job, recorder = executor.job, executor.recorder
    if (index := _last_agent_step(job)) is None or why_not_again(job):
        return False
    stage = executor.stage
    diff = "".join(diffs(job.plan.of_step(index).values(), recorder.blobs))
    feedback = f"{reason}.\n{clip(evidence.strip(), 12_000)}\n\n"
    if diff:
        feedback += (
            f"The files already have these changes of yours:\n{recorder.scrub(clip(diff, _DIFF_ROOM))}"
        )
    else:
        feedback += "You have changed no file so far."
    undone = _take_back_after(job, index, executor.view(stage.base, job.plan.changes))
    scratch = _scratch_made_after(job, index, executor.view(stage.base))
    stage.write([*undone, *(Change(path, None, None) for path in scratch)])
    reopened = r.StepReopened(index, reason, recorder.text(feedback), job.plan.hash, Effects(tuple(undone)))
    executor.keep("kept", reopened)
    return True


def why_not_again(job: Job) -> str:
    """A sentence for the refusal, if there is an agent step and it cannot be reopened."""
    if (index := _last_agent_step(job)) is None:
        return ""
    progress = job.work.steps[index]
    if any(earlier.plan_hash == job.plan.hash for earlier in progress.reopened):
        return f" Attempt {progress.attempts} of step {index + 1} made no progress."
    if progress.attempts >= (job.contract.terms.attempts or 1):
        return f" Step {index + 1} has no attempts left."
    return ""


def _last_agent_step(job: Job) -> int | None:
    done = (index for index, progress in enumerate(job.work.steps) if progress.state == "done")
    return max((index for index in done if job.contract.steps[index].kind == "agent"), default=None)


def _take_back_after(job: Job, index: int, now: View) -> list[Change]:
    """The commands after the step will run again, so they must not find their own results."""
    later: dict[str, Change] = {}
    for step in range(index + 1, len(job.work.steps)):
        accumulate(later, job.plan.of_step(step).values())
    return [Change(path, now.entry(path), change.before) for path, change in later.items()]


def _scratch_made_after(job: Job, index: int, base: View) -> set[str]:
    made: set[str] = set()
    needed: set[str] = set()
    for checkpoint in job.plan.checkpoints:
        if checkpoint.made_by:
            (made if (checkpoint.step or 0) > index else needed).update(checkpoint.made_by.effects.left)
    paths = (*needed, *job.plan.changes)
    holders = {path[: at + 1] for path in paths for at, letter in enumerate(path) if letter == "/"}
    names = (path.rstrip("/") for path in made - needed - holders)
    return {name for name in names if not base.outline(name) and name not in job.plan.changes}
