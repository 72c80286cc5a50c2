"""Starting git so that it runs nothing else."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pactrun.core.errors import PactError
from pactrun.settings.programs import safe_path

UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}
"""For talking to a remote with nobody there to type a password, or to give up on a stalled transfer."""

NO_CONFIG = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_ATTR_NOSYSTEM": "1"}
"""For work on files of Pact's own, where the user's settings would only change git's output."""

LFS = "lfs"

# Set when Pact runs from a git hook or alias. They would point git at some other repository or index.
_REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}
_ALWAYS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}
# These never convert or merge a file, so they need no look at the config first.
_READS_NO_FILE = """
    check-attr check-ignore check-ref-format commit-tree config for-each-ref init ls-remote ls-tree merge-base
    merge-file pack-objects rev-list rev-parse symbolic-ref update-ref var
""".split()  # noqa: SIM905
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}
_LFS_FILTER = _NO_FILTER | {"process": "git-lfs filter-process", "required": "true"}
_LFS_PLUGINS = r"lfs\.(extension\..+\.(clean|smudge)|customtransfer\..+\.path)"
_NO_DRIVER = {"driver": "exit 1"}  # A conflict, which is then for the real driver, in the sandbox.


class GitError(PactError):
    code = "git"

    def __init__(self, message: str, status: int | None = None, output: bytes = b"") -> None:
        """Some commands, such as a merge, exit with an error and still have a result. None: git never ran."""
        super().__init__(message)
        self.status, self.output = status, output


class Setting(NamedTuple):
    scope: str
    key: str
    value: str


def git(
    folder: Path | str,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    config: Mapping[str, str] | None = None,
    settings: Sequence[Setting] | None = None,
) -> bytes:
    """What git prints. The first argument is the subcommand. It never refreshes the user's index.

    `settings` are the repository's, if the caller has read them already.
    """
    with start_git(folder, *arguments, env=env, config=config, settings=settings) as process:
        output, errors = process.communicate(stdin)
    if process.returncode:
        # git quotes a URL's user name, which is where a token is often put.
        said = re.sub(r"://[^/\s]*@", "://", errors.decode(errors="replace").strip())
        raise GitError(f"git {arguments[0]}: {said}", process.returncode, output)
    return output


def start_git(
    folder: Path | str,
    *arguments: str,
    env: Mapping[str, str] | None = None,
    config: Mapping[str, str] | None = None,
    stderr: int = subprocess.PIPE,
    settings: Sequence[Setting] | None = None,
) -> subprocess.Popen[bytes]:
    """A running git, with a pipe for each stream."""
    if settings is None:
        settings = () if arguments[0] in _READS_NO_FILE else read_config(folder, env)
    guards = _switched_off(settings)
    environment = {
        **{name: value for name, value in os.environ.items() if name not in _REDIRECTS},
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_LITERAL_PATHSPECS": "1",
        "PATH": safe_path(),
        **(env or {}),
    }
    earlier = environment.get("GIT_CONFIG_PARAMETERS", "")
    parameters = config_parameters({**(config or {}), **_ALWAYS, **guards})
    environment["GIT_CONFIG_PARAMETERS"] = f"{earlier} {parameters}".strip()
    try:
        return subprocess.Popen(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.") from None


def read_config(folder: Path | str, env: Mapping[str, str] | None = None) -> list[Setting]:
    """Every setting in force in `folder`, in the order that git reads them."""
    fields = os.fsdecode(git(folder, "config", "--list", "--show-scope", "-z", env=env)).split("\0")
    entries = (entry.partition("\n") for entry in fields[1::2])
    return [
        Setting(scope, key, value if has_value else "true")
        for scope, (key, has_value, value) in zip(fields[::2], entries, strict=False)
    ]


def config_parameters(config: Mapping[str, str]) -> str:
    """`config` as the value of GIT_CONFIG_PARAMETERS. Unlike `-c`, that takes a name with an equals sign."""
    pairs = (["'" + text.replace("'", "'\\''") + "'" for text in pair] for pair in config.items())
    return " ".join(map("=".join, pairs))


def names(output: bytes) -> list[str]:
    """The entries in the output of a git command that was given -z."""
    return [name for name in os.fsdecode(output).split("\0") if name]


def listed(entries: Iterable[str]) -> bytes:
    """The input of a git command that was given -z."""
    return os.fsencode("".join(f"{entry}\0" for entry in entries))


def _switched_off(settings: Sequence[Setting]) -> dict[str, str]:
    guards: dict[str, str] = {}
    for _, key, value in settings:
        if value and (found := re.fullmatch(r"(filter|merge)\.(.+)\.(clean|smudge|process|driver)", key)):
            section, name, _ = found.groups()
            safe = _NO_DRIVER if section == "merge" else _LFS_FILTER if name == LFS else _NO_FILTER
            guards |= {f"{section}.{name}.{each}": value for each, value in safe.items()}
        elif re.fullmatch(_LFS_PLUGINS, key):
            guards[key] = "false"
    return guards
