"""One `config.toml`, the user's or a project's: its keys, and what each one takes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pactrun.core.errors import UsageError
from pactrun.core.text import closest, one_line
from pactrun.settings.terms import (
    TERMS,
    one_of,
    parse_count,
    parse_duration,
    parse_money,
    parse_name,
    parse_size,
    parse_term,
)
from pactrun.settings.toml import line_of, read_toml

CONFIG_VERSION = 1

DEFAULT_VOICE_MODEL = "small"
"""Multilingual, clearly more accurate than tiny and base, and still practical on a CPU."""
AGENT_CLIS = ("claude", "codex", "claude-login", "codex-login")
"""The backends that need no command in the config. Each can also be the verifier."""
ACP_AGENTS = ("gemini", "qwen", "opencode")
"""Further backends that need none. A command of the same name in the config takes their place."""
PROVIDER_NAMES = ("openrouter", "anthropic", "openai", "gemini", "ollama")
"""Those of `models.providers`, for the packages that cannot import it."""

_Parser = Callable[[str, Any], Any]


def require_provider(model: str) -> None:
    """In a contract, which other tools read too, only `provider:name` is Pact's `model`."""
    provider, _, name = model.partition(":")
    if provider not in PROVIDER_NAMES or not name:
        raise UsageError(f'model "{one_line(model, 80)}" is not provider:name, as in anthropic:NAME.')


def _version(key: str, value: Any) -> int:
    if parse_count(key, value) > CONFIG_VERSION:
        raise UsageError(f"{key} {value} is for a newer Pact. Upgrade Pact.")
    return CONFIG_VERSION


def _tables(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f'{key} holds one table for each name: [{key}."NAME"].')
    return value


def _is_argv(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(word, str) for word in value)


def _argv(key: str, value: Any) -> tuple[str, ...]:
    if not _is_argv(value) or any("\0" in word for word in value):
        example = '"my-agent", "--acp"' if key.endswith(".acp") else '"aider", "--message", "{task}"'
        raise UsageError(f"{key} is a list of words, such as [{example}].")
    return tuple(value)


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise UsageError(f"{key} is a name or a path, in quotes.")
    return value


def _switch(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{key} is true or false, without quotes.")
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
    if _is_argv(value):
        return tuple(value)
    if value not in ("desktop", "off"):
        raise UsageError(
            f'{key} is "desktop", "off" or, in the config, a list of words: ["my-notifier", "-q"].'
        )
    return str(value)


def _check_price(label: str, model: str, table: Mapping[str, Any]) -> None:
    if ":" not in model:
        raise UsageError(f'{label} names no provider. Write it as in [prices."openai:{model}"].')
    if missing := [field for field in ("input", "output") if field not in table]:
        raise UsageError(f"{label} needs {' and '.join(missing)}.")


def _check_backend(label: str, name: str, table: Mapping[str, Any]) -> None:
    own = "command" in table or "acp" in table
    if name.lower() == "builtin" or (own and name.lower() in AGENT_CLIS):
        raise UsageError(f"{label} is one of Pact's own. Give your command another name.")
    if not own and name.lower() not in (*AGENT_CLIS, *ACP_AGENTS):
        raise UsageError(f"{label} needs command, or acp for an agent that speaks that protocol.")
    if "command" in table and "acp" in table:
        raise UsageError(f"{label} has both command and acp. Keep one.")
    if "command" in table and "turns" in table:
        raise UsageError(f'{label} has no "turns": Pact cannot count those of your command.')
    if own and "own_setup" in table:
        raise UsageError(f'{label} has no "own_setup": Pact does not know where your agent keeps it.')
    if any("{task}" in word for word in table.get("acp", ())):
        raise UsageError(f"{label} gets its task through the protocol. Remove {{task}}.")


SCALARS: dict[str, _Parser] = {
    **dict.fromkeys(TERMS, parse_term),
    "planner": parse_name,
    "escalation": parse_name,
    "verifier": parse_name,
    "daily_cap": parse_money,
    "token_cap": parse_count,
    "wait_for_reset": parse_duration,
    "sandbox": one_of("bwrap", "namespaces", "landlock", "seatbelt", "none"),
    "stage": one_of("overlay", "mirror"),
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

_TABLE_FIELDS: dict[str, dict[str, _Parser]] = {
    "prices": dict.fromkeys(("input", "output", "cache_read", "cache_write"), parse_money),
    "backends": {
        "command": _argv,
        "acp": _argv,
        "model": parse_name,
        "effort": lambda key, value: parse_term("effort", value),
        "turns": parse_count,
        "own_setup": _switch,
    },
}
_TABLE_CHECKS = {"prices": _check_price, "backends": _check_backend}
_KEYS = SCALARS | {"version": _version, "prices": _tables, "backends": _tables}


def parse_config(path: Path, text: str) -> dict[str, Any]:
    return _ConfigReader(path, text).values()


class _ConfigReader:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text

    def values(self) -> dict[str, Any]:
        document = read_toml(self._path, self._text)
        values: dict[str, Any] = {}
        # The version first: a newer file may well have keys that this Pact does not know.
        for written in sorted(document, key=lambda written: _plain(written) != "version"):
            with self._at(written):
                key = _known_key(written)
                if key in values:
                    raise UsageError(f"{key} is set twice. Keep one.")
                values[key] = _KEYS[key](key, document[written])
            if key in _TABLE_FIELDS:
                values[key] = {name: self._table(written, name, table) for name, table in values[key].items()}
        return values

    def _table(self, kind: str, name: str, table: Any) -> dict[str, Any]:
        """The fields of `[kind.name]`."""
        key = _plain(kind)
        parsers, label = _TABLE_FIELDS[key], f'{key}."{name}"'
        fields: dict[str, Any] = {}
        with self._at(kind, name):
            _tables(key, table)
        for written, value in table.items():
            field = _plain(written)
            with self._at(kind, name, written):
                if field in fields:
                    raise UsageError(f"{label} sets {field} twice. Keep one.")
                if field in parsers:
                    fields[field] = parsers[field](f"{label}.{field}", value)
                elif field in _KEYS:
                    raise UsageError(
                        f"{written} is read as a part of [{label}]. Move it above the first table."
                    )
                else:
                    raise UsageError(f'{label} has no "{written}". It takes {", ".join(parsers)}.')
        with self._at(kind, name):
            _TABLE_CHECKS[key](label, name, fields)
        return fields

    @contextmanager
    def _at(self, *keys: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise UsageError(f"{self._path}:{line_of(self._text, keys)}: {error}") from None


def _plain(written: str) -> str:
    return written.lower().replace("-", "_")


def _known_key(written: str) -> str:
    key = _plain(written)
    if key not in _KEYS:
        meant = closest(key, _KEYS)
        advice = f'Did you mean "{meant}"?' if meant else f"The keys are {', '.join(_KEYS)}."
        raise UsageError(f'there is no setting "{written}". {advice}')
    return key
