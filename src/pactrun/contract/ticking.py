"""Ticking a finished step's boxes in its brief, and changing no other byte."""

import codecs
import re
from functools import lru_cache

from pactrun.contract.model import Contract, Step
from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError


@lru_cache(maxsize=1)
def _steps_in(text: str) -> tuple[Step, ...]:
    """Each landing asks again about every finished step, and most of them are ticked already."""
    return parse_contract(text, "the brief").steps


def tick_step(brief: bytes, contract: Contract, index: int) -> bytes:
    """`brief` with the boxes of `contract.steps[index]` ticked.

    The file may have been edited since the job read it, so it is read again. If the step is no longer in it
    as the job had it, nothing is ticked: a box that was added since is for work that nobody has done.
    """
    try:
        text = brief.decode("utf-8-sig")
        steps = _steps_in(text)
    except (UnicodeDecodeError, UsageError):
        return brief
    done = contract.steps[index]
    twins_before = sum(step.title == done.title for step in contract.steps[:index])
    found = [step for step in steps if step.title == done.title][twins_before : twins_before + 1]
    if not found or found[0].text != done.text:
        return brief
    # Lines are at the even places, and their own line endings between them.
    pieces = re.split(r"(\r\n?|\n)", text)
    for box in sorted(set(found[0].boxes), key=lambda box: box.column, reverse=True):
        line = pieces[at := 2 * (box.line - 1)]
        pieces[at] = line[: box.column] + box.ticked + line[box.column + len(box.open) :]
    return "".join(pieces).encode("utf-8-sig" if brief.startswith(codecs.BOM_UTF8) else "utf-8")
