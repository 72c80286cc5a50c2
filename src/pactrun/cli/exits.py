"""How every command ends: an exit code, and one message for whatever went wrong."""

import sys
from collections.abc import Callable
from contextlib import suppress

import click

from pactrun.core.errors import PactError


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
