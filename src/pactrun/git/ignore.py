"""Asking git whether it would ignore a path that does not exist yet."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pactrun.git.command import GitError, start_git


class IgnoreRules:
    """A running `git check-ignore`, whose working tree is a folder of Pact's with only ignore files in it."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self._folder = folder
        command = ("check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
        env = {**env, "GIT_LITERAL_PATHSPECS": "0", "GIT_FLUSH": "1"}
        self._git = start_git(folder, *command, env=env, stderr=subprocess.DEVNULL)

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """Git looks at the disk to tell a folder from a file, so the disk is made to agree."""
        with suppress(OSError):
            if is_folder:
                (self._folder / path).mkdir(parents=True, exist_ok=True)
            else:
                (self._folder / path).rmdir()
        assert self._git.stdin and self._git.stdout
        reply = b""
        with suppress(BrokenPipeError):
            os.write(self._git.stdin.fileno(), os.fsencode(f"./{path}\0"))
            while reply.count(b"\0") < 4 and (more := os.read(self._git.stdout.fileno(), 1 << 16)):
                reply += more
        if reply.count(b"\0") < 4:
            raise GitError(f"git check-ignore could not say whether {path} is ignored.")
        pattern = reply.split(b"\0")[2]
        return bool(pattern) and not pattern.startswith(b"!")

    def close(self) -> None:
        self._git.kill()
        self._git.communicate()
