"""Which values the project's own code has. A model reads those there anyway, so they are no secrets.

`git grep` searches HEAD once for a value. Later it searches only the files that have changed since.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.git.command import GitError, git, names
from pactrun.git.listing import repository_at
from pactrun.settings.files import write_whole

_MOST_PLACES, _MOST_CHANGED, _MOST_KEPT = 20, 1000, 2000
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class CommittedValues:
    def __init__(self, top: Path, caches: Path, is_hidden: Callable[[str], bool]) -> None:
        self._top, self._is_hidden = top, is_hidden
        self._cache = caches / digest(os.fsencode(f"{top} committed values"))[:32]

    def among(self, values: Iterable[str]) -> set[str]:
        """Those in a committed file that steps can read, and that still has them."""
        if not (values := {value for value in values if value.strip() and value.isprintable()}):
            return set()
        try:
            places = self._places(values)
        except GitError:  # There is no repository, or no commit.
            return set()
        return {value for value in values if any(self._shows(path, value) for path in places[value])}

    def _shows(self, path: str, value: str) -> bool:
        with suppress(OSError):
            file = self._top / path
            is_plain = file.is_file() and not file.is_symlink()
            return is_plain and not self._is_hidden(str(file)) and os.fsencode(value) in file.read_bytes()
        return False

    def _places(self, values: set[str]) -> dict[str, list[str]]:
        """For each value, some of the files that have it in HEAD."""
        head = self._git("rev-parse", "--verify", "HEAD").decode().strip()
        known: dict[str, tuple[str, list[str]]] = {}
        with suppress(OSError, ValueError):
            known = json.loads(self._cache.read_bytes())
        keys = {value: digest(os.fsencode(value))[:16] for value in values}
        by_commit: dict[str, dict[str, list[str]]] = {}
        for value, key in keys.items():
            commit, paths = known.pop(key, ("", []))
            by_commit.setdefault(commit, {})[value] = paths
        places = by_commit.pop(head, {})
        for commit, earlier in by_commit.items():
            changed = self._changed(commit, head)
            found = self._search(earlier, head, changed or ())
            for value, paths in earlier.items():
                places[value] = sorted(found[value] | set(paths).difference(changed or paths))[:_MOST_PLACES]
        if by_commit:
            kept = [*known.items(), *((keys[value], (head, paths)) for value, paths in places.items())]
            with suppress(OSError):
                write_whole(self._cache, json.dumps(dict(kept[-_MOST_KEPT:])).encode())
        return places

    def _changed(self, commit: str, head: str) -> list[str] | None:
        """None if everything has to be searched."""
        with suppress(GitError):
            paths = names(self._git("diff-tree", "-r", "-z", "--name-only", commit, head)) if commit else []
            return paths if 0 < len(paths) <= _MOST_CHANGED else None
        return None

    def _search(self, values: Collection[str], commit: str, paths: Sequence[str]) -> dict[str, set[str]]:
        options = ("-FIoz", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
        try:  # The values stay off the command line, which other users can see.
            patterns = os.fsencode("\n".join(values))
            output = self._git("grep", *options, "-f", "-", commit, "--", *paths, stdin=patterns)
        except GitError as error:  # Nothing was found, or a partial clone lacks some files.
            output = error.output
        by_match: dict[str, set[str]] = {}
        for line in os.fsdecode(output).split("\n"):
            path, _, match = line.partition("\0")
            by_match.setdefault(match, set()).add(path.removeprefix(f"{commit}:"))
        return {
            value: {path for match, found in by_match.items() if value in match for path in found}
            for value in values
        }

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git(self._top, *arguments, stdin=stdin, env={**repository_at(self._top), **_NO_FETCH})
