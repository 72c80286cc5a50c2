"""From a project and a job's terms to the Policy for its steps."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pactrun.core.change import within
from pactrun.git.command import GitError, git, names
from pactrun.sandbox.mounts import KIT, copy_system_files, system_paths
from pactrun.sandbox.policy import Limits, Policy
from pactrun.sandbox.toolchains import toolchains
from pactrun.settings.places import Project
from pactrun.settings.sources import Settings

_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "PYTHONUNBUFFERED": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "npm_config_update_notifier": "false",
}


def build_policy(
    settings: Settings,
    kit: Path,
    *,
    read: Sequence[str],
    env: Mapping[str, str],
    masked: Sequence[str],
    git_config: Mapping[str, str],
    limits: Limits,
    revision: str | None = None,
) -> Policy:
    """`masked` are the absolute paths of secret files. The stage leaves out those that lie in it."""
    project, top = settings.project, str(settings.project.top)
    kit.mkdir(parents=True, exist_ok=True)
    _write_git_config(kit, git_config)
    copy_system_files(str(kit))
    tools, tool_env = toolchains(settings.environ, project)
    readable = [*tools, *(path for path in read if not within(path, top))]

    pinned = {}
    if project.git_dir and project.common_dir:
        pinned = {str(path): str(path) for path in (project.common_dir, project.git_dir)}
        if not (pointer := project.top / ".git").is_symlink():
            pinned[str(pointer)] = str(pointer)
        if index := _own_index(project, kit, revision, [path for path in masked if within(path, top)]):
            pinned[str(project.git_dir / "index")] = str(index)

    # A folder can be mounted under another name than its real one, and what it holds with it.
    hidden = {
        folder + secret.removeprefix(real)
        for folder in (*readable, *system_paths())
        for real in [os.path.realpath(folder)]
        for secret in (str(settings.home), *masked)
        if within(secret, real) and not within(folder + secret.removeprefix(real), top)
    }
    return Policy(
        project=top,
        top=top,
        cwd=str(project.root),
        readable=tuple(path for path in readable if not within(os.path.realpath(path), str(settings.home))),
        pinned=pinned,
        hidden=tuple(path for path in sorted(hidden) if not os.path.islink(path)),
        kit=str(kit),
        env={**_UNATTENDED, **tool_env, **env},
        limits=limits,
    )


def _write_git_config(kit: Path, config: Mapping[str, str]) -> None:
    with suppress(OSError):
        shutil.copyfile(config["core.excludesfile"], kit / "gitignore")
    for file, seen_at in (("gitconfig", KIT), ("gitconfig-unmounted", kit)):
        lines, own = [], {"core.excludesfile": f"{seen_at}/gitignore", "safe.directory": "*"}
        for key, value in {**config, **own}.items():
            section, _, name = key.partition(".")
            lines.append(f"[{section}]\n\t{name} = {json.dumps(value, ensure_ascii=False)}\n")
        (kit / file).write_bytes(os.fsencode("".join(lines)))


def _own_index(project: Project, kit: Path, revision: str | None, masked: Sequence[str]) -> Path | None:
    """An index for steps, where the user's would not match the stage.

    That of a job which starts from a commit has none of the user's staged work. And no index may miss a
    masked file, or `git diff` would print it as deleted.
    """
    if not (project.git_dir and (revision or masked) and (project.git_dir / "index").exists()):
        return None
    own = {"GIT_INDEX_FILE": str(index := kit / "index")}
    (kit / "index.lock").unlink(missing_ok=True)  # A crash leaves it, and git would then refuse.
    with suppress(GitError):
        if revision:
            git(project.top, "read-tree", revision, env=own, config={"core.splitIndex": "false"})
        listing = ("ls-files", "-z", "--", *masked)
        if tracked := masked and names(git(project.top, *listing, env=own if revision else None)):
            if not revision:
                shutil.copy2(project.git_dir / "index", index)
            git(project.top, "update-index", "--no-split-index", "--skip-worktree", "--", *tracked, env=own)
        return index if revision or tracked else None
    return None
