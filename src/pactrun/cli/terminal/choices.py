"""Reading a person's choice. The question goes to standard error, which is still theirs in a pipeline."""

import os
import sys
from typing import NamedTuple

from pactrun.cli.screen import Screen, Span

_WORDS = {word[0]: word for word in ("yes", "no", "all", "later", "view", "done", "mine", "job", "revise")}


class Choice(NamedTuple):
    key: str | None
    """None at the end of input."""
    reason: str = ""
    """The words after a no. No other choice can have any."""


def confirm(screen: Screen, question: str) -> bool | None:
    """A bare Enter is a no, and the end of input is no answer at all."""
    key = choose(screen, question, {"y": "yes", "n": "no"}, default="n").key
    return None if key is None else key == "y"


def choose(screen: Screen, question: str, choices: dict[str, str], default: str) -> Choice:
    """Ask until one of `choices`, which are keys and their meanings, is typed."""
    *before, last = question.split("\n")
    for earlier in before:
        screen.say(earlier)
    keys = "/".join(key.upper() if key == default else key for key in choices)
    legend = "; ".join(f"{key}: {text}" for key, text in choices.items() if text not in ("yes", "no"))
    hint = f"({legend}) " if legend else ""
    while (line := read_line(screen, f"{last} [{keys}]", hint)) is not None:
        word, _, rest = line.partition(" ")
        word = word.lower().rstrip(",:.") or default
        for key in choices:
            if word in (key, _WORDS[key]) and (key == "n" or not rest):
                return Choice(key, rest.strip())
    return Choice(None)


def read_line(screen: Screen, prompt: str, hint: str = "") -> str | None:
    """None at the end of input."""
    sys.stderr.write(f"{screen.styled(Span(prompt, 'strong'))} {screen.styled(Span(hint, 'dim'))}")
    sys.stderr.flush()
    # One line, past Python's buffer, which would keep further lines for the next question.
    line = os.read(sys.stdin.fileno(), 1 << 16).decode(errors="replace")
    if not line:
        print(file=sys.stderr)
        return None
    return line.strip()
