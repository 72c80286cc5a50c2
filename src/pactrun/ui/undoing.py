"""The Undo button: whether a job has one, and where it leads."""

from pactrun.api import Pact
from pactrun.core.change import Change, significant
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.stage.tree import Tree


def is_undone(store: Store, job: Job) -> bool:
    """Whether an undo has landed, and none of the job's work is left. An undo may be of some paths only."""
    if not store.latest(_undos_of(job)):
        return False
    tree, taken_back = Tree(str(job.root)), _taken_back(store, job)

    def is_gone(change: Change) -> bool:
        now = tree.entry(change.path)
        return now == change.before or (change in taken_back and now != change.after)

    return all(map(is_gone, significant(job.plan.ordered)))


def _taken_back(store: Store, job: Job) -> set[Change]:
    """The changes that an undo has reversed, unless that was undone in its turn."""
    undos = (store.load(each.job) for each in store.listings(_undos_of(job)))
    return {
        change.reversed() for each in undos for change in set(each.plan.ordered) - _taken_back(store, each)
    }


def _undos_of(job: Job) -> Which:
    return Which(origin=job.id, kinds=("undo",), states=("landed",))


def undo(pact: Pact, job_id: str) -> str:
    """An undo stops at once, to show its plan and ask. A second press leads to the same question."""
    for each in pact.store.listings(Which(origin=job_id, kinds=("undo",), states=("waiting",))):
        if each.title.startswith(f"Undo {job_id}:"):  # Not one of some paths, or of one action.
            return each.job
    return pact.undo(job_id).job
