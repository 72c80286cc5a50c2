"""Listening on loopback."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

from pactrun.api import Pact, UsageError
from pactrun.sandbox.reserved import reserve
from pactrun.settings.extras import require_extra


def serve(pact: Pact, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address, once it takes connections."""
    require_extra("ui")
    import uvicorn

    from pactrun.ui.app import application, compile_templates
    from pactrun.ui.guard import Launch

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    launch = Launch(listener.getsockname()[1])
    # No access log: each of its lines would hold the secret.
    config = uvicorn.Config(
        application(pact.settings, launch),
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    compile_templates()
    with listener, reserve(pact.store.home, launch.port), suppress(KeyboardInterrupt):
        announce(launch.url)
        uvicorn.Server(config).run([listener])
