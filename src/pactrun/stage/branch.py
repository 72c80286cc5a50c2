"""Starting from a commit, and landing as one commit on a new branch.

All of it goes through a private index and a private folder, so the user's own are never touched.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Change, Entry, basis_hash, is_folder
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.git.command import GitError, git, names
from pactrun.git.commit import PrivateIndex, commit_tree, users_identity
from pactrun.git.filters import Confined, Filters
from pactrun.journal import Blobs
from pactrun.journal.faults import durable
from pactrun.settings.places import Project
from pactrun.stage.tree import remove, write_entry


def starting_revision(project: Project, branch: str) -> str:
    """HEAD, once it is clear that `branch` can be made from it."""
    if not project.git_dir:
        raise UsageError(f"--branch needs a git repository, and {project.root} is not in one.")
    require_branch_name(project, branch)
    if taken := _branches_in_the_way(project, branch):
        raise UsageError(f"Branch {taken[0]} exists. Pact lands only on a new branch: choose another name.")
    try:
        return git(project.top, "rev-parse", "--verify", "HEAD^{commit}").decode().strip()
    except GitError:
        raise UsageError("--branch starts from HEAD, and this repository has no commit yet.") from None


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


def check_out(project: Project, revision: str, folder: Path) -> list[str]:
    """Put the files of `revision` in `folder`. Returns the working tree's paths that have to be hidden.

    Ignored files are not among them, so installed dependencies still show through.
    """
    index = {"GIT_INDEX_FILE": f"{folder}.index"}
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        for leftover in (f"{folder}.partial", f"{folder}.index.lock"):
            remove(leftover)
        os.mkdir(f"{folder}.partial")
        git(project.top, "read-tree", revision, env=index)
        git(project.top, "checkout-index", "--all", f"--prefix={folder}.partial/", env=index)
        os.rename(f"{folder}.partial", folder)
    others = ("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
    paths = (name.rstrip("/") for name in names(git(project.top, *others, env=index)))
    return [path for path in paths if not os.path.lexists(folder / path)]


class BranchLanding:
    def __init__(
        self,
        project: Project,
        branch: str,
        revision: str,
        changes: Sequence[Change],
        blobs: Blobs,
        message: str,
        confined: Confined,
    ) -> None:
        self._confined = confined
        self._project, self._branch, self._revision = project, branch, revision
        self._changes, self._blobs, self._message = changes, blobs, message
        self._ref = f"refs/heads/{branch}"

    def inspect(self, *, begun: bool = False) -> tuple[str, list[str]]:
        """A commit cannot change, so the plan is stale only if the name has been taken."""
        taken = [] if begun and not self.mismatches() else _branches_in_the_way(self._project, self._branch)
        return basis_hash((c.path, c.before) for c in self._changes), [f"branch {name}" for name in taken]

    def prepare(self) -> None:
        _ = self._tree

    def apply(self) -> None:
        if not self.mismatches():
            return
        top = self._project.top
        commit = commit_tree(top, self._tree, self._revision, self._message, users_identity(top))
        with durable("landing.branch"):
            git(top, "update-ref", "-m", "pact", self._ref, commit, "", config={"core.fsync": "reference"})

    def put_back(self) -> None:
        """Nothing to do: the branch appears in one step, or not at all."""

    def mismatches(self) -> list[str]:
        with suppress(GitError):
            parent, tree = self._git("rev-parse", f"{self._ref}^", f"{self._ref}^{{tree}}").split()
            if (parent, tree) == (self._revision, self._tree):
                return []
        return [f"branch {self._branch}"]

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


def _branches_in_the_way(project: Project, branch: str) -> list[str]:
    listed = git(project.top, "for-each-ref", "--format=%(refname)", "refs/heads")
    return in_the_way(os.fsdecode(listed).splitlines(), branch)
