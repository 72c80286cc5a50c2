"""What a task at the prompt is told of the tasks before it, so that "why that?" has a meaning."""

from collections.abc import Sequence

from pactrun.api.client import Pact
from pactrun.core.text import clip, some
from pactrun.jobs.index import Which

_RECALLED_TASKS = 4


def context_from(pact: Pact, earlier: Sequence[str]) -> str:
    """`earlier` are the ids of the conversation's jobs, oldest first."""
    if not earlier:
        return ""
    recalled = [_recollection(pact, job_id) for job_id in earlier[-_RECALLED_TASKS:]]
    return "\n\n".join(["Earlier tasks in this conversation, oldest first:", *recalled])


def _recollection(pact: Pact, job_id: str) -> str:
    job, summary = pact.load(job_id), pact.show(job_id)
    task = job.contract.steps[0].text if job.created.kind == "task" else job.contract.title
    undone = pact.store.latest(Which(origin=job.id, kinds=("undo",), states=("landed",)))
    outcome = "undone by the user" if undone else summary.state
    changed = some(change.path for change in summary.changes) if summary.state == "landed" else ""
    said = next((step.finished.summary for step in reversed(job.work.steps) if step.finished), "")
    result = f"{outcome}; changed {changed or 'nothing'}. {clip(said, 1_500)}"
    return f"Task: {clip(task, 1_000)}\nResult: {result.strip()}"
