"""From a project and a job's terms to the Policy for its steps."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pactrun.core.change import within
from pactrun.git.config import config_text
from pactrun.sandbox.mounts import KIT, copy_system_files, system_paths
from pactrun.sandbox.policy import Limits, Policy
from pactrun.sandbox.toolchains import credentials_among, toolchains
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
) -> Policy:
    """`masked` are the absolute paths of secret files. The stage leaves out those that lie in it."""
    project, top = settings.project, str(settings.project.top)
    kit.mkdir(parents=True, exist_ok=True)
    _write_git_config(kit, git_config)
    copy_system_files(str(kit))
    tools, tool_env = toolchains(settings.environ, project)
    readable = [*tools, *(path for path in read if not within(path, top))]

    logins = credentials_among([*tools, "/usr", "/usr/local"])
    return Policy(
        project=top,
        top=top,
        cwd=str(project.root),
        readable=tuple(path for path in readable if not within(os.path.realpath(path), str(settings.home))),
        pinned={},
        hidden=as_seen_in([*readable, *system_paths()], [str(settings.home), *masked, *logins], top),
        kit=str(kit),
        env={**_UNATTENDED, **tool_env, **env},
        limits=limits,
    )


def as_seen_in(folders: Iterable[str], secrets: Sequence[str], top: str) -> tuple[str, ...]:
    """A folder can be mounted under another name than its real one, and what it holds with it."""
    paths = {
        folder + secret.removeprefix(real)
        for folder in folders
        for real in [os.path.realpath(folder)]
        for secret in secrets
        if within(secret, real)
    }
    return tuple(path for path in sorted(paths) if not (within(path, top) or os.path.islink(path)))


def _write_git_config(kit: Path, config: Mapping[str, str]) -> None:
    with suppress(OSError):
        shutil.copyfile(config["core.excludesfile"], kit / "gitignore")
    for file, seen_at in (("gitconfig", KIT), ("gitconfig-unmounted", kit)):
        own = {"core.excludesfile": f"{seen_at}/gitignore", "safe.directory": "*"}
        (kit / file).write_bytes(config_text({**config, **own}.items()))
