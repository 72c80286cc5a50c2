"""Filters and merge drivers whose command is a file of the project.

git would run them outside the sandbox, and any agent or overlay can rewrite such a file. An installed
program, such as git-lfs or git-crypt, is the user's own choice and stays on.
"""

import os
import re
from pathlib import Path

from pactrun.settings.git import GitError, git, names

_COMMANDS = r"^(filter\..+\.(clean|smudge|process)|merge\..+\.driver)$"
_OFF = {
    "filter": {"clean": "", "smudge": "", "process": "", "required": "false"},
    "merge": {"driver": "git merge-file -q %A %O %B || exit 1"},
}


class Scripts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            entries = names(git(folder, "config", "-z", "--get-regexp", _COMMANDS))
        except GitError:
            entries = []  # None is set.
        self._commands = [entry.partition("\n")[::2] for entry in entries]

    def filters(self) -> list[str]:
        return [name for kind, name in self._in_project() if kind == "filter"]

    def switched_off(self) -> dict[str, str]:
        """The settings under which git runs none of them."""
        return {
            f"{kind}.{name}.{key}": value
            for kind, name in self._in_project()
            for key, value in _OFF[kind].items()
        }

    def _in_project(self) -> set[tuple[str, str]]:
        keys = (key for key, command in self._commands if self._names_a_file(command))
        return {key.rpartition(".")[0].partition(".")[::2] for key in keys}

    def _names_a_file(self, command: str) -> bool:
        paths = [word.lstrip("/") for word in re.findall(r"[\w./-]+", command) if "." in word or "/" in word]
        for module in re.findall(r"\s-m\s+([\w.]+)", command):
            paths += [module.replace(".", "/") + end for end in (".py", "/__main__.py")]
        return any(os.path.isfile(self._folder / path) and ".git" not in path.split("/") for path in paths)
