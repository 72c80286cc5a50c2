"""The terms of a job. Each is a front-matter key, a flag, a variable and a config key, parsed here alike."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from pactrun.core.errors import UsageError


class Terms(Struct, frozen=True):
    """None means that this source says nothing."""

    budget: Decimal | None = None
    timeout: float | None = None
    attempts: int | None = None
    backend: str | None = None
    setup: tuple[str, ...] | None = None
    network: tuple[str, ...] | None = None
    env: tuple[str, ...] | None = None
    read: tuple[str, ...] | None = None
    memory: int | None = None
    processes: int | None = None
    output: int | None = None
    hide: tuple[str, ...] | None = None
    holdout: tuple[str, ...] | None = None
    services: tuple[str, ...] | None = None
    model: str | None = None
    effort: str | None = None
    land: str | None = None
    after: tuple[str, ...] | None = None

    def over(self, lower: "Terms") -> "Terms":
        """No source can uncover what another hides."""
        stated = {key: value for key, value in asdict(self).items() if value is not None}
        if lower.hide:
            stated["hide"] = tuple(dict.fromkeys((*lower.hide, *(self.hide or ()))))
        return Terms(**asdict(lower) | stated)


DEFAULTS = Terms(
    attempts=3,
    backend="builtin",
    setup=(),
    services=(),
    network=(),
    env=(),
    read=(),
    hide=(),
    holdout=(),
    land="job",
    after=(),
    memory=8 << 30,
    processes=2048,
    output=2 << 30,
)


def parse_term(key: str, value: Any) -> Any:
    """The typed value of a term, from YAML, TOML or the command line. The caller adds where it stood."""
    return _PARSERS[key](key, value)


def parse_money(key: str, value: Any) -> Decimal:
    """2, 0.50, $2, US$2 or 2 USD."""
    found = re.fullmatch(r"(?:US)?\$?\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*(?:\$|USD)?", _scalar(value), re.I | re.A)
    if not found:
        raise UsageError(f'{key} "{value}" is not an amount of US dollars. Write 2 or 0.50.')
    return Decimal(found[1])


_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SPAN = r"(\d{1,9}(?:\.\d+)?)\s*(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)\s*"


def parse_duration(key: str, value: Any) -> float:
    """The seconds in one span or several: 90s, 1.5 hours, 1h30m."""
    text = _scalar(value).lower()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", text):
        raise UsageError(f'{key} "{value}" has no unit. Write {text}s, {text}m or {text}h.')
    spans = re.findall(_SPAN, text) if re.fullmatch(f"(?:{_SPAN})+", text) else []
    seconds = sum(float(number) * _SECONDS["ms" if unit == "ms" else unit[0]] for number, unit in spans)
    if seconds <= 0:
        raise UsageError(f'{key} "{value}" is not a duration. Write 90s, 30m or 2h.')
    return seconds


def parse_size(key: str, value: Any) -> int:
    """The bytes in 512M, 512MB or 512 MiB, which are all the same."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([kmgt])(?:i?b)?", _scalar(value).lower())
    if not found or not float(found[1]):
        raise UsageError(f'{key} "{value}" is not a size. Write 512MB or 8GB.')
    return int(float(found[1]) * 1024 ** ("kmgt".index(found[2]) + 1))


def parse_count(key: str, value: Any) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", _scalar(value)):
        raise UsageError(f'{key} "{value}" is not a whole number of 1 or more.')
    return int(_scalar(value))


def parse_name(key: str, value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\S+", _scalar(value)):
        raise UsageError(f'{key} "{value}" is not a name.')
    return _scalar(value)


def one_of(*choices: str) -> Callable[[str, Any], str]:
    def parse(key: str, value: Any) -> str:
        if (choice := _scalar(value).lower()) not in choices:
            raise UsageError(f'{key} "{value}" is not one of {", ".join(choices)}.')
        return choice

    return parse


def _scalar(value: Any) -> str:
    """`value` as text, without the curly quotes that an editor put in place of straight ones."""
    return str(value).strip().strip("“”‘’")


def _list_of(item: Callable[[str, str], str], separator: str | None) -> Callable[[str, Any], tuple[str, ...]]:
    def parse(key: str, value: Any) -> tuple[str, ...]:
        values = value if isinstance(value, list | tuple) else [value]
        for each in values:
            if not isinstance(each, str) or "\0" in each:
                raise UsageError(f'{key} takes a list of text, and "{each}" is not text. Put it in quotes.')
        parts = [part for each in values for part in (re.split(separator, each) if separator else [each])]
        return tuple(item(key, part.strip()) for part in parts if part.strip())

    return parse


# example.com, *.example.com or [::1], with or without a port.
_HOST = r"(?:(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?"


def _host(key: str, value: str) -> str:
    host = _scalar(value).lower()
    found = re.fullmatch(_HOST, host)
    if host in ("true", "false", "yes", "no", "on", "off", "all", "any", "none"):
        raise UsageError(
            f'{key} "{value}" is not a host. List each host, such as example.com, or [] for none.'
        )
    if not found or not 0 < int(found["port"] or 1) < 65536:
        raise UsageError(f'{key} "{value}" is not a host. Write example.com or localhost:5432.')
    return host


def _variable(key: str, value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", _scalar(value)):
        # What follows an equals sign may be a secret.
        shown = re.sub(r"=.*", "=…", value, flags=re.DOTALL)
        raise UsageError(f'{key} "{shown}" is not a variable\'s name. List names only, such as DATABASE_URL.')
    return _scalar(value)


def _hidden_path(key: str, value: str) -> str:
    pattern = _scalar(value).replace("\\", "/")
    if pattern.startswith("!") or not pattern.strip("./*"):
        raise UsageError(f'{key} "{value}" does not name what to hide. Write customers/ or *.sqlite.')
    return pattern


def _command(key: str, value: str) -> str:
    """Curly quotes around the whole of it were meant for YAML. Any others are the command's own."""
    return re.sub(r"\A“([^“”]*)”\Z", r"\1", value)


_PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "budget": parse_money,
    "timeout": parse_duration,
    "attempts": parse_count,
    "backend": lambda key, value: parse_name(key, value).lower(),
    "setup": _list_of(_command, None),
    "services": _list_of(_command, None),
    "network": _list_of(_host, r"[,\s]+"),
    "env": _list_of(_variable, r"[,\s]+"),
    "read": _list_of(lambda _, folder: _scalar(folder), None),
    "hide": _list_of(_hidden_path, None),
    "holdout": _list_of(lambda _, folder: _scalar(folder), None),
    "memory": parse_size,
    "processes": parse_count,
    "output": parse_size,
    "model": parse_name,
    "effort": one_of("low", "medium", "high", "max"),
    "land": one_of("job", "steps"),
    "after": _list_of(lambda _, name: _scalar(name), ","),
}
TERMS = tuple(_PARSERS)
