"""Running a repository's clean and smudge filters. A filter can be any program, so it gets the sandbox."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol

from pactrun.core.change import Entry
from pactrun.git.command import config_parameters, read_config
from pactrun.git.config import attribute, config_text, sandboxed_filters
from pactrun.git.listing import repository_at
from pactrun.settings.places import Project

Direction = Literal["clean", "smudge"]

_SCRIPTS = {
    "clean": """
        export GIT_OBJECT_DIRECTORY="$OUT/objects"; mkdir "$GIT_OBJECT_DIRECTORY"; n=0
        for path; do
            id=$(git hash-object -w -- "$path"); git cat-file blob "$id" > "$OUT/$n"; n=$((n+1))
        done
    """,
    "smudge": """
        n=0; for object; do git cat-file --filters "$object" > "$OUT/$n"; n=$((n+1)); done
    """,
}
_OF_THE_PLACE = (
    r"core\.(worktree|bare|fsmonitor)|include(if\..*)?\.path|extensions\.(worktreeconfig|refstorage)"
)


def write_git_folder(project: Project, folder: Path) -> None:
    """The git folder for a filter. Unlike a step's, it has the whole config and keys such as git-crypt's."""
    assert project.git_dir and project.common_dir
    (folder / "refs").mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/none\n")
    settings = read_config(project.top, repository_at(project.top, project.git_dir))
    own = ((key, value) for scope, key, value in settings if scope in ("local", "worktree"))
    (folder / "config").write_bytes(
        config_text(each for each in own if not re.fullmatch(_OF_THE_PLACE, each[0]))
    )
    for real in (project.git_dir, project.common_dir):
        for name in {*os.listdir(real)} - {*os.listdir(folder), "commondir", "index"}:
            (folder / name).symlink_to(real / name)


class Confined(Protocol):
    def __call__(
        self, script: str, arguments: Sequence[str], files: Mapping[str, Entry | None], env: Mapping[str, str]
    ) -> AbstractContextManager[Path]:
        """Run a shell script in the sandbox, at the top of the project, with `files` put in place.

        Yields the folder that the script knew as $OUT. It is an error if the script fails.
        """


class Filters:
    def __init__(self, top: Path, direction: Direction) -> None:
        self._direction = direction
        self._commands = {
            name: commands
            for name, commands in sandboxed_filters(top).items()
            if commands.get(direction) or commands.get("process")
        }

    def among(self, paths: Sequence[str], folder: Path, env: Mapping[str, str]) -> list[str]:
        """The paths that have such a filter, by the attributes that git finds from `folder`."""
        found = attribute(folder, "filter", paths, env) if self._commands else {}
        return [path for path, name in found.items() if name in self._commands]

    def run(
        self, confined: Confined, inputs: Sequence[str], files: Mapping[str, Entry | None]
    ) -> AbstractContextManager[Path]:
        """Yields a folder with a file for each of `inputs`, named by its index.

        To clean, an input is a path. To smudge, it is `REVISION:PATH`.
        """
        config = {
            f"filter.{name}.{key}": value
            # Unless a filter is required, git takes its failure to mean that the file needs no filtering.
            for name, commands in self._commands.items()
            for key, value in {**commands, "required": "true"}.items()
        }
        env = {"GIT_CONFIG_PARAMETERS": config_parameters(config)}
        return confined(_SCRIPTS[self._direction], inputs, files, env)
