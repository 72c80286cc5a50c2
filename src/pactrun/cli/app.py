"""The command group, and how every command ends."""

import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

import click

from pactrun import __version__
from pactrun.core.errors import PactError, UsageError

SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Run": {
        "running": ("run", "resume", "cancel", "approve", "deny", "answer", "undo", "land"),
        "contracts": ("explain",),
        "drafts": ("draft",),
        "skills": ("skill",),
    },
    "Look": {"status": ("status", "log", "show", "diff", "watch"), "receipts": ("receipt", "audit", "key")},
    "Coordinate": {"board": ("board",), "bridge": ("mcp", "claude", "codex"), "bench": ("bench",)},
    "Serve": {"ui": ("ui",), "team": ("team",), "apps": ("apps",), "fleet": ("worker",)},
    "Set up": {"upkeep": ("init", "config", "trust", "budget", "gc"), "memories": ("memory",)},
    "Check up": {"health": ("digest", "doctor"), "completion": ("completion",)},
}
MODULES = {
    name: module for section in SECTIONS.values() for module, names in section.items() for name in names
}


def find(name: str) -> click.Command | None:
    if name not in MODULES:
        return None
    command: click.Command = getattr(import_module(f"pactrun.cli.{MODULES[name]}"), name)
    _keep_summaries_whole(command)
    return command


def _keep_summaries_whole(command: click.Command) -> None:
    """In a group's help, click cuts at the margin a summary that it made, but wraps one that is set."""
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            inner.short_help = inner.get_short_help_str(limit=200)
            _keep_summaries_whole(inner)


def _instead_of(unknown: str) -> str:
    from pactrun.core.text import closest

    if unknown in ("help", "version"):
        return f"Did you mean --{unknown}?"
    if near := closest(unknown, MODULES):
        return f"Did you mean {near}?"
    return f'For a task or a contract: pact run "{unknown}". For the commands: pact --help'


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command, shell_is_completing = find(cmd_name), ctx.resilient_parsing
        if command is None and not shell_is_completing:
            raise UsageError(f'There is no command "{cmd_name}". {_instead_of(cmd_name)}')
        if command and shell_is_completing:
            from pactrun.cli.completion import complete_job_ids

            complete_job_ids(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            commands = (self.get_command(ctx, name) for names in section.values() for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(limit=70)) for c in commands if c])


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="pact")
@click.pass_context
def pact(context: click.Context) -> int:
    """Hand an AI agent a contract; get back a receipt.

    With no command, on a terminal, it opens a prompt for tasks. Wherever a command takes a JOB, the first
    three or more characters of its id will do.
    """
    if context.invoked_subcommand:
        return 0
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(context.get_help(), err=True)
        return 2
    from pactrun.cli.terminal.prompt import Prompt

    return Prompt().run()


def run() -> int:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The caller has closed it, as with >&-.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup means it.
            signal.signal(number, signal.default_int_handler)
    return guarded(invoke)


def invoke(arguments: Sequence[str] | None = None) -> int:
    return int(pact.main(arguments, prog_name="pact", standalone_mode=False) or 0)


def guarded(command: Callable[[], int]) -> int:
    """The exit code of `command`. Whatever a person can mend becomes one message."""
    try:
        return command()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        return _complain(_misuse(error), 2)
    except PactError as error:
        return _complain(str(error), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return _complain("Stopped.", 3)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return _complain(f"{where}{error.strerror or error}.", 3)


def _misuse(error: click.ClickException) -> str:
    """Click's complaint on one line, and where the help is."""
    message = " ".join(error.format_message().split())
    if isinstance(error, click.BadParameter) and error.message and error.param:
        kind = error.param.type
        if isinstance(kind, click.IntRange):
            bounds = f"of {kind.min:,} or more" if kind.max is None else f"from {kind.min:,} to {kind.max:,}"
            message = f"{error.param.opts[0]} takes a whole number {bounds}."
    if not message.endswith((".", "?", ")")):
        message += "."
    if isinstance(error, click.UsageError) and error.ctx:
        message += f" See: {error.ctx.command_path} --help"
    return message


def _complain(message: str, code: int) -> int:
    from pactrun.cli.screen import silence
    from pactrun.core.text import printable

    with suppress(OSError):
        click.echo(f"{click.style('pact:', fg='red', bold=True)} {printable(message)}", err=True)
    # If a terminal or a pipe is gone, Python's own flush at exit would fail, and replace the exit code.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            silence(stream)
    return code
