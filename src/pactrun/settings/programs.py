"""Finding the programs that Pact runs outside the sandbox. A job may have landed one in a folder on PATH."""

import os

from pactrun.core.change import parents


def safe_path(path: str | None = None) -> str:
    """PATH without relative entries, and without the folders of a repository that has had jobs."""
    entries = (path or os.environ.get("PATH", os.defpath)).split(os.pathsep)
    return os.pathsep.join(each for each in entries if os.path.isabs(each) and not _takes_landings(each))


def _takes_landings(folder: str) -> bool:
    """A linked worktree has only a pointer to its repository, so every one counts."""
    marks = (f"{each}/.git" for each in (folder, *parents(folder)))
    return any(os.path.isfile(mark) or os.path.exists(f"{mark}/pact-id") for mark in marks)
