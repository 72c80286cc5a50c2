"""What git knows of a working tree's files, and of a commit's."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pactrun.core.change import parents
from pactrun.git.command import git, names

SUBMODULE = "160000"

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class TreeEntry(NamedTuple):
    mode: str
    id: str


def repository_at(folder: Path | str, git_dir: Path | str | None = None) -> dict[str, str]:
    """The variables that make `folder` the working tree, so that git does not search above it."""
    return {"GIT_DIR": str(git_dir or f"{folder}/.git"), "GIT_WORK_TREE": str(folder)}


def no_repository(folder: Path | str, scratch: Path) -> dict[str, str]:
    """The variables under which git reads the ignore files in a `folder` that is no repository."""
    for part in ("objects", "refs"):
        (scratch / part).mkdir(parents=True, exist_ok=True)
    (scratch / "HEAD").write_text("ref: refs/heads/none\n")
    return {**repository_at(folder, scratch), "GIT_CONFIG_PARAMETERS": f"'core.excludesFile={os.devnull}'"}


def ignored_paths(folder: Path | str, env: Mapping[str, str], also: Iterable[str]) -> set[str]:
    """The outermost untracked paths that an ignore rule, or a pattern in `also`, matches."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = git(folder, "ls-files", *options, *(f"--exclude={pattern}" for pattern in also), env=env)
    paths = {path.rstrip("/") for path in names(listed)}
    # Git also lists a folder that no rule matches, if all that it holds is ignored.
    return paths - {parent for path in paths for parent in parents(path)}


def commit_files(folder: Path | str, revision: str) -> dict[str, TreeEntry]:
    listed = git(folder, "ls-tree", "-rz", "--full-tree", revision)
    entries = (line.partition("\t") for line in names(listed))
    return {path: TreeEntry(about[:6], about.rpartition(" ")[2]) for about, _, path in entries}


def unlike_commit(folder: Path | str, revision: str) -> set[str]:
    """The tracked paths whose working file may not be what `revision` has."""
    options = ("-z", "--name-only", "--no-renames", "--ignore-submodules=all")
    config = {"core.fileMode": "true"}
    return set(names(git(folder, "diff-index", *options, revision, "--", config=config)))


def unwatched(folder: Path | str) -> dict[str, bool]:
    """The paths that git was told not to look at, and for each whether a sparse checkout leaves it out."""
    entries = names(git(folder, "ls-files", "-zv"))
    return {entry[2:]: entry[0] in "Ss" for entry in entries if entry[0] == "S" or entry[0].islower()}


def tracked(folder: Path | str) -> set[str]:
    return set(names(git(folder, "ls-files", "-z")))


def operation_in_progress(git_dir: Path | None) -> str | None:
    """A git command that has stopped half-way, and whose abort would reset the working tree."""
    return next((name for mark, name in _OPERATIONS.items() if git_dir and (git_dir / mark).exists()), None)


def uncommitted(folder: Path | str) -> set[str]:
    """The paths that `git status` names."""
    options = ("-z", "--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    return {entry[3:].rstrip("/") for entry in names(git(folder, "status", *options))}
