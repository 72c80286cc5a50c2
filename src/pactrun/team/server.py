"""Running the service on a port."""

import socket

import uvicorn

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.team.service import Service


class Server(uvicorn.Server):
    def __init__(self, service: Service, host: str, port: int) -> None:
        """It listens from here on, so a client that is given `url` can connect at once."""
        # Idle connections outlast nginx's and the client's, so neither sends on one that is closing.
        options = uvicorn.Config(
            service.app, log_level="warning", server_header=False, timeout_keep_alive=75, ws="none"
        )
        options.timeout_graceful_shutdown = 5
        super().__init__(options)
        self._service = service
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            self._listener = socket.create_server((host, port), family=family, backlog=options.backlog)
        except (OSError, TypeError) as error:
            reason = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise UsageError(f"Cannot listen on {one_line(shown)}:{port}: {reason}.") from None
        # Connections inherit it. Without it, a reply's body waits 40 ms for the ack of its headers.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{shown}:{self._listener.getsockname()[1]}"

    def serve_forever(self) -> None:
        self.run([self._listener])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.pusher.closing = True  # A stream never ends by itself, and uvicorn waits for it.
        await super().shutdown(sockets)
