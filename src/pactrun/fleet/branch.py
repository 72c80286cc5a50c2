"""A branch of the remote, as the destination of a fleet's job."""

from collections.abc import Mapping
from datetime import datetime

from pactrun.fleet.journal import FleetJournal
from pactrun.git.commit import fixed_identity
from pactrun.git.remote import Remote
from pactrun.journal.faults import durable
from pactrun.settings.places import Project
from pactrun.stage.destinations.branch import Branch


class RemoteBranch(Branch):
    def __init__(
        self, project: Project, name: str, remote: Remote, journal: FleetJournal, dated: datetime
    ) -> None:
        super().__init__(project, name)
        self._remote, self._journal, self._dated = remote, journal, dated
        self._fetched: str | None = None

    def head(self) -> str | None:
        if (head := super().head()) and head != self._fetched:
            self._remote.fetch(self.project.top, head)
            self._fetched = head
        return head

    def checked_out_in(self) -> None:
        """That is for the remote to object to."""

    def move(self, commit: str, head: str | None) -> None:
        with durable("landing.push"):
            self._journal.require_turn()
            self._remote.move_branch(self.project.top, self.name, commit, head)

    def identity(self) -> Mapping[str, str]:
        """Every worker makes the very same commit, so a push that arrives late changes nothing."""
        return fixed_identity(f"{self._dated.timestamp():.0f} +0000")

    def _refs(self) -> dict[str, str]:
        return self._remote.refs(self.project.top)
