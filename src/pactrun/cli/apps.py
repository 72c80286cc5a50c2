"""The commands for transactions in web applications."""

from typing import TYPE_CHECKING

import click

from pactrun.cli.options import port_option
from pactrun.cli.screen import Screen

if TYPE_CHECKING:
    from pactrun.apps.demo.site import Site


@click.group()
def apps() -> None:
    """Try transactions in a web application."""


@apps.command()
@port_option
def demo(port: int) -> None:
    """Serve a sample admin application, in which you can play the agent.

    It listens on loopback and prints the address to open. Its data is discarded when it stops.
    """
    from pactrun.apps.demo.site import serve

    serve(port, _announce)


def _announce(site: "Site") -> None:
    origin, screen = site.origins[0], Screen()
    screen.say(f"{origin}/?key={site.password}")
    screen.say("That link signs you in as the approver. Ctrl-C stops the demo and discards its data.")
    rows = {
        "Guest page": [f"{origin}/"],
        "MCP": [f"{origin}/pact/mcp"],
        "Agent token": [site.token],
        "Enrolment code": [site.code],
    }
    screen.table(rows, 15)
