"""The Undo button: whether a job has one, and where it leads."""

from pactrun.api import Pact
from pactrun.core.change import significant
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.stage.tree import Tree


def is_undone(store: Store, job: Job) -> bool:
    """An undo may be of some paths only, or be undone in its turn, so the files have the last word."""
    if not store.latest(Which(origin=job.id, kinds=("undo",), states=("landed",))):
        return False
    tree = Tree(str(job.root))
    return all(tree.entry(change.path) != change.after for change in significant(job.plan))


def undo(pact: Pact, job_id: str) -> str:
    """An undo stops at once, to show its plan and ask. A second press leads to the same question."""
    for each in pact.store.listings(Which(origin=job_id, kinds=("undo",), states=("waiting",))):
        if each.title.startswith(f"Undo {job_id}:"):  # Not one of some paths, or of one action.
            return each.job
    return pact.undo(job_id).job
