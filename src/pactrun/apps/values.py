"""Comparing and showing values by their column's type. Nothing else decides whether two values are equal.

A row as it is captured holds only what the database holds: on SQLite, 79.9 for a price and 1 for true, and
on both databases the exact text of a JSON column. `typed` turns that into what the value means.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import accumulate
from typing import Any, Literal

from msgspec import Struct

from pactrun.core.text import one_line

Row = dict[str, Any]
Path = tuple[str | int, ...]
"""The keys and positions that lead to a value inside a JSON document."""

_DEEPEST = 100


class ColumnType(Struct, frozen=True):
    kind: Literal["plain", "boolean", "number", "instant", "json", "structure"] = "plain"
    """A `structure`, such as an array, is captured as JSON, and its only null is SQL's."""
    scale: int = 0
    """The digits after the point that a number is declared to have."""


class Number(Struct, frozen=True):
    """With all its digits, which a float would round."""

    text: str


class Word(Struct, frozen=True):
    """What is shown in place of a value. Text is always quoted, so none can pass for one of these."""

    text: str


class Instant(str):
    """A time with a zone. The database spells it in the zone of whoever asks."""


JSON_NULL, ABSENT, MASK = Word("JSON null"), Word("(absent)"), Word("••••••")
_JSON = json.JSONDecoder(parse_float=Number, parse_constant=Word)


def typed(value: Any, column: ColumnType) -> Any:
    """SQLite lets a column hold anything, so a value that is not of its column's type stays as it is."""
    match column.kind, value:
        case "json" | "structure", str():
            parsed = parse_json(value)
            return JSON_NULL if parsed is None and column.kind == "json" else parsed
        case "boolean", int(0 | 1):
            return bool(value)
        case "number", str() | int() | float():
            return _number(value, column.scale)
        case "instant", str():
            return Instant(value)
    return value


def parse_json(text: str) -> Any:
    """Text that is not JSON, or is nested beyond reason, stays text."""
    try:
        return text if _too_deep(text) else _JSON.decode(text)
    except ValueError:
        return text


def same(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells true from 1 and 1 from 1.0. The order of an object's keys does not count."""
    if type(one) is not type(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list):
        return len(one) == len(other) and all(map(same, one, other))
    if one == other:
        return True
    try:
        if isinstance(one, Instant):
            return datetime.fromisoformat(one) == datetime.fromisoformat(other)
        return isinstance(one, Number) and Decimal(one.text) == Decimal(other.text)
    except (ValueError, InvalidOperation):
        return False


def unequal(one: Row, other: Row) -> list[str]:
    return [name for name in one | other if not same(one.get(name), other.get(name))]


def changed_paths(before: Any, after: Any, path: Path = ()) -> Iterator[Path]:
    """Where two documents differ. A list whose items have shifted differs as a whole."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from changed_paths(before.get(key, ABSENT), after.get(key, ABSENT), (*path, key))
    elif isinstance(before, list) and isinstance(after, list) and _aligned(before, after):
        for at in range(max(len(before), len(after))):
            yield from changed_paths(value_at(before, (at,)), value_at(after, (at,)), (*path, at))
    elif not same(before, after):
        yield path


def value_at(document: Any, path: Path) -> Any:
    for step in path:
        try:
            document = document[step]
        except LookupError:
            return ABSENT
    return document


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def shown(value: Any) -> str:
    """Whole, and on one line."""
    return one_line(_spelt(value))


def shown_path(path: Path) -> str:
    """As in `.limits.daily` or `["a key"][0]`."""
    return "".join(f".{step}" if str(step).isidentifier() else f"[{shown(step)}]" for step in path)


def bare(value: Any) -> str:
    """For a name or a key, which takes no quotes."""
    return value if isinstance(value, str) else _spelt(value)


def _spelt(value: Any) -> str:
    if isinstance(value, Number | Word):
        return value.text
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_spelt(key)}: {_spelt(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelt, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _number(value: str | float, scale: int) -> Any:
    """Padded to its scale and never rounded: SQLite stores more digits than a column declares."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return value
    if not number.is_finite():
        return Word(str(value))
    whole, _, fraction = f"{number:f}".partition(".")
    return Number(f"{whole}.{fraction.ljust(scale, '0')}".rstrip(".") if scale else str(value))


def _too_deep(text: str) -> bool:
    if text.count("{") + text.count("[") <= _DEEPEST:
        return False
    return max(accumulate(1 if each in "{[" else -1 for each in re.findall(r"[][{}]", text))) > _DEEPEST


def _aligned(before: list[Any], after: list[Any]) -> bool:
    return len(before) == len(after) or all(map(same, before, after))
