"""Running git on the user's repository, outside the sandbox."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pactrun.core.errors import PactError

# Set when Pact runs from a git hook or alias. They would point git at some other repository or index.
_REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}
"""For talking to a remote with nobody there to type a password, or to give up on a stalled transfer."""


class GitError(PactError):
    code = "git"

    def __init__(self, message: str, status: int | None = None, output: bytes = b"") -> None:
        """Some commands, such as a merge, exit with an error and still have a result. None: git never ran."""
        super().__init__(message)
        self.status, self.output = status, output


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """What git prints. It runs no hook and never refreshes the user's index."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", *arguments],
            cwd=folder,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", **(env or {})},
            input=stdin,
            capture_output=True,
        )
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.") from None
    if done.returncode:
        # git quotes a URL's user name, which is where a token is often put.
        said = re.sub(r"://[^/\s]*@", "://", done.stderr.decode(errors="replace").strip())
        raise GitError(f"git {arguments[0]}: {said}", done.returncode, done.stdout)
    return done.stdout


def names(output: bytes) -> list[str]:
    """The entries in the output of a git command that was given -z."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def personal_config(folder: Path) -> dict[str, str]:
    """The few settings of the user's that decide who they are and which files git sees as changed."""
    wanted = r"^(user\.(name|email)|core\.(excludesfile|autocrlf|eol)|init\.defaultbranch)$"
    try:
        entries = names(git(folder, "config", "-z", "--get-regexp", wanted))
    except GitError:
        entries = []  # None is set, or there is no git.
    config = dict(entry.partition("\n")[::2] for entry in entries)
    default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
    excludes = folder / os.path.expanduser(config.get("core.excludesfile", default))
    return config | {"core.excludesfile": str(excludes)}
