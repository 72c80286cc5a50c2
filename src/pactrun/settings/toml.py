"""TOML as people write it, with errors that name a line. Most runs have no config, and import no parser."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from pactrun.core.errors import UsageError


def read_toml(path: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(_plain_spaces(text), parse_float=_decimal)
    except tomllib.TOMLDecodeError as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
        cause, line = (found[1], int(found[2])) if found else (str(error), text.rstrip().count("\n") + 1)
        raise UsageError(f"{path}:{line}: {cause}. {_advice(cause)}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise UsageError(f"{path}: a value is nested too deeply, or has too many digits.") from None


def line_of(text: str, keys: tuple[str, ...]) -> int:
    """The first line that names the dotted `keys` or, for an inline table, the most of them."""
    named = list(_keys_by_line(_plain_spaces(text)))
    for length in range(len(keys), 0, -1):
        for number, found in named:
            if found[:length] == keys[:length]:
                return number
    return 1


def _keys_by_line(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """tomllib keeps no positions, so it is given each table header and each key alone."""
    table: tuple[str, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("["):
            table = _dotted_key(line) or table
            yield number, table
        elif "=" in line:
            yield number, table + _dotted_key(f"{line.partition('=')[0]} = 0")


def _dotted_key(statement: str) -> tuple[str, ...]:
    import tomllib

    try:
        value: Any = tomllib.loads(statement)
    except tomllib.TOMLDecodeError:
        return ()  # A line from inside a value.
    keys = []
    while isinstance(value, dict) and value:
        key, value = value.popitem()
        keys.append(key)
    return tuple(keys)


def _advice(cause: str) -> str:
    if "overwrite" in cause or "twice" in cause:
        return "An earlier line sets it too. Keep one."
    if "table declaration" in cause:
        return 'Put the name in straight quotes, as in [prices."openai:my-model"].'
    if "Unescaped" in cause or "hex value" in cause:
        return "Put text that holds a backslash in single quotes."
    if "value" in cause or "newline" in cause:
        return 'Text goes in straight quotes, as in timeout = "30m", and a number has a point, as in 0.50.'
    return 'Write key = value, as in timeout = "30m".'


def _plain_spaces(text: str) -> str:
    """Text pasted from a page has non-breaking spaces, which TOML takes only in strings."""
    if text.isascii():
        return text
    return re.sub(r"""("[^"\n]*"|'[^'\n]*')|[\u00a0\u202f]""", lambda found: found[1] or " ", text)


def _decimal(number: str) -> Decimal:
    # Spelling out a vast exponent would fill the memory. Left as it is, every parser refuses it.
    value = Decimal(number)
    return Decimal(f"{value:f}") if abs(value.adjusted()) < 30 else value
