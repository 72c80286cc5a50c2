"""The command group."""

import io
import os
import signal
import sys
from collections.abc import Sequence

import click

from pactrun import __version__
from pactrun.cli.commands import MODULES, SECTIONS, find
from pactrun.cli.exits import guarded
from pactrun.core.errors import UsageError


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

    Run pact alone in a terminal to get a prompt for tasks. A JOB is a job's id, which you can shorten to
    its first three characters.
    """
    if context.invoked_subcommand:
        return 0
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(context.get_help(), err=True)
        return 2
    from pactrun.cli.prompt import Prompt

    return Prompt(invoke).run()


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
