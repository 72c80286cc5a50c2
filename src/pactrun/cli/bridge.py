"""The commands that put other agents on the board."""

import os
from typing import Any

import click

from pactrun.cli.screen import Screen, Span

_name_option = click.option(
    "--as", "name", metavar="NAME", help="The agent's name on the board. Default: an unused name."
)


@click.command()
@_name_option
@click.option("--hosted", metavar="FOLDER", hidden=True)
def mcp(name: str | None, hosted: str | None) -> None:
    """Serve the board to an MCP client, on standard input and output."""
    from pactrun.settings.extras import require_extra

    require_extra("mcp")
    from pactrun.board.driver import Driver
    from pactrun.bridge.server import serve

    with Driver(name, hosted or ".") as driver:
        serve(driver, hosted=hosted is not None)


def _launcher(kind: str, title: str) -> click.Command:
    @click.command(
        kind,
        help=f"Run {title} on the board. Pact does not sandbox it.\n\n"
        f"Pact's options come first. ARGUMENTS go to {kind} as they are.",
        context_settings={
            "ignore_unknown_options": True,
            "allow_interspersed_args": False,
            "help_option_names": ["--help"],
        },
    )
    @_name_option
    @click.option("--objective", metavar="TEXT", help="The agent's objective, until it states its own.")
    @click.option(
        "--worktree", metavar="NAME", help="Work on this branch, in a worktree that is created if necessary."
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...], **options: Any) -> int:
        from pactrun.bridge.launch import launch

        screen = Screen(err=True)
        return launch(
            kind, arguments, os.environ, lambda text: screen.hang([Span("pact: ", "dim")], text), **options
        )

    return command


claude = _launcher("claude", "Claude Code")
codex = _launcher("codex", "Codex")
