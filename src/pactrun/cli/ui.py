"""`pact ui`."""

import click

from pactrun.cli.session import open_pact
from pactrun.settings.extras import require_extra


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port. Default: any that is free.",
)
def ui(port: int) -> None:
    """Serve a web view of what waits, jobs, spend and the board.

    It listens on loopback and prints the address to open. Whoever has that address can approve work.
    """
    require_extra("ui")
    from pactrun.ui.server import serve

    serve(open_pact(), port, click.echo)
