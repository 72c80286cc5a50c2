"""A note made when a landing begins, which tells after a crash whether the user has stepped in."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pactrun.core.change import Change, in_order, is_folder
from pactrun.git.command import GitError, git
from pactrun.settings.places import Project
from pactrun.stage.destinations.working_tree import aside_path, partial_name
from pactrun.stage.tree import Tree


class LandingNote:
    def __init__(self, stage: Path, project: Project, changes: Sequence[Change], holder: str) -> None:
        self._file, self._project, self._tree = stage / "landing", project, Tree(str(project.root))
        self._files = [c for c in in_order(changes) if not (is_folder(c.before) or is_folder(c.after))]
        self._changes, self._holder = changes, holder

    def write(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        stamps = {change.path: self._stamp(change.path) for change in self._files if change.before}
        self._file.write_text(json.dumps([self._branch(), stamps]))

    def shows(self) -> bool:
        """Whether any of the landing is in the tree, if only a file that it had begun to write."""
        partials = {
            os.path.join(os.path.dirname(change.path), partial_name(self._holder)) for change in self._files
        }
        partials |= {aside_path(change.path, self._holder) for change in self._changes}
        return any(map(self._tree.stat, partials)) or any(
            self._tree.entry(change.path) != change.before for change in self._changes
        )

    def objection(self) -> str | None:
        """Why the landing must not simply be finished. The note is not synced, so it may be missing."""
        found = {change.path: self._tree.entry(change.path) for change in self._files}
        # Files are written in order, so one that is missing before one that is there was taken back.
        written = [found[change.path] == change.after for change in self._files if change.after]
        untouched = [
            change.path for change in self._files if change.before and found[change.path] == change.before
        ]
        taken_back = written != sorted(written, reverse=True)
        with suppress(OSError, ValueError):
            branch, stamps = json.loads(self._file.read_text())
            if branch != self._branch():
                return "another branch has been checked out since"
            taken_back |= any(stamps.get(path) != self._stamp(path) for path in untouched)
        return "some of it has been taken back since" if taken_back else None

    def _stamp(self, path: str) -> list[int] | None:
        found = self._tree.stat(path)
        return [found.st_ino, found.st_mtime_ns] if found else None

    def _branch(self) -> str | None:
        """A detached HEAD is named by its commit."""
        if not self._project.git_dir:
            return None
        head = (self._project.git_dir / "HEAD").read_bytes()
        if b".invalid" in head:  # With reftable, that file is only a stub.
            with suppress(GitError):
                head = git(self._project.top, "symbolic-ref", "HEAD")
        return os.fsdecode(head)
