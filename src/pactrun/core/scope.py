"""Which paths a job may change."""

import re
from collections.abc import Callable
from functools import cache
from unicodedata import normalize

from msgspec import Struct

from pactrun.core.errors import UsageError


class Scope(Struct, frozen=True):
    """Patterns anchored at the project's root. No `write` pattern means everything, and `never` wins."""

    write: tuple[str, ...] = ()
    never: tuple[str, ...] = ()

    def objection(self, path: str) -> str | None:
        """Why `path` may not change, as words to follow it, or None if it may."""
        parts = path.split("/")
        if ".." in parts or path.startswith("/"):
            return "is outside the project"
        if ".git" in (part.lower() for part in parts):
            return "is inside .git, which never changes"
        for pattern in self.never:
            if matches(pattern, path):
                return f"is forbidden by the scope (never {pattern})"
        if self.write and not any(matches(pattern, path) for pattern in self.write):
            return f"is outside the scope ({', '.join(self.write)})"
        return None

    def singles_out(self, path: str, special: Callable[[str], bool]) -> bool:
        """Whether a write pattern covers `path` and itself points at paths that are `special`.

        That is the difference between asking for `dist/` or `tests/`, and asking for `src/`
        and happening to cover some ignored files or tests.
        """
        return any(matches(pattern, path) and special(_example(pattern, path)) for pattern in self.write)


def clean_pattern(pattern: str) -> str:
    """`pattern` as it is stored, whichever way it was typed."""
    typed = pattern.strip().replace("\\", "/")
    parts = [part for part in typed.split("/") if part not in ("", ".")]
    if not typed or ".." in parts or typed.startswith("~"):
        raise UsageError(f'scope "{pattern}" is not inside the project. Write a path such as src/.')
    if not parts:
        return "**"
    return "/".join(parts) + ("/" if typed.endswith("/") else "")


def matches(pattern: str, path: str) -> bool:
    """`*` stays within a name, `**` crosses folders, a folder includes its contents; the rest is literal."""
    # Every position that the pieces so far can reach. A regular expression would backtrack on `*a*a*a*b`.
    path, ends = normalize("NFC", path), {0}
    for piece in _pieces(pattern):
        if piece == "**":
            ends = set(range(min(ends), len(path) + 1))
        elif piece == "**/":
            ends |= {end + 1 for end in range(min(ends), len(path)) if path[end] == "/"}
        elif piece == "*":
            for end in range(min(ends), len(path)):
                if end in ends and path[end] != "/":
                    ends.add(end + 1)
        else:
            ends = {end + len(piece) for end in ends if path.startswith(piece, end)}
        if not ends:
            return False
    return any(path[end : end + 1] in ("", "/") for end in ends)


@cache
def _pieces(pattern: str) -> tuple[str, ...]:
    """Wildcards and literals. An accent is the same whether it was stored composed or not."""
    # More stars, or more `**/` in a row, mean no more. A folder's `/` or `/**` adds nothing.
    tidy = re.sub(r"(\*\*/)+", "**/", re.sub(r"\*{3,}", "**", pattern)).rstrip("/").removesuffix("/**")
    return tuple(filter(None, re.split(r"(\*\*/|\*\*|\*)", normalize("NFC", tidy))))


def _example(pattern: str, path: str) -> str:
    """A path that stands for the pattern: wildcards become a bland name, and a folder ends in a slash."""
    example = re.sub(r"\*+", "_", pattern)
    return example + "/" if path.startswith(example + "/") else example
