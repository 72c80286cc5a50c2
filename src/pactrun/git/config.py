"""What Pact needs to know of a repository's config and attributes."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pactrun.git.command import LFS, GitError, git, listed, read_config

_PERSONAL = r"user\.(name|email)|core\.(excludesfile|autocrlf|eol)|init\.defaultbranch"
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")


def personal_config(folder: Path) -> dict[str, str]:
    """The few settings of the user's that decide who they are and which files git sees as changed."""
    config = {}
    with suppress(GitError):  # A folder with neither a repository nor an ignore file needs no git.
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


def commit_hooks(top: Path, common_dir: Path) -> list[str]:
    """The hooks that `git commit` would run here."""
    chosen = [
        value for scope, key, value in read_config(top) if key == "core.hookspath" and scope != "command"
    ]
    folder = top / os.path.expanduser(chosen[-1]) if chosen else common_dir / "hooks"
    return [name for name in _COMMIT_HOOKS if os.access(folder / name, os.X_OK)]


def config_text(settings: Iterable[tuple[str, str]]) -> bytes:
    """A config file with these keys and values."""

    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'

    lines = []
    for key, value in settings:
        section, _, name = key.rpartition(".")
        section, has_subsection, subsection = section.partition(".")
        lines.append(
            f"[{section}{f' {quoted(subsection)}' if has_subsection else ''}]\n\t{name} = {quoted(value)}\n"
        )
    return os.fsencode("".join(lines))
