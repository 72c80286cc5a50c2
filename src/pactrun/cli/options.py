"""The flags that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = (
    ("check", "COMMAND", True, "Add a command that must exit 0 for the job to be done."),
    ("scope", "PATTERN", True, 'Add a path that may change, or "never PATTERN".'),
    ("budget", "USD", False, "The most that the job may spend. Default: what is left of today's cap."),
    ("timeout", "DURATION", False, "The time limit for each step, as in 90s or 30m."),
    ("attempts", "N", False, "Tries of an agent step, the first included."),
    ("backend", "NAME", False, "The agent: builtin, claude, codex, gemini, qwen, opencode and others."),
    ("model", "NAME", False, "The model of the agent that does the steps, as in anthropic:NAME."),
    ("effort", "LEVEL", False, "How hard that model reasons: low, medium, high or max."),
    ("land", "WHEN", False, "steps: each finished step lands by itself. job, the default: all or nothing."),
    ("after", "CONTRACT", True, "In a batch, a contract that must land first."),
    ("setup", "COMMAND", True, "A command to run before the first step."),
    ("services", "COMMAND", True, "A server to run in the sandbox during each step and check."),
    (
        "network",
        "HOST",
        True,
        "A host, or host:port, that steps may reach; or packages, for your registries.",
    ),
    ("env", "NAME", True, "A variable to pass to steps, from the environment or .env."),
    ("read", "FOLDER", True, "A folder outside the project that steps may read."),
    ("hide", "PATTERN", True, "A path that no step can read, written as in .gitignore."),
    ("holdout", "FOLDER", True, "A folder of tests outside the project that only checks may read."),
    ("memory", "SIZE", False, "The most memory that a step may use, as in 512MB or 8GB."),
    ("processes", "N", False, "The most processes that a step may have."),
    ("output", "SIZE", False, "The most that a step may print, as in 100MB."),
)


port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port. Default: any that is free.",
)


def contract_options(command: F) -> F:
    for name, metavar, repeats, text in reversed(_FLAGS):
        described = f"{text} Can repeat." if repeats else text
        command = click.option(f"--{name}", metavar=metavar, multiple=repeats, help=described)(command)
    return command


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The terms that were really typed. An absent repeatable flag must not override the contract's list."""
    return {name: value for name, value in flags.items() if value not in (None, ())}
