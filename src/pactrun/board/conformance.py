"""The protocol in writing: its JSON Schemas, and the replay of its fixtures against any board.

`python -m pactrun.board.conformance FOLDER` writes the schemas.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from pactrun.board import protocol as p


def schemas() -> dict[str, str]:
    """The text of each schema, by its file's name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(
            {**dialect, "title": f"Pact board {name}, version {p.VERSION}", **msgspec.json.schema(kind)},
            indent=1,
        )
        + "\n"
        for name, kind in (("request", p.Request), ("reply", p.Reply))
    }


def replay(fixture: dict[str, Any], board: p.Board, wait: Callable[[float], None]) -> Iterator[str]:
    """Each way in which `board`, which starts empty, departs from `fixture`."""
    saved: dict[str, Any] = {}
    for number, step in enumerate(fixture["steps"], 1):
        if "wait" in step:
            wait(step["wait"])
            continue
        request = {"v": 1, "id": f"step-{number}", **_filled(step["send"], saved)}
        reply = json.loads(board.exchange(json.dumps(request).encode()))
        expected = {"type": "view", **step.get("expect", {})}
        yield from _differences(expected, reply, saved, f"step {number}: reply")


def _filled(value: Any, saved: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, saved) for key, each in value.items()}
    return saved.get(value, value) if isinstance(value, str) else value


def _differences(expected: Any, got: Any, saved: dict[str, Any], where: str) -> Iterator[str]:
    if isinstance(expected, str) and expected.startswith("$"):
        expected = saved.setdefault(expected, got)
    if isinstance(expected, dict) and isinstance(got, dict):
        for key, each in expected.items():
            yield from _differences(each, got.get(key), saved, f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        for at, each in enumerate(expected):
            yield from _differences(each, got[at], saved, f"{where}[{at}]")
    elif expected != got:
        yield f"{where} is {json.dumps(got)}, not {json.dumps(expected)}"


if __name__ == "__main__":
    for file, text in schemas().items():
        Path(sys.argv[1], file).write_text(text)
