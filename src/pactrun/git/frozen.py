"""The git folder that steps see: the repository's refs, HEAD and index as they were when the base was taken.

Without it, `git diff` in a step would show whatever the user commits or stages meanwhile. All else in the
folder, the objects included, is a link into the real one, by way of the link named `real`.
"""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pactrun.git.command import LFS, git, listed, names, read_config
from pactrun.git.config import config_text
from pactrun.git.listing import repository_at
from pactrun.settings.places import Project

_OF_THE_MOMENT = (
    r"HEAD|.*_(HEAD|MSG|EDITMSG)|index|sharedindex\..*|config(\.worktree)?|refs|packed-refs|reftable|logs"
    r"|worktrees|modules|rebase-.*|sequencer|real|.*\.lock"
)
_OF_THE_PLACE = (
    r"core\.(worktree|bare|fsmonitor)|include(if\..*)?\.path|extensions\.(worktreeconfig|refstorage)"
)
_FOR_A_COPY = {
    # The base keeps each file's size and time, but not its inode.
    "core.checkStat": "minimal",
    "core.trustctime": "false",
    "core.untrackedCache": "false",
}
# LFS keeps its temporary files in the git folder, which is read-only.
_LFS_ELSEWHERE = 'git -c lfs.storage="${TMPDIR:-/tmp}/lfs" lfs filter-process'


def freeze(project: Project, folder: Path, revision: str | None, hidden: Sequence[str]) -> None:
    """With `revision`, HEAD and the index are that commit's. `hidden` are the files that steps do not see."""
    assert project.git_dir and project.common_dir
    for name in ("refs/heads", "modules"):
        (folder / name).mkdir(parents=True)
    for name in os.listdir(project.common_dir):
        if not re.fullmatch(_OF_THE_MOMENT, name):
            (folder / name).symlink_to(f"real/{name}")
    real = repository_at(project.top, project.git_dir)
    _write_config(project, folder, real)
    _write_refs(project, folder, revision, real)
    _write_index(project, folder, revision, hidden, real)


def link_to_real(folder: Path, common_dir: str) -> None:
    """`common_dir` is where steps find the real folder."""
    if not ((link := folder / "real").is_symlink() and os.readlink(link) == common_dir):
        link.unlink(missing_ok=True)
        link.symlink_to(common_dir)


def _write_config(project: Project, folder: Path, real: dict[str, str]) -> None:
    settings = [
        (key, _LFS_ELSEWHERE if key == f"filter.{LFS}.process" else value)
        for scope, key, value in read_config(project.top, real)
        if (scope in ("local", "worktree") or key.startswith("filter."))
        and not re.fullmatch(_OF_THE_PLACE, key)
    ]
    (folder / "config").write_bytes(config_text([*settings, *_FOR_A_COPY.items()]))


def _write_refs(project: Project, folder: Path, revision: str | None, real: dict[str, str]) -> None:
    assert project.git_dir
    lines = git(project.top, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", env=real).split(
        b"\n"
    )
    (folder / "packed-refs").write_bytes(b"".join(line[1:] + b"\n" for line in lines if line))
    commit, _, branch = next((line[1:] for line in lines if line.startswith(b"*")), b"").partition(b" ")
    if revision and commit.decode() != revision:
        head = f"{revision}\n".encode()
    else:
        head = b"ref: %b\n" % branch if branch else (project.git_dir / "HEAD").read_bytes()
    (folder / "HEAD").write_bytes(head)


def _write_index(
    project: Project, folder: Path, revision: str | None, hidden: Sequence[str], real: dict[str, str]
) -> None:
    assert project.git_dir
    for source in (project.git_dir / "index", *project.git_dir.glob("sharedindex.*")):
        with suppress(FileNotFoundError):
            shutil.copy2(
                source, folder
            )  # With its time, or git would trust entries that it should read again.
    env, whole = {**real, "GIT_INDEX_FILE": f"{folder}/index"}, {"core.splitIndex": "false"}
    if revision:
        git(project.top, "read-tree", "--reset", "-i", revision, env=env, config=whole)
    # Or `git diff` would print a hidden file, as deleted.
    if hidden and (tracked := names(git(project.top, "ls-files", "-z", "--", *hidden, env=env))):
        command = ("update-index", "--skip-worktree", "-z", "--stdin")
        git(project.top, *command, stdin=listed(tracked), env=env, config=whole)
