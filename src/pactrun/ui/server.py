"""Serving the pages on loopback."""

from collections.abc import Callable
from contextlib import suppress

from pactrun.api import Pact
from pactrun.pages.serving import Listener, Server
from pactrun.sandbox.reserved import reserve
from pactrun.ui.app import application, compile_templates
from pactrun.ui.guard import Launch


def serve(pact: Pact, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address, once it takes connections."""
    listener = Listener(port)
    launch = Launch(listener.port)
    server = Server(application(pact.settings, launch), listener, lifespan="off", proxy_headers=False)
    compile_templates()
    with reserve(pact.store.home, launch.port), suppress(KeyboardInterrupt):
        announce(launch.url)
        server.serve_forever()
