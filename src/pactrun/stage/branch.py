"""Starting from a commit, and landing as one commit on a new branch.

All of it goes through a private index and a private folder, so the user's own are never touched.
"""

import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Change, basis_hash, is_folder
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.journal import Blobs
from pactrun.journal.faults import durable
from pactrun.settings.git import GitError, git, names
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
    ) -> None:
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
        identity: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            try:
                self._git("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
            except GitError:
                identity |= {f"GIT_{role}_NAME": "Pact", f"GIT_{role}_EMAIL": "pact@localhost"}
        command = ("commit-tree", "--no-gpg-sign", "-p", self._revision, self._tree)
        commit = git(self._project.top, *command, stdin=self._message.encode(), env=identity).decode().strip()
        with durable("landing.branch"):
            self._git("-c", "core.fsync=reference", "update-ref", "-m", "pact", self._ref, commit, "")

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
            files = Path(scratch, "files")
            files.mkdir()
            gone, written = [], []
            for change in self._changes:
                path = self._project.prefix + change.path
                if change.after and not is_folder(change.after):
                    (files / path).parent.mkdir(parents=True, exist_ok=True)
                    write_entry(str(files / path), change.after, self._blobs)
                    written.append(os.fsencode(path))
                elif change.before and not is_folder(change.before):
                    gone.append(os.fsencode(path))
            env = {
                "GIT_DIR": str(self._project.git_dir),
                "GIT_WORK_TREE": str(files),
                "GIT_INDEX_FILE": f"{scratch}/index",
            }
            git(files, "read-tree", self._revision, env=env)
            for flag, paths in (("--force-remove", gone), ("--add", written)):
                listed = b"".join(path + b"\0" for path in paths)
                git(files, "update-index", flag, "-z", "--stdin", stdin=listed, env=env)
            return git(files, "write-tree", env=env).decode().strip()

    def _git(self, *arguments: str) -> str:
        return os.fsdecode(git(self._project.top, *arguments)).strip()


def _branches_in_the_way(project: Project, branch: str) -> list[str]:
    listed = git(project.top, "for-each-ref", "--format=%(refname)", "refs/heads")
    return in_the_way(os.fsdecode(listed).splitlines(), branch)
