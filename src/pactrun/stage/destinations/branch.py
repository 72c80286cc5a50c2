"""Landing as one commit on a branch."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Change, Entry, basis_hash, is_folder, parents, significant
from pactrun.core.errors import PactError, UsageError
from pactrun.core.text import one_line, some
from pactrun.git.command import GitError, git
from pactrun.git.commit import PrivateIndex, commit_tree, users_identity
from pactrun.git.config import commit_hooks
from pactrun.git.filters import Confined, Filters
from pactrun.git.listing import SUBMODULE, TreeEntry, commit_files
from pactrun.journal import Blobs
from pactrun.journal.faults import durable
from pactrun.settings.places import Project
from pactrun.stage.tree import write_entry


def starting_revision(project: Project, branch: str, *, onto: bool = False) -> str:
    """The commit to start from: HEAD or, `onto` a branch that exists, its tip."""
    flag = "--onto" if onto else "--branch"
    if not project.git_dir:
        raise UsageError(f"{flag} needs a git repository, and {project.root} is not in one.")
    require_branch_name(project, branch)
    place = Branch(project, branch)
    tip = place.head() if onto else None
    if not tip and (taken := place.in_the_way()):
        advice = f" To add to it: --onto {branch}" if taken == [branch] else ""
        raise UsageError(
            f"Branch {taken[0]} exists, so {branch} cannot be made. Choose another name.{advice}"
        )
    if tip and (folder := place.checked_out_in()):
        raise UsageError(
            f"Branch {branch} is checked out in {folder}, and moving it would leave the files there behind."
            " Switch to another branch there first."
        )
    try:
        start = tip or git(project.top, "rev-parse", "--verify", "HEAD^{commit}").decode().strip()
    except GitError:
        raise UsageError(f"{flag} starts from HEAD, and this repository has no commit yet.") from None
    if project.prefix and not git(project.top, "ls-tree", start, "--", project.prefix):
        where = branch if tip else "HEAD"
        raise UsageError(
            f"{flag} starts from {where}, which has no folder {project.prefix}. Commit it first."
        )
    return start


def require_branch_name(project: Project, branch: str) -> None:
    try:
        if git(project.top, "check-ref-format", "--branch", branch).strip() == os.fsencode(branch):
            return
    except GitError as error:
        if error.status is None:
            raise UsageError(f"A branch needs git. {error}") from None
    raise UsageError(f'"{one_line(branch)}" is not a name that git allows for a branch.')


def in_the_way(refs: Iterable[str], branch: str) -> list[str]:
    """The branches that keep `branch` from being made. Refs are files, so `a` and `a/b` cannot both exist."""
    existing = (ref.removeprefix("refs/heads/") for ref in refs if ref.startswith("refs/heads/"))
    return [name for name in existing if f"{name}/".startswith(f"{branch}/") or branch.startswith(f"{name}/")]


class CannotLand(PactError):
    """The destination cannot hold this plan, now or later."""


class Branch:
    """A branch of the project's own repository. It need not exist yet."""

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name, self.ref = project, name, f"refs/heads/{name}"

    def head(self) -> str | None:
        return self._refs().get(self.ref)

    def in_the_way(self) -> list[str]:
        return in_the_way(self._refs(), self.name)

    def checked_out_in(self) -> str | None:
        listed = git(self.project.top, "for-each-ref", "--format=%(worktreepath)", self.ref)
        return os.fsdecode(listed).strip("\n") or None

    def move(self, commit: str, head: str | None) -> None:
        """Git refuses, unless the branch is still at `head`."""
        with durable("landing.branch"):
            command = ("update-ref", "-m", "pact", self.ref, commit, head or "")
            git(self.project.top, *command, config={"core.fsync": "reference"})

    def identity(self) -> Mapping[str, str]:
        return users_identity(self.project.top)

    def _refs(self) -> dict[str, str]:
        listed = git(self.project.top, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads")
        pairs = (line.rpartition(" ") for line in os.fsdecode(listed).split("\n") if line)
        return {ref: commit for ref, _, commit in pairs}


class BranchLanding:
    def __init__(
        self,
        branch: Branch,
        revision: str,
        changes: Sequence[Change],
        blobs: Blobs,
        message: str,
        confined: Confined,
        *,
        may_exist: bool,
    ) -> None:
        """The commit goes on top of `revision`."""
        self._branch, self._project, self._revision = branch, branch.project, revision
        self._changes, self._blobs, self._message = changes, blobs, message
        self._confined, self._may_exist = confined, may_exist

    def inspect(self, *, begun: bool = False) -> tuple[str, list[str]]:
        """A commit cannot change, so the plan is stale only if the branch has moved or its name is taken."""
        branch, taken = self._branch, list[str]()
        if not (begun and self.commit()):
            head = branch.head() if self._may_exist else None
            is_free = head == self._revision and not branch.checked_out_in()
            taken = [] if is_free else branch.in_the_way()
        return basis_hash((c.path, c.before) for c in self._changes), [f"branch {name}" for name in taken]

    def prepare(self) -> None:
        files = commit_files(self._project.top, self._revision)
        for change in self._changes:
            path = self._project.prefix + change.path
            if inside := next((up for up in (path, *parents(path)) if _is_submodule(files.get(up))), None):
                raise CannotLand(f"A commit here cannot hold a change to the submodule {one_line(inside)}.")
            if path in files and not change.before:
                raise CannotLand(
                    f"The job would replace {one_line(path)}, which its sparse checkout left out."
                )
        _ = self._tree

    def apply(self) -> None:
        if self.commit():
            return
        branch = self._branch
        commit = commit_tree(self._project.top, self._tree, self._revision, self._message, branch.identity())
        branch.move(commit, self._revision if self._may_exist and branch.head() else None)

    def put_back(self) -> None:
        """Nothing to do: the branch moves in one step, or not at all."""

    def mismatches(self) -> list[str]:
        """The read-back. Contents came from verified blobs, so paths and modes remain to be compared."""
        if not self.commit():
            return [f"branch {self._branch.name}"]
        files = commit_files(self._project.top, self._tree)
        found = {change: files.get(self._project.prefix + change.path) for change in self._changes}
        return [c.path for c, entry in found.items() if (entry and entry.mode) != _git_mode(c.after)]

    def remarks(self) -> list[str]:
        """What a person would expect of a commit, and this one lacks."""
        assert self._project.common_dir
        hooks = commit_hooks(self._project.top, self._project.common_dir)
        empty = [c.path for c in significant(self._changes) if is_folder(c.after) and not is_folder(c.before)]
        return [
            *([f"Git hooks were skipped: {some(hooks)}."] if hooks else []),
            *([f"A commit cannot hold an empty folder: {some(empty)}."] if empty else []),
        ]

    def commit(self) -> str | None:
        """This landing's commit, if the branch has it. After a crash, others may lie on top of it."""
        if not (head := self._branch.head()):
            return None
        trailer = [line for line in self._message.split("\n") if line.startswith("Pact-Job: ")][-1]
        listed = self._git(
            "rev-list",
            "--format=%H %P %T",
            "--fixed-strings",
            f"--grep={trailer}",
            f"{self._revision}..{head}",
        )
        rows = (line.split() for line in listed.split("\n"))
        return next((row[0] for row in rows if row[1:] == [self._revision, self._tree]), None)

    def moved_blobs(self) -> list[str]:
        return []

    @cached_property
    def _tree(self) -> str:
        """Write the plan's git tree. It goes through files, so that the repository's filters apply."""
        self._blobs.folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._blobs.folder, prefix="partial-") as scratch:
            assert self._project.git_dir
            index = PrivateIndex(self._project.git_dir, self._revision, Path(scratch))
            after = {
                self._project.prefix + change.path: None if is_folder(change.after) else change.after
                for change in self._changes
            }
            written = {path: entry for path, entry in after.items() if entry}
            for path, entry in written.items():
                (index.files / path).parent.mkdir(parents=True, exist_ok=True)
                write_entry(str(index.files / path), entry, self._blobs)
            index.remove(path for path in after if path not in written)
            self._clean(index, written)
            index.add(written)
            return index.write_tree()

    def _clean(self, index: PrivateIndex, written: Mapping[str, Entry]) -> None:
        """Pass the files through their clean filters. A job's edit to a filter has no effect here."""
        filters = Filters(self._project.top, "clean")
        files = [path for path, entry in written.items() if entry.type == "file"]
        if paths := filters.among(files, index.files, index.env):
            attributes = (path for path in files if os.path.basename(path) == ".gitattributes")
            with filters.run(
                self._confined, paths, {path: written[path] for path in (*paths, *attributes)}
            ) as out:
                for number, path in enumerate(paths):
                    (index.files / path).unlink()
                    os.chmod(shutil.copyfile(out / str(number), index.files / path), written[path].mode)

    def _git(self, *arguments: str) -> str:
        return os.fsdecode(git(self._project.top, *arguments)).strip()


def _git_mode(entry: Entry | None) -> str | None:
    if entry is None or is_folder(entry):
        return None
    return "120000" if entry.type == "link" else "100755" if entry.mode & 0o100 else "100644"


def _is_submodule(entry: TreeEntry | None) -> bool:
    return entry is not None and entry.mode == SUBMODULE
