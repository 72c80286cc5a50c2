"""The flags that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = (
    ("check", "COMMAND", True, "Add a command that must exit 0 for the job to be done."),
    ("scope", "PATTERN", True, 'Add a path that may change, or "never PATTERN".'),
    ("budget", "USD", False, "The most that the job may spend. Default: what is left of today's cap."),
    (
        "timeout",
        "DURATION",
        False,
        "The time limit for each step, such as 90s. Default: 30m, or none for a run: step.",
    ),
    ("attempts", "N", False, "How many times an agent may try a step. Default: 3."),
    (
        "backend",
        "NAME",
        False,
        "The agent: builtin (the default), claude, codex, gemini, qwen, opencode or another.",
    ),
    ("model", "NAME", False, "The agent's model, such as anthropic:NAME."),
    ("effort", "LEVEL", False, "The model's reasoning effort: low, medium, high or max."),
    (
        "land",
        "WHEN",
        False,
        "job (the default) lands everything at the end. steps lands each step when it passes.",
    ),
    ("after", "CONTRACT", True, "In a batch, a contract that must land first."),
    (
        "setup",
        "COMMAND",
        True,
        "A command to run before the first step, and again when a dependency manifest changes.",
    ),
    ("services", "COMMAND", True, "A server to run in the sandbox during each step and check."),
    (
        "network",
        "HOST",
        True,
        "A host that steps may reach. Write host:port for plain TCP, or packages for your registries.",
    ),
    (
        "env",
        "NAME",
        True,
        "A variable to pass to steps, from the environment or .env. Its value is redacted.",
    ),
    ("read", "FOLDER", True, "A folder outside the project that steps may read."),
    ("hide", "PATTERN", True, "A path that no step can read, written as in .gitignore."),
    ("holdout", "FOLDER", True, "A folder of tests outside the project that only checks may read."),
    ("memory", "SIZE", False, "The most memory that a step may use, such as 512MB. Default: 8GB."),
    ("processes", "N", False, "The most processes that a step may have. Default: 2048."),
    ("output", "SIZE", False, "The most that a step may print. Default: 2GB."),
)


port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on. Default: any free port.",
)


def contract_options(command: F) -> F:
    for name, metavar, repeats, text in reversed(_FLAGS):
        described = f"{text} Can repeat." if repeats else text
        command = click.option(f"--{name}", metavar=metavar, multiple=repeats, help=described)(command)
    return command


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The terms that were really typed. An absent repeatable flag must not override the contract's list."""
    return {name: value for name, value in flags.items() if value not in (None, ())}
