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
from pactrun.core.errors import PactError

SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Run": {
        "running": ("run", "resume", "cancel", "approve", "deny", "answer", "undo", "land"),
        "contracts": ("explain",),
        "drafts": ("draft",),
        "skills": ("skill",),
    },
    "Look": {"reading": ("status", "log", "show", "diff", "watch"), "receipts": ("receipt", "audit", "key")},
    "Coordinate": {"board": ("board",), "bridge": ("mcp", "claude", "codex"), "bench": ("bench",)},
    "Serve": {"ui": ("ui",), "team": ("team",), "apps": ("apps",), "fleet": ("worker",)},
    "Set up": {"upkeep": ("init", "config", "trust", "budget", "gc"), "memories": ("memory",)},
    "Check up": {"health": ("digest", "doctor", "completion")},
}
MODULES = {
    name: module for section in SECTIONS.values() for module, names in section.items() for name in names
}


def find(name: str) -> click.Command | None:
    return getattr(import_module(f"pactrun.cli.{MODULES[name]}"), name) if name in MODULES else None


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (command := find(cmd_name)) and ctx.resilient_parsing:  # A shell is asking for completions.
            from pactrun.cli.health import complete_job_ids

            complete_job_ids(command)
        if command or ctx.resilient_parsing:
            return command
        from difflib import get_close_matches

        near = get_close_matches(cmd_name, MODULES, n=1)
        advice = f"Did you mean {near[0]}?" if near else f'For a task or a contract: pact run "{cmd_name}"'
        raise click.UsageError(f'There is no command "{cmd_name}". {advice}')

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

    With no command, on a terminal, it opens a prompt for tasks.
    """
    if context.invoked_subcommand:
        return 0
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(context.get_help(), err=True)
        return 2
    from pactrun.cli.terminal.prompt import Prompt

    return Prompt().run()


def run() -> int:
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
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        return _complain(
            error.format_message() + (f" See: {context.command_path} --help" if context else ""), 2
        )
    except PactError as error:
        return _complain(str(error), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return _complain("Stopped.", 3)
    except OSError as error:
        return _complain(
            f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 3
        )


def _complain(message: str, code: int) -> int:
    from pactrun.core.text import printable

    with suppress(OSError):
        click.echo(f"{click.style('pact:', fg='red', bold=True)} {printable(message)}", err=True)
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The terminal or the pipe is gone.
    return code
