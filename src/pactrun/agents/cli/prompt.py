"""What an outside agent is told, and the two things that it can say back besides a summary."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pactrun.agents.assignment import Assignment

_WHOLE = 8 << 20  # An agent can read a long task from a file, so nothing of it is cut.
_MARKED = re.compile(r"^[*`]*PACT_(QUESTION|ANSWER):[*`]*\s*(?=\S)", re.MULTILINE)


def task_text(
    assignment: Assignment, notes: Sequence[str], answers: Sequence[tuple[str, str]], so_far: Sequence[str]
) -> str:
    """`so_far` is what happened in earlier runs, of which a new one remembers nothing."""
    exchanges = (
        f"You asked:\n{_quoted(asked)}\nThe user answers:\n{_quoted(said)}" for asked, said in answers
    )
    sections = {
        "You have worked on this before; go on from there": "\n\n".join(map(_quoted, so_far)),
        "The user's answers": "\n\n".join(exchanges),
    }
    return "\n\n".join(
        [
            Path(__file__).with_name("worker.md").read_text("utf-8").strip(),
            assignment.text(_WHOLE, notes),
            *(f"# {title}\n{body}" for title, body in sections.items() if body),
        ]
    )


def read_last_message(message: str) -> tuple[Literal["done", "answered", "asked"], str]:
    if marks := list(_MARKED.finditer(message)):
        return "asked" if marks[-1][1] == "QUESTION" else "answered", message[marks[-1].end() :]
    return "done", message


def _quoted(text: str) -> str:
    return textwrap.indent(text.strip(), "> ")
