"""Sending work back to the agent."""

import os
from functools import partial

from pactrun.core.change import Change, Effects, accumulate
from pactrun.core.text import clip
from pactrun.jobs import records as r
from pactrun.jobs.engine import Engine
from pactrun.jobs.job import Job
from pactrun.stage.diff import unified_diff
from pactrun.stage.merge import MergeConflict, three_way
from pactrun.stage.tree import Tree

_DIFF_ROOM = 8_000


def reopen(engine: Engine, reason: str, evidence: str) -> bool:
    """Reopen the last agent step, if it has attempts left and its last one got somewhere new."""
    job = engine.job
    if (index := _last_agent_step(job)) is None or why_not_again(job):
        return False
    progress = job.steps[index]
    diff = "".join(unified_diff(change, engine.blobs) for change in progress.changes.values())
    feedback = f"{reason}.\n{clip(evidence.strip(), 12_000)}\n\n"
    if diff:
        feedback += f"The files already have these changes of yours:\n{engine.scrub(clip(diff, _DIFF_ROOM))}"
    else:
        feedback += "You have changed no file so far."

    try:
        undone = _take_back_after(engine, index)
    except MergeConflict:
        return False
    engine.stage.write([*undone, *(Change(path, None, None) for path in _scratch_made_after(job, index))])
    engine.keep(
        "kept", r.StepReopened(index, reason, engine.text(feedback), job.plan_hash, Effects(tuple(undone)))
    )
    return True


def _take_back_after(engine: Engine, index: int) -> list[Change]:
    """The commands after the step will run again, so they must not find their own results.

    A merge may have put the user's edits into the same files since, and those have to stay.
    """
    job, later, undone = engine.job, dict[str, Change](), []
    for step in job.steps[index + 1 :]:
        accumulate(later, step.changes.values())
    store = partial(engine.blobs.put_file, holder=job.stream)
    for path, change in later.items():
        now = job.changes[path].after if path in job.changes else Tree(str(job.root)).entry(path, store)
        back = (
            change.before
            if now == change.after
            else three_way(change.after, now, change.before, engine.blobs, job.stream)
        )
        undone.append(Change(path, now, back))
    return undone


def why_not_again(job: Job) -> str:
    """A sentence for the refusal, if there is an agent step and it cannot be reopened."""
    if (index := _last_agent_step(job)) is None:
        return ""
    progress = job.steps[index]
    if any(earlier.plan_hash == job.plan_hash for earlier in progress.reopened):
        return f" Attempt {progress.attempts} of step {index + 1} made no progress."
    if progress.attempts >= (job.contract.terms.attempts or 1):
        return f" Step {index + 1} has no attempts left."
    return ""


def _last_agent_step(job: Job) -> int | None:
    done = (index for index, progress in enumerate(job.steps) if progress.state == "done")
    return max((index for index in done if job.contract.steps[index].kind == "agent"), default=None)


def _scratch_made_after(job: Job, index: int) -> set[str]:
    made: set[str] = set()
    needed: set[str] = set()
    for done, _ in job.kept:
        if isinstance(done, r.StepFinished | r.SetupFinished):
            (made if isinstance(done, r.StepFinished) and done.step > index else needed).update(
                done.effects.left
            )
    holders = {
        path[: at + 1] for path in (*needed, *job.changes) for at, letter in enumerate(path) if letter == "/"
    }
    return {
        path.rstrip("/")
        for path in made - needed - holders
        if not os.path.lexists(job.root / path) and path not in job.changes
    }
