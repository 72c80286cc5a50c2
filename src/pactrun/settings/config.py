"""One `config.toml`: the user's, or a project's."""

import difflib
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from pactrun.core.errors import UsageError
from pactrun.settings.terms import (
    TERMS,
    parse_count,
    parse_duration,
    parse_money,
    parse_name,
    parse_size,
    parse_term,
)

CONFIG_VERSION = 1

AGENT_CLIS = ("claude", "codex", "claude-login", "codex-login")
"""The backends that need no command in the config. Each can also be the verifier."""


def _one_of(*choices: str) -> Callable[[str, Any], str]:
    def parse(key: str, value: Any) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise UsageError(f'{key} "{value}" is not one of {", ".join(choices)}.')
        return choice

    return parse


def _version(key: str, value: Any) -> int:
    if parse_count(key, value) > CONFIG_VERSION:
        raise UsageError(f"{key} {value} is for a newer Pact. Upgrade Pact.")
    return CONFIG_VERSION


def _tables(fields: Mapping[str, Callable[[str, Any], Any]], *required: str) -> Callable[[str, Any], Any]:
    """A parser for `[key.NAME]` tables that hold `fields`."""

    def parse(key: str, value: Any) -> dict[str, dict[str, Any]]:
        if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
            raise UsageError(f'{key} holds one table for each name: [{key}."NAME"].')
        for name, table in value.items():
            if unknown := sorted(table.keys() - fields.keys()):
                raise UsageError(f'{key}."{name}" has no "{unknown[0]}". It takes {", ".join(fields)}.')
            if missing := [field for field in required if field not in table]:
                raise UsageError(f'{key}."{name}" needs {" and ".join(missing)}.')
        return {
            name: {field: fields[field](f'{key}."{name}".{field}', item) for field, item in table.items()}
            for name, table in value.items()
        }

    return parse


def _argv(key: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not value or not all(isinstance(word, str) for word in value):
        raise UsageError(f'{key} is a list of words, such as ["aider", "--message", "{{task}}"].')
    return tuple(value)


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise UsageError(f"{key} is a name or a path, in quotes.")
    return value


def _database(key: str, value: Any) -> str:
    # The value is never quoted: it may hold a password.
    if not isinstance(value, str) or not re.fullmatch(r"postgres(ql)?://[^\0]*", value):
        raise UsageError(f"{key} is not a PostgreSQL URL. Write postgresql://user@host/database.")
    return value


def _address(key: str, value: Any) -> str:
    found = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", str(value), re.ASCII)
    if not found or int(found[1]) > 65535:
        raise UsageError(f"{key} is a host and a port, such as localhost:7233.")
    return str(value)


def _patience(key: str, value: Any) -> float:
    if not 2 <= (seconds := parse_duration(key, value)) <= 45:
        raise UsageError(f'{key} "{value}" is not between 2s and 45s.')
    return seconds


def _notify(key: str, value: Any) -> str | tuple[str, ...]:
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        return tuple(value)
    if value not in ("desktop", "off"):
        raise UsageError(
            f'{key} is "desktop", "off" or, in the config, a list of words: ["my-notifier", "-q"].'
        )
    return str(value)


def _backends(key: str, value: Any) -> dict[str, dict[str, Any]]:
    parse = _tables({"command": _argv, "model": parse_name, "turns": parse_count})
    tables: dict[str, dict[str, Any]] = parse(key, value)
    for name, table in tables.items():
        known = name.lower() in AGENT_CLIS
        if name.lower() == "builtin" or (known and "command" in table):
            raise UsageError(f'{key}."{name}" is one of Pact\'s own. Give your command another name.')
        if not known and "command" not in table:
            raise UsageError(f'{key}."{name}" needs command.')
        if not known and "turns" in table:
            raise UsageError(f'{key}."{name}" has no "turns": Pact cannot count those of your command.')
    return tables


SCALARS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(TERMS, parse_term),
    "planner": parse_name,
    "escalation": parse_name,
    "verifier": parse_name,
    "daily_cap": parse_money,
    "token_cap": parse_count,
    "wait_for_reset": parse_duration,
    "sandbox": _one_of("bwrap", "namespaces", "landlock", "seatbelt", "none"),
    "stage": _one_of("overlay", "mirror"),
    "storage": parse_size,
    "chromium": _text,
    "voice_model": _text,
    "notify": _notify,
    "fleet_database": _database,
    "fleet_temporal": _address,
    "fleet_remote": parse_name,
    "fleet_patience": _patience,
}
"""The keys that are also variables, as PACT_KEY."""

_PRICE = dict.fromkeys(("input", "output", "cache_read", "cache_write"), parse_money)
_KEYS = SCALARS | {
    "version": _version,
    "prices": _tables(_PRICE, "input", "output"),
    "backends": _backends,
}


def parse_config(path: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        document = tomllib.loads(_plain_spaces(text), parse_float=_decimal)
    except tomllib.TOMLDecodeError as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
        cause, line = (found[1], int(found[2])) if found else (str(error), text.rstrip().count("\n") + 1)
        hint = "Text goes in straight quotes" if "value" in cause or "newline" in cause else "Check the TOML"
        raise UsageError(f'{path}:{line}: {cause}. {hint}, as in timeout = "30m".') from None
    except (RecursionError, ValueError, ArithmeticError):
        raise UsageError(f"{path}: a value is nested too deeply, or has too many digits.") from None
    where = partial(_where, path, text)
    values = {}
    for written, value in document.items():
        key = written.lower().replace("-", "_")
        if key not in _KEYS:
            near = difflib.get_close_matches(key, _KEYS, n=1)
            advice = f'Did you mean "{near[0]}"?' if near else f"The keys are {', '.join(_KEYS)}."
            raise UsageError(f'{where(written)}: there is no setting "{written}". {advice}')
        if key in values:
            raise UsageError(f"{where(written)}: {key} is set twice. Keep one.")
        try:
            values[key] = _KEYS[key](key, value)
        except UsageError as error:
            raise UsageError(f"{where(written)}: {error}") from None
    return values


def _plain_spaces(text: str) -> str:
    """Text pasted from a page has non-breaking spaces, which TOML takes only in strings."""
    return re.sub(r"""("[^"\n]*"|'[^'\n]*')|[\u00a0\u202f]""", lambda found: found[1] or " ", text)


def _decimal(number: str) -> Decimal:
    # Spelling out a vast exponent would fill the memory. Left as it is, every parser refuses it.
    value = Decimal(number)
    return Decimal(f"{value:f}") if abs(value.adjusted()) < 30 else value


def _where(path: Path, text: str, key: str) -> str:
    found = re.search(rf"^[ \t\u00a0\[\"']*{re.escape(key)}\b", text, re.MULTILINE)
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    return f"{path}:{line}"
