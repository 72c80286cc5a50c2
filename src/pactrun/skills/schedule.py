"""What to give cron, systemd or launchd so that it runs a skill. Pact has no daemon of its own."""

import plistlib
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import UsageError

_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")


class When(Struct, frozen=True):
    minute: int
    hour: int | None
    weekday: int | None


def parse_when(every: str, at: str) -> When:
    time, every = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at.strip()), every.strip().lower()
    if not time:
        raise UsageError(f'--at "{at}" is not a time of day. Write 09:00 or 17:30.')
    if every not in ("hour", "day") and not re.fullmatch(rf"({'|'.join(_DAYS)})([a-z]*day)?", every):
        raise UsageError(f'--every "{every}" is not hour, day, or a weekday such as monday.')
    weekday = _DAYS.index(every[:3]) if every[:3] in _DAYS else None
    return When(int(time[2]), None if every == "hour" else int(time[1]), weekday)


def for_cron(name: str, when: When, argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    command = f"cd {shlex.quote(str(folder))} && {shlex.join(['env', *_pairs(env), *argv])}"
    if "\n" in command:
        raise UsageError("cron cannot take a path that holds a line break.")
    hour, weekday = ("*" if value is None else value for value in (when.hour, when.weekday))
    return f"{when.minute} {hour} * * {weekday} " + command.replace("%", r"\%")


def for_systemd(name: str, when: When, argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    day = "" if when.weekday is None else f"{_DAYS[when.weekday].title()} "
    hour = "*" if when.hour is None else f"{when.hour:02}"
    options = [
        f"--unit=pact-{name}",
        f"--on-calendar={day}*-*-* {hour}:{when.minute:02}:00",
        f"--working-directory={folder}",
    ]
    return shlex.join(
        ["systemd-run", "--user", *options, *(f"--setenv={pair}" for pair in _pairs(env)), *argv]
    )


def for_launchd(name: str, when: When, argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    times = {"Minute": when.minute, "Hour": when.hour, "Weekday": when.weekday}
    agent = {
        "Label": f"pact.{name}",
        "ProgramArguments": list(argv),
        "WorkingDirectory": str(folder),
        "EnvironmentVariables": dict(env),
        "StartCalendarInterval": {key: value for key, value in times.items() if value is not None},
    }
    return plistlib.dumps(agent).decode().rstrip()


SCHEDULERS = {"cron": for_cron, "systemd": for_systemd, "launchd": for_launchd}


def _pairs(env: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in env.items()]
