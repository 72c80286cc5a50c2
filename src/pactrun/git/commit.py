"""Writing trees and commits through a private index, so that the user's own is never touched."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from pactrun.git.command import GitError, git, listed

# The plan says what is executable and what is a link, whatever this file system is believed to support.
_EXACT = {
    "core.fileMode": "true",
    "core.symlinks": "true",
    "core.ignoreCase": "false",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "core.sparseCheckout": "false",
    "index.sparse": "false",
}
_PACT = {"NAME": "Pact", "EMAIL": "pact@localhost"}


class PrivateIndex:
    """An index that starts as `revision`, and an empty working tree for it, both in `scratch`."""

    def __init__(self, git_dir: Path, revision: str, scratch: Path) -> None:
        self.files = scratch / "files"
        self.files.mkdir()
        self.env = {
            "GIT_DIR": str(git_dir),
            "GIT_WORK_TREE": str(self.files),
            "GIT_INDEX_FILE": f"{scratch}/index",
        }
        self._git("read-tree", revision)

    def remove(self, paths: Iterable[str]) -> None:
        self._git("update-index", "--force-remove", "-z", "--stdin", stdin=listed(paths))

    def add(self, paths: Iterable[str]) -> None:
        """Add files of `self.files`. Git converts their line ends, and hands LFS its own."""
        self._git("update-index", "--add", "-z", "--stdin", stdin=listed(paths))

    def check_out(self, paths: Iterable[str]) -> None:
        """Write files into `self.files`, with the same conversions reversed."""
        self._git("checkout-index", "-z", "--stdin", stdin=listed(paths))

    def write_tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git(self.files, *arguments, stdin=stdin, env=self.env, config=_EXACT)


def commit_tree(top: Path, tree: str, parent: str, message: str, identity: Mapping[str, str]) -> str:
    command = ("commit-tree", "--no-gpg-sign", "-p", parent, tree)
    return git(top, *command, stdin=os.fsencode(message), env=identity).decode().strip()


def users_identity(top: Path) -> dict[str, str]:
    """The variables that name Pact for each role in which git has no name for the user."""
    identity: dict[str, str] = {}
    for role in ("AUTHOR", "COMMITTER"):
        try:
            git(top, "var", f"GIT_{role}_IDENT", config={"user.useConfigOnly": "true"})
        except GitError:
            identity |= {f"GIT_{role}_{key}": value for key, value in _PACT.items()}
    return identity


def fixed_identity(date: str) -> dict[str, str]:
    """The variables under which the same tree gives the same commit on any machine."""
    who = _PACT | {"DATE": date}
    return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
