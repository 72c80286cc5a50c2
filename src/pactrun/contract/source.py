"""The text of a contract, and the errors and warnings that point into it."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from pactrun.core.errors import UsageError
from pactrun.core.text import count, one_line

_WARNING_LIMIT = 50
_MESSAGE_LIMIT = 400


class Source:
    """Lines count from 0 everywhere but in messages."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        # Files that were joined have a byte-order mark in the middle, and pasted lines a zero-width space.
        lines = [line.lstrip("\ufeff\u200b") for line in re.split(r"\r\n?|\n", text)]
        # Only where every line is indented, because dedent also empties the lines of spaces in a heredoc.
        if not any(line[:1].strip() for line in lines):
            lines = textwrap.dedent("\n".join(lines)).split("\n")
        self.lines = lines
        self._warnings: dict[tuple[int, str], None] = {}

    def text(self, start: int, end: int) -> str:
        return textwrap.dedent("\n".join(self.lines[start:end])).strip("\n").rstrip()

    def error(self, line: int | None, message: str) -> UsageError:
        return UsageError(self._located(line, message))

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Give a line to the errors of code that knows nothing of files."""
        try:
            yield
        except UsageError as error:
            raise self.error(line, str(error)) from None

    def warn(self, line: int | None, message: str) -> None:
        self._warnings[-1 if line is None else line, message] = None

    @property
    def warnings(self) -> tuple[str, ...]:
        ordered = sorted(self._warnings, key=lambda warning: warning[0])
        shown = [self._located(None if line < 0 else line, text) for line, text in ordered[:_WARNING_LIMIT]]
        if rest := ordered[_WARNING_LIMIT:]:
            shown.append(self._located(rest[0][0], f"{count(len(rest), 'more warning')} from here on."))
        return tuple(shown)

    def _located(self, line: int | None, message: str) -> str:
        where = self.name if line is None else f"{self.name}:{line + 1}"
        return f"{where}: {one_line(message, _MESSAGE_LIMIT)}"


def quoted(text: str) -> str:
    return f'"{one_line(" ".join(text.split()), 60)}"'
