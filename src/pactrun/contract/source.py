"""The text of a contract, and what points into it: errors, warnings, and the role of each line."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from pactrun.contract.model import Box
from pactrun.core.errors import UsageError
from pactrun.core.text import count, one_line

Role = Literal["check", "criterion", "scope", "done", "step", "context"]
"""Where the lines of one block differ, the block has the role that comes first here."""

_WARNING_LIMIT = 50
_MESSAGE_LIMIT = 400
_ROLES = get_args(Role)


class Source:
    """Lines count from 0 everywhere but in messages."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        # Files that were joined have a byte-order mark in the middle, and pasted lines a zero-width space.
        self._written = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        lines = [line.lstrip("\ufeff\u200b") for line in self._written]
        # Only where every line is indented, because dedent also empties the lines of spaces in a heredoc.
        if not any(line[:1].strip() for line in lines):
            lines = textwrap.dedent("\n".join(lines)).split("\n")
        self.lines = lines
        self.is_markdown = True
        self.steps: dict[int, int] = {}
        """The number of the step that a line belongs to."""
        self._roles: dict[int, Role] = {}
        self._warnings: dict[int, dict[str, None]] = {}
        self._doubts: dict[tuple[int, str], None] = {}

    def text(self, start: int, end: int) -> str:
        return textwrap.dedent("\n".join(self.lines[start:end])).strip("\n").rstrip()

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line that hold anything, counted from 1."""
        filled = [line for line in range(start, min(end, len(self.lines))) if self.lines[line].strip()]
        return (filled[0] + 1, filled[-1] + 1) if filled else (start + 1, start + 1)

    def box(self, line: int, column: int, open: str, ticked: str) -> Box:
        """The box at `column` of one of `lines`, at its place in the line as it was written."""
        return Box(line + 1, column + len(self._written[line]) - len(self.lines[line]), open, ticked)

    def claim(self, start: int, end: int, role: Role, step: int | None = None) -> None:
        """Give lines a role, in place of any that they had. The rest is context."""
        self._roles.update(dict.fromkeys(range(start, end), role))
        if step is not None:
            self.steps.update(dict.fromkeys(range(start, end), step))

    def role_of(self, start: int, end: int) -> Role:
        roles = (self._roles.get(line, "context") for line in range(start, max(end, start + 1)))
        return min(roles, key=_ROLES.index)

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
        self._warnings.setdefault(-1 if line is None else line, {})[message] = None

    def has_warning(self, line: int) -> bool:
        return line in self._warnings

    def doubt(self, line: int, message: str) -> None:
        """Warn that another reading would give other work, so that a person must look."""
        self.warn(line, message)
        self._doubts[line, message] = None

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(self._located(*doubt) for doubt in sorted(self._doubts)[:_WARNING_LIMIT])

    @property
    def warnings(self) -> tuple[str, ...]:
        ordered = [(line, text) for line in sorted(self._warnings) for text in self._warnings[line]]
        shown = [self._located(None if line < 0 else line, text) for line, text in ordered[:_WARNING_LIMIT]]
        if rest := ordered[_WARNING_LIMIT:]:
            shown.append(self._located(rest[0][0], f"{count(len(rest), 'more warning')} from here on."))
        return tuple(shown)

    def _located(self, line: int | None, message: str) -> str:
        where = self.name if line is None else f"{self.name}:{line + 1}"
        return f"{where}: {one_line(message, _MESSAGE_LIMIT)}"


def quoted(text: str) -> str:
    return f'"{one_line(" ".join(text.split()), 60)}"'
