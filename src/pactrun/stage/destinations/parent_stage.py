"""Landing in the stage of a parent job.

The parent's layers must hold still while its sub-jobs run on them. So the entry in the merge queue is the
commit: later sub-jobs see the changes from there, and the parent takes them all once the last has ended.
"""

from collections.abc import Sequence

from pactrun.core.change import Change, basis_hash
from pactrun.journal import Blobs
from pactrun.stage.view import View


class ParentLanding:
    def __init__(self, stage: View, changes: Sequence[Change], blobs: Blobs, parent: str) -> None:
        """`parent` is the holder of its blobs."""
        self._stage, self._changes, self._blobs, self._parent = stage, changes, blobs, parent

    def inspect(self, *, begun: bool = False) -> tuple[str, list[str]]:
        stale = [] if begun else [c.path for c in self._changes if self._stage.entry(c.path) != c.before]
        return basis_hash((change.path, change.before) for change in self._changes), stale

    def prepare(self) -> None:
        with self._blobs.transaction():
            for entry in (entry for change in self._changes for entry in (change.before, change.after)):
                if entry and entry.blob:
                    self._blobs.hold(entry.blob, self._parent)

    def apply(self) -> None:
        """The journal has it already."""

    def put_back(self) -> None:
        """Applying it cannot fail."""

    def mismatches(self) -> list[str]:
        return []

    def remarks(self) -> list[str]:
        return []

    def moved_blobs(self) -> list[str]:
        return []
