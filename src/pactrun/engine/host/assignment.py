"""What a job tells an agent at the start of an attempt."""

from collections.abc import Callable

from pactrun.agents.assignment import Assignment
from pactrun.core.change import significant
from pactrun.core.text import clip, one_line, some
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import hosts_of

_REMEMBERED_STEPS = 40


def assignment(job: Job, read: Callable[[r.Text], str], board: str) -> Assignment:
    index, step, progress = job.current
    return Assignment(
        job.contract,
        index,
        network=hosts_of(job.contract, step),
        earlier=tuple(
            _account(job, read, earlier) for earlier in range(max(index - _REMEMBERED_STEPS, 0), index)
        ),
        changed=tuple(change.path for change in significant(job.plan.unfinished.values())),
        board=board,
        memories=progress.attempt.memories,
        granted=str(job.created.grants.get(index, "")),
        feedback=read(progress.reopened[-1].feedback) if progress.reopened else "",
    )


def _account(job: Job, read: Callable[[r.Text], str], index: int) -> str:
    step, progress = job.contract.steps[index], job.work.steps[index]
    lines = [f"Step {index + 1} ({progress.state}): {one_line(step.title, 120)}"]
    if changed := [change.path for change in significant(job.plan.of_step(index).values())]:
        lines.append(f"Changed: {some(changed, 12)}")
    if done := progress.finished:
        lines.append(clip(read(done.ran.output), 1200) if done.ran else clip(done.summary, 2000))
    return "\n".join(lines).strip()
