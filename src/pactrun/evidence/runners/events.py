"""pytest, unittest, Jest, Vitest and `node --test`: the hooks in ../inside write one JSON event a line."""

import json
from typing import Literal

import msgspec

from pactrun.core.text import without_colours
from pactrun.evidence.report import Report, Result


class _Event(msgspec.Struct, frozen=True):
    event: Literal[
        "start", "end", "silenced", "excused", "unreached", "skipped", "passed", "unloaded", "failed"
    ]
    name: str = ""
    file: str = ""
    why: str = ""


def read(text: str) -> Report:
    results: list[tuple[str, Result]] = []
    excused: set[str] = set()
    open_runs, silenced, damaged = 0, False, False
    for line in filter(None, text.split("\n")):
        try:
            # A name may hold a lone surrogate, which only the standard library reads.
            fields = json.loads(line).items()
            each = msgspec.convert(
                {key: text.encode(errors="replace").decode() for key, text in fields}, _Event
            )
        except (ValueError, AttributeError, RecursionError, msgspec.ValidationError):
            damaged = True
            continue
        match each.event:
            case "start" | "end":
                open_runs += 1 if each.event == "start" else -1
            case "silenced":
                silenced = True
            case "excused":
                excused.add(f"{each.name}.")
            case status:
                results.append((each.name, Result(status, each.file, without_colours(each.why))))
    classes = tuple(excused)
    results += [(name, Result("skipped", each.file)) for name, each in results if name.startswith(classes)]
    return Report.of(results, cut_short=damaged or open_runs != 0, silenced=silenced)
