"""The ways out of the sandbox for one command: the proxy, the gateway, and a door for each host:port.

Whatever the mechanism, a connection to one of them ends up as a socket in the engine. A thread carries
it on, once the thread of `run` has told the watcher.
"""

import itertools
import os
import queue
import selectors
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TYPE_CHECKING

from msgspec.structs import replace

from pactrun.core.change import within
from pactrun.core.loopback import is_loopback, literal
from pactrun.sandbox.hosts import Hosts
from pactrun.sandbox.launchers import MOUNTING
from pactrun.sandbox.mounts import KIT
from pactrun.sandbox.policy import Command, Policy
from pactrun.sandbox.proxy import Passage
from pactrun.sandbox.reserved import is_reserved
from pactrun.settings.places import find_home

if TYPE_CHECKING:
    from pactrun.sandbox.registry_login import Logins

_LOOPBACK = "127.0.0.1"
_FIRST_PORT = 61080  # Above the ports that Linux hands out by itself.
_MOST_PASSAGES = 256
_LAST_WORDS = 1.0
_TRUST = """
    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT
    CARGO_HTTP_CAINFO
""".split()  # noqa: SIM905

Route = Callable[[Passage], None]


class Network:
    def __init__(
        self,
        command: Command,
        environ: Mapping[str, str],
        connecting: Callable[[str, int, bool], None],
        selector: selectors.BaseSelector,
        mechanism: str,
        logins: "Logins | None" = None,
    ) -> None:
        """The data of each key in `selector` is what the thread of `run` has to call."""
        self._command, self._environ, self._connecting = command, environ, connecting
        self._selector, self._logins = selector, logins
        self._private = mechanism in (*MOUNTING, "landlock")
        """Whether the sandbox can catch connections. If not, the ports are this machine's own."""
        self._mounts = mechanism in MOUNTING
        self._hosts = Hosts(command.network)
        self._passages: set[Passage] = set()
        self._questions: queue.SimpleQueue[tuple[str, int, queue.SimpleQueue[bool]]] = queue.SimpleQueue()
        self._closed, self._closing = False, threading.Lock()
        self._sockets = ExitStack()
        self._channel, self.channel = self._pair()
        """Where the launcher sends listeners and connections, each labelled with its place in `addresses`."""
        self._bell, self._button = self._pair()
        selector.register(self._channel, selectors.EVENT_READ, self._receive)
        selector.register(self._bell, selectors.EVENT_READ, self._answer)

        self.addresses: list[tuple[str, int]] = []
        self._routes: list[Route] = []
        self._env: dict[str, str] = {}
        self._names: dict[str, str] = {}
        for door in self._hosts.doors():
            if not literal(door.host):
                self._names[door.host] = door.address
            if self._private or (is_loopback(door.host) and self._allows(door.host, door.port)):
                self._add(door.address, door.port, partial(Passage.to_host, host=door.host, port=door.port))
            if not self._private:
                connecting(door.host, door.port, True)  # It will not be seen, so it is taken as made.
        if mechanism == "landlock" and self._names.keys() - {"localhost"}:
            # With no resolv.conf that it can read, glibc asks here. The option makes it ask by TCP.
            self._add(_LOOPBACK, 53, partial(Passage.as_resolver, addresses=self._names))
            self._env["RES_OPTIONS"] = "use-vc"
        if command.network:
            url = self._serve(Passage.as_requested)
            self._env |= {"http_proxy": url, "https_proxy": url, "no_proxy": f"localhost,{_LOOPBACK},::1"}
            self._env |= {name.upper(): value for name, value in self._env.items()}
            self._env |= {"NODE_USE_ENV_PROXY": "1", "YARN_HTTP_PROXY": url, "YARN_HTTPS_PROXY": url}
        if command.gateway:
            self._env["PACT_GATEWAY"] = self._serve(partial(Passage.to_gateway, path=command.gateway))

    def widen(self, policy: Policy) -> Policy:
        """`policy`, with what leads programs to these ways out and lets them verify what they reach."""
        trusted = {
            name: path
            for name in (_TRUST if self._command.network else ())
            if os.path.isabs(path := self._environ.get(name, "")) and os.path.exists(path)
        }
        pinned = dict(policy.pinned)
        if self._names:
            names = {"localhost": _LOOPBACK, **self._names}
            pinned["/etc/hosts"] = f"{policy.kit}/hosts"
            with open(pinned["/etc/hosts"], "w") as file:
                file.writelines(f"{at} {name}\n" for name, at in names.items())
        own = {}
        if self._logins and self._logins.bundle:
            with open(f"{policy.kit}/trusted.pem", "w") as file:
                file.write(self._logins.bundle)
            own = self._logins.variables(f"{KIT if self._mounts else policy.kit}/trusted.pem")
        outside = (path for path in trusted.values() if not within(path, policy.project))
        return replace(
            policy,
            readable=(*policy.readable, *outside),
            pinned=pinned,
            env={**trusted, **policy.env, **own, **self._env},
        )

    def attend_until(self, readable: IO[bytes]) -> None:
        """Take the listeners as they come. The channel holds only a few, and their sender would wait."""
        self._selector.register(readable, selectors.EVENT_READ)
        while all(ready := [key.data for key, _ in self._selector.select()]):
            for attend in ready:
                attend()
        self._selector.unregister(readable)

    def finish(self) -> None:
        """Deliver what a command sent just before it exited."""
        deadline = time.monotonic() + _LAST_WORDS
        while (ready := self._selector.select(0)) or self._passages:
            for key, _ in ready or self._selector.select(0.005):
                key.data()
            if time.monotonic() > deadline:
                return

    def close(self) -> None:
        with self._closing:
            self._closed = True
        while not self._questions.empty():
            self._questions.get()[2].put(False)
        for passage in list(self._passages):
            passage.cut()
        self._sockets.close()

    def _pair(self) -> tuple[socket.socket, socket.socket]:
        one, other = socket.socketpair(type=socket.SOCK_DGRAM)
        return self._sockets.enter_context(one), self._sockets.enter_context(other)

    def _serve(self, route: Route) -> str:
        if self._private:
            port = next(n for n in itertools.count(_FIRST_PORT) if (_LOOPBACK, n) not in self.addresses)
        else:
            listener = socket.create_server((_LOOPBACK, 0))
            port = listener.getsockname()[1]
            self._listen(listener, route)
        self._add(_LOOPBACK, port, route)
        return f"http://{_LOOPBACK}:{port}"

    def _add(self, address: str, port: int, route: Route) -> None:
        self.addresses.append((address, port))
        self._routes.append(route)

    def _receive(self) -> None:
        label, descriptors, _, _ = socket.recv_fds(self._channel, 64, 1)
        kind, number = label.split()
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
            take = self._listen if kind == b"listener" else self._admit
            take(socket.socket(fileno=descriptor), self._routes[int(number)])

    def _listen(self, listener: socket.socket, route: Route) -> None:
        self._sockets.enter_context(listener).setblocking(False)
        self._selector.register(listener, selectors.EVENT_READ, partial(self._accept, listener, route))

    def _accept(self, listener: socket.socket, route: Route) -> None:
        with suppress(OSError):
            self._admit(listener.accept()[0], route)

    def _admit(self, client: socket.socket, route: Route) -> None:
        if len(self._passages) >= _MOST_PASSAGES:
            return client.close()
        client.setblocking(True)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._passages.add(passage := Passage(client, self._permit, self._environ, self._logins))
        return threading.Thread(target=self._carry, args=(passage, route), daemon=True).start()

    def _carry(self, passage: Passage, route: Route) -> None:
        try:
            with suppress(OSError, UnicodeError):  # The step sees its connection close.
                route(passage)
        finally:
            self._passages.discard(passage)
            passage.close()

    def _permit(self, host: str, port: int) -> bool:
        reply: queue.SimpleQueue[bool] = queue.SimpleQueue()
        with self._closing:
            if self._closed:
                return False
            self._questions.put((host, port, reply))
        self._button.send(b"?")
        return reply.get()

    def _allows(self, host: str, port: int) -> bool:
        return self._hosts.allows(host, port) and not is_reserved(find_home(self._environ), host, port)

    def _answer(self) -> None:
        self._bell.recv(1)
        host, port, reply = self._questions.get()
        allowed, told = self._allows(host, port), False
        try:
            self._connecting(host, port, allowed)
            told = True
        finally:
            reply.put(allowed and told)
