"""Printing. All text is made printable here, so nothing from a model or a file can steer the terminal."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

import click

from pactrun.core.text import printable

_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "strong": {"bold": True},
    "dim": {"dim": True},
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "warn": {"fg": "yellow"},
    "accent": {"fg": "cyan"},
}
_STATES = {
    "landed": "good",
    "answered": "good",
    "refused": "bad",
    "failed": "bad",
    "cancelled": "dim",
    "undone": "dim",
    "running": "accent",
}
_DIFF_LINES = {"+++": "strong", "---": "strong", "diff ": "strong", "+": "good", "-": "bad", "@@": "accent"}
_NO_WRAPPING = 1 << 20

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON. Progress and prompts go to standard error."
)


class Span(NamedTuple):
    text: str
    style: str = ""


Line = str | Span | Sequence[str | Span]

BULLET = Span("· ", "dim")


def mark(ok: bool | None) -> Span:
    """None is for what was never judged."""
    if ok is None:
        return Span("? ", "warn")
    return Span("✓ ", "good") if ok else Span("✗ ", "bad")


def state_style(state: str) -> str:
    return _STATES.get(state, "warn")


def print_json(value: Any) -> None:
    Screen().json(value)


def silence(stream: TextIO) -> None:
    """Send what is buffered for `stream`, and all that follows, nowhere."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class Screen:
    def __init__(self, *, err: bool = False, dispensable: bool = False) -> None:
        """A `dispensable` screen falls silent when its pipe is closed. Any other ends the command."""
        self.err, self.dispensable = err, dispensable
        self.is_terminal = self._stream.isatty()
        wants_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = self.is_terminal and not wants_plain

    @property
    def width(self) -> int:
        return min(shutil.get_terminal_size().columns, 120) if self.is_terminal else _NO_WRAPPING

    def say(self, *spans: str | Span) -> None:
        self._write_line("".join(map(self.styled, spans)))

    def json(self, value: Any) -> None:
        import msgspec

        self._write_line(json.dumps(msgspec.to_builtins(value)))

    def styled(self, span: str | Span) -> str:
        text, style = _span(span)
        return click.style(printable(text), **_STYLES[style]) if style and self._colour else printable(text)

    def hang(self, lead: Sequence[str | Span], line: Line) -> None:
        """`lead`, then `line` wrapped beside it. A line break inside cannot start a row of its own."""
        spans = [line] if isinstance(line, str | Span) else line
        indent = sum(len(_span(each).text) for each in lead)
        first, *others = _wrapped(map(_span, spans), max(self.width - indent, 20))
        self.say(*lead, *first)
        for row in others:
            self.say(" " * indent, *row)

    def prose(self, markdown: str) -> None:
        """A model's answer: laid out on a terminal, and as it was written anywhere else."""
        if not self.is_terminal:
            self.say(markdown, "\n")
            return
        from rich.console import Console
        from rich.markdown import Markdown
        from rich.padding import Padding

        # An entity such as &#27; would be decoded after the text had been made printable.
        text = printable(markdown).replace("&#", "&\u200d#")
        laid_out = Markdown(text, hyperlinks=False, code_theme="ansi_dark")
        Console(stderr=self.err, width=self.width).print(Padding(laid_out, (0, 0, 1, 2)))

    def table(self, rows: Mapping[str, Sequence[Line]], label_width: int = 11) -> None:
        for label, lines in rows.items():
            for at, line in enumerate(lines):
                self.hang(["  ", Span(("" if at else label).ljust(label_width) + " ", "dim")], line)

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.hang(["  ", Span("! ", "warn")], Span(warning, "warn"))

    def diff(self, text: str, indent: str = "") -> None:
        for line in text.removesuffix("\n").split("\n") if text else ():
            style = next((style for start, style in _DIFF_LINES.items() if line.startswith(start)), "")
            self.say(indent, Span(line.removesuffix("\r"), style))

    @property
    def _stream(self) -> TextIO:
        """Looked up each time, because the spinner stands in for it while it runs."""
        return sys.stderr if self.err else sys.stdout

    def _write_line(self, text: str) -> None:
        try:
            self._stream.write(text + "\n")
            self._stream.flush()
        except BrokenPipeError:
            if not self.dispensable:
                raise
            silence(self._stream)


def _wrapped(spans: Iterable[Span], width: int) -> list[list[Span]]:
    """`spans` in rows of at most `width` characters. There is always one row."""
    rows: list[list[Span]] = [[]]
    for text, style in spans:
        for number, paragraph in enumerate(printable(text).split("\n")):
            if number:
                rows.append([])
            taken = " " * sum(len(each.text) for each in rows[-1])
            first, *others = textwrap.wrap(
                paragraph, width, initial_indent=taken, drop_whitespace=False, break_on_hyphens=False
            ) or [taken]
            rows[-1].append(Span(first[len(taken) :], style))
            rows += [[Span(part.lstrip(), style)] for part in others]
    return rows


def _span(value: str | Span) -> Span:
    return value if isinstance(value, Span) else Span(value)


def is_attended() -> bool:
    """Whether there is a person to ask."""
    return sys.stdin is not None and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())
