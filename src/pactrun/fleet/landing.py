"""Landing as one commit on a new branch of the remote.

Every worker makes the very same commit of a plan. So whoever finds it on the branch knows that it has been
pushed, whichever worker did that and however it ended.
"""

from collections.abc import Sequence
from functools import cached_property

from pactrun.core.change import basis_hash
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.remote import Remote
from pactrun.git.commit import commit_tree, fixed_identity
from pactrun.git.filters import Confined
from pactrun.jobs.job import Job
from pactrun.journal.faults import durable
from pactrun.settings.places import Project
from pactrun.stage.destinations.branch import BranchLanding, in_the_way


class RemoteLanding(BranchLanding):
    def __init__(
        self,
        remote: Remote,
        journal: FleetJournal,
        project: Project,
        job: Job,
        message: str,
        confined: Confined,
    ) -> None:
        created = job.created
        assert created.branch and created.revision
        super().__init__(
            project, created.branch, created.revision, job.plan.ordered, journal.blobs, message, confined
        )
        self._remote, self._journal, self._dated = remote, journal, job.created_at

    def inspect(self, *, begun: bool = False) -> tuple[str, list[str]]:
        refs = self._remote.refs(self._project.top)
        taken: Sequence[str] = () if refs.get(self._ref) == self._commit else in_the_way(refs, self._branch)
        basis = basis_hash((change.path, change.before) for change in self._changes)
        return basis, [f"branch {name}" for name in taken]

    def apply(self) -> None:
        if not self._is_there():
            with durable("landing.push"):
                self._journal.require_turn()
                self._remote.create_branch(self._project.top, self._branch, self._commit)

    def _is_there(self) -> bool:
        return self._remote.refs(self._project.top).get(self._ref) == self._commit

    @cached_property
    def _commit(self) -> str:
        identity = fixed_identity(f"{self._dated.timestamp():.0f} +0000")
        return commit_tree(self._project.top, self._tree, self._revision, self._message, identity)
