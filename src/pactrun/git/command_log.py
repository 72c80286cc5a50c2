"""What git did in a step, read from the log that git itself writes, however it was started."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

LOG = ".git/commands"

_CHECK_OUT = {"checkout", "restore", "switch", "reset", "read-tree", "merge", "cherry-pick"}
_TAKE_BACK = {"revert", "rebase", "bisect"}
_NAME_A_COMMIT = {"branch", "tag", "update-ref"}
_PRINT = {"show", "cat-file"}
_READ = {"diff", "diff-index", "cat-file", "ls-tree", "rev-parse", "archive", "worktree", "clone"}
_APPLY = {"apply", "am"}
_REWRITE = _CHECK_OUT | _TAKE_BACK | {"stash", "checkout-index", "sparse-checkout"}
_TAKE_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def logging_to(file: str) -> dict[str, str]:
    return {"GIT_TRACE2": file, "GIT_TRACE2_BRIEF": "1"}


class CommandLog:
    def __init__(self, lines: Iterable[bytes] = ()) -> None:
        self._commands: list[list[str]] = []
        for line in {line for line in lines if line.startswith(b"start ")}:
            with suppress(ValueError):  # An argument of several lines is a commit's message.
                words = shlex.split(os.fsdecode(line))[2:]
                while words and words[0].startswith("-"):
                    del words[: 2 if words[0] in _TAKE_A_VALUE else 1]
                self._commands += [words] if words else []

    def __bool__(self) -> bool:
        return bool(self._commands)

    @property
    def rewrote_files(self) -> bool:
        return any(name in _REWRITE for name, *_ in self._commands)

    def cleaned(self, *, repositories_too: bool = False) -> bool:
        """`git stash -u` runs `git clean` too."""
        return any(
            name == "clean" and (not repositories_too or _times(words, "f", "--force") > 1)
            for name, *words in self._commands
        )

    def went_back(self, path: str, refs: Collection[str]) -> bool:
        """Whether git may have taken `path` from history. `refs` name commits other than the job's own."""

        def takes(name: str, words: Sequence[str]) -> bool:
            if name in _PRINT:
                named = (word.partition(":") for word in words)
                return any(
                    _is_older(at, refs) and file.endswith(os.path.basename(path)) for at, _, file in named
                )
            if name in _CHECK_OUT | _NAME_A_COMMIT:
                return any(_is_older(word, refs) for word in words)
            if name in _APPLY:
                return _times(words, "R", "--reverse") > 0 or self.printed_history(refs)
            return name in _TAKE_BACK

        return any(takes(name, words) for name, *words in self._commands)

    def printed_history(self, refs: Collection[str]) -> bool:
        """Whether git printed older text, which `patch` or any other program may then have written."""
        return any(
            name in ("show", "format-patch", "diff-tree", "whatchanged")
            or (name == "log" and any(re.fullmatch(r"-[pu]\d*|-U\d+|-L.*|--patch.*", word) for word in words))
            or (name in _READ and any(_is_older(word.partition(":")[0], refs) for word in words))
            for name, *words in self._commands
        )


def _is_older(word: str, refs: Collection[str]) -> bool:
    return any(
        end in refs or re.fullmatch(r"[0-9a-f]{4,}|[A-Z]+_HEAD|(?!stash).*([~^]|@\{).*", end)
        for end in re.split(r"\.\.\.?", re.sub(r"^(--source=|-s)", "", word))
    )


def _times(words: Iterable[str], letter: str, option: str) -> int:
    return sum(word.count(letter) if re.match(r"-\w", word) else word == option for word in words)
