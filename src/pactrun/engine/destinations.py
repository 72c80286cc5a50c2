"""Where a job lands, and the message of its commit."""

from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.jobs.job import Job
from pactrun.stage.destinations.branch import BranchLanding
from pactrun.stage.destinations.parent_stage import ParentLanding
from pactrun.stage.destinations.working_tree import TreeLanding

Destination = TreeLanding | BranchLanding | ParentLanding


def destination_of(executor: Executor) -> Destination:
    job, recorder = executor.job, executor.recorder
    if parent := job.created.parent:
        stage = executor.view(executor.take_base(None))
        return ParentLanding(stage, job.plan.pending, recorder.blobs, f"job/{parent}")
    if not (job.plan.branch and job.plan.tip):
        return TreeLanding(job.root, job.plan.pending, recorder.blobs, job.stream)
    return BranchLanding(
        recorder.store.branch(job, recorder.settings.project),
        job.plan.tip,
        job.plan.pending,
        recorder.blobs,
        _message(job),
        executor.confined,
        may_exist=job.follows_its_branch,
    )


def _message(job: Job) -> str:
    steps, titles = job.work.unlanded, [job.contract.title]
    if job.lands_by_step and steps:
        titles = [job.contract.steps[at].title for at in steps]
    elif job.created.through:
        titles += [job.contract.steps[at].title for at in steps]
    trailers = {
        "Job": job.id,
        "Step": ", ".join(str(at + 1) for at in steps) if job.lands_by_step else None,
        "Plan": job.plan.hash,
        "Verdict": job.proof.judged.verdict if job.proof.judged else None,
        "Override": job.created.override,
    }
    body = "".join(f"- {one_line(title)}\n" for title in titles[1:])
    lines = "".join(f"Pact-{name}: {one_line(value)}\n" for name, value in trailers.items() if value)
    return "\n".join(filter(None, [f"{one_line(titles[0], 72)}\n", body, lines]))
