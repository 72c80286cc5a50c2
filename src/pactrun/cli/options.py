"""The flags that add to a contract. `run` and `explain` take the same ones."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = (
    ("check", "COMMAND", True, "Add a check."),
    ("scope", "PATTERN", True, 'Add a path that may change, or "never PATTERN".'),
    ("budget", "USD", False, "The most that the job may spend."),
    ("timeout", "DURATION", False, "The time limit for each step, as in 90s or 30m."),
    ("attempts", "N", False, "Tries of an agent step, the first included."),
    ("backend", "NAME", False, "The agent: builtin, claude, codex, their -login forms, or your own."),
    ("setup", "COMMAND", True, "A command to run before the first step."),
    ("network", "HOST", True, "A host, or host:port, that steps may reach."),
    ("env", "NAME", True, "A variable to pass to steps."),
    ("read", "FOLDER", True, "A folder outside the project that steps may read."),
    ("memory", "SIZE", False, "The most memory that a step may use."),
    ("processes", "N", False, "The most processes that a step may have."),
    ("output", "SIZE", False, "The most that a step may print."),
)


def contract_options(command: F) -> F:
    for name, metavar, repeats, text in reversed(_FLAGS):
        text += " Can repeat." if repeats else ""
        command = click.option(f"--{name}", metavar=metavar, multiple=repeats, help=text)(command)
    return command


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The terms that were really typed. An absent repeatable flag must not override the contract's list."""
    return {name: value for name, value in flags.items() if value not in (None, ())}
