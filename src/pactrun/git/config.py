"""What Pact needs to know of a repository's config and attributes."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from pactrun.git.command import LFS, git, listed, read_config

_PERSONAL = r"user\.(name|email)|core\.(excludesfile|autocrlf|eol)|init\.defaultbranch"


def personal_config(folder: Path) -> dict[str, str]:
    """The few settings of the user's that decide who they are and which files git sees as changed."""
    config = {key: value for _, key, value in read_config(folder) if re.fullmatch(_PERSONAL, key)}
    default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
    excludes = folder / os.path.expanduser(config.get("core.excludesfile", default))
    return config | {"core.excludesfile": str(excludes)}


def sandboxed_filters(folder: Path) -> dict[str, dict[str, str]]:
    """The commands of each filter that may run only in the sandbox: `clean`, `smudge` and `process`."""
    filters: dict[str, dict[str, str]] = {}
    for _, key, value in read_config(folder):
        if (found := re.fullmatch(r"filter\.(.+)\.(clean|smudge|process)", key)) and found[1] != LFS:
            filters.setdefault(found[1], {})[found[2]] = value
    return {name: commands for name, commands in filters.items() if any(commands.values())}


def attribute(
    folder: Path, name: str, paths: Collection[str], env: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The value of an attribute for each path: a word, `set`, `unset` or `unspecified`."""
    output = git(folder, "check-attr", "-z", "--stdin", name, stdin=listed(paths), env=env) if paths else b""
    return dict(zip(paths, os.fsdecode(output).split("\0")[2::3], strict=True))
