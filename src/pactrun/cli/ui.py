"""`pact ui`."""

import click

from pactrun.cli.options import port_option
from pactrun.cli.session import open_pact
from pactrun.settings.extras import require_extra


@click.command()
@port_option
def ui(port: int) -> None:
    """Serve a web view of what waits, jobs, spend and the board.

    It listens on loopback and prints the address to open. Whoever has that address can approve work.
    """
    require_extra("ui")
    from pactrun.ui.server import serve

    serve(open_pact(), port, click.echo)
