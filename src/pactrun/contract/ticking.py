"""Ticking a finished step's boxes in its brief, or adding one, and changing nothing else."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from pactrun.contract.model import Box, Contract, Step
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
    encoding = "utf-8-sig" if brief.startswith(codecs.BOM_UTF8) else "utf-8"
    if all(box.open for box in found[0].boxes):
        return _marked(text, found[0].boxes).encode(encoding)
    # A new box can change what is read as a step: where some items have one, the others may be remarks.
    others = (box for step in steps if step is not found[0] for box in step.boxes if not box.open)
    for more in ((), [replace(box, ticked="[ ] ") for box in others]):
        marked = _marked(text, (*found[0].boxes, *more))
        with suppress(UsageError):
            if _work(_steps_in(marked)) == _work(steps, found[0]):
                return marked.encode(encoding)
    return brief


def _work(steps: Iterable[Step], finished: Step | None = None) -> list[tuple[str, str | None]]:
    """Each step's title, and its text if it is still to do."""
    return [(step.title, None if step.ticked or step is finished else step.text) for step in steps]


def _marked(text: str, boxes: Iterable[Box]) -> str:
    # Lines are at the even places, and their own line endings between them.
    pieces = re.split(r"(\r\n?|\n)", text)
    for box in sorted(set(boxes), key=lambda box: box.column, reverse=True):
        line = pieces[at := 2 * (box.line - 1)]
        pieces[at] = line[: box.column] + box.ticked + line[box.column + len(box.open) :]
    return "".join(pieces)
