"""Printing. All text is made printable here, so nothing from a model or a file can steer the terminal."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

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
    "running": "accent",
}

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON; the rest goes to standard error."
)


class Span(NamedTuple):
    text: str
    style: str = ""


Line = str | Span | Sequence[str | Span]


def state_span(state: str, width: int = 0) -> Span:
    return Span(state.ljust(width), _STATES.get(state, "warn"))


def print_json(value: Any) -> None:
    import msgspec

    print(json.dumps(msgspec.to_builtins(value)), flush=True)


class Screen:
    def __init__(self, *, err: bool = False) -> None:
        self.err = err
        self.is_terminal = (sys.stderr if err else sys.stdout).isatty()
        self._colour = (
            self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    @property
    def width(self) -> int:
        return min(shutil.get_terminal_size().columns, 120) if self.is_terminal else 1 << 20

    def say(self, *spans: str | Span) -> None:
        stream = sys.stderr if self.err else sys.stdout
        stream.write("".join(map(self.styled, spans)) + "\n")
        stream.flush()

    def styled(self, span: str | Span) -> str:
        text, style = span if isinstance(span, Span) else (span, "")
        return click.style(printable(text), **_STYLES[style]) if style and self._colour else printable(text)

    def hang(self, lead: Sequence[str | Span], line: Line) -> None:
        """`lead`, then `line` wrapped beside it. A line break inside cannot start a row of its own."""
        spans = [_span(each) for each in ([line] if isinstance(line, str | Span) else line)]
        indent = sum(len(_span(each).text) for each in lead)
        room, row, used = max(self.width - indent, 20), list(lead), 0
        for text, style in spans:
            for number, paragraph in enumerate(printable(text).split("\n")):
                first = " " * (0 if number else used)
                parts = textwrap.wrap(
                    paragraph, room, initial_indent=first, drop_whitespace=False, break_on_hyphens=False
                )
                for at, part in enumerate(parts or [first]):
                    if number or at:
                        self.say(*row)
                        row, used = [" " * indent], 0
                    shown = part.lstrip() if at else part[len(first) :]
                    row.append(Span(shown, style))
                    used += len(shown)
        self.say(*row)

    def prose(self, markdown: str) -> None:
        """A model's answer: laid out on a terminal, and as it was written anywhere else."""
        if not self.is_terminal:
            return self.say(markdown, "\n")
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
        styles = {
            "+++": "strong",
            "---": "strong",
            "diff ": "strong",
            "+": "good",
            "-": "bad",
            "@@": "accent",
        }
        for line in text.removesuffix("\n").split("\n") if text else ():
            style = next((style for start, style in styles.items() if line.startswith(start)), "")
            self.say(indent, Span(line.removesuffix("\r"), style))


def _span(value: str | Span) -> Span:
    return value if isinstance(value, Span) else Span(value)
