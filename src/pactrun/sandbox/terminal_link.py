"""The outside of `pact shell`: the person's terminal, and a port on loopback for each server inside.

The command never gets the real terminal, into which it could type. It gets a new one, or a pipe.
"""

import os
import queue
import socket
import termios
import threading
import tty
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from pactrun.sandbox.entry import terminal
from pactrun.sandbox.launchers import PYTHON
from pactrun.sandbox.policy import Command

_MOST_PORTS = 32


class TerminalLink:
    def __init__(self, path: str, notice: Callable[[str], None]) -> None:
        """It listens at `path`, which a command reaches as its gateway."""
        self._path, self._notice, self._held = path, notice, ExitStack()
        self._is_terminal = os.isatty(0) and os.isatty(1)
        self._offers: dict[int, queue.Queue[socket.socket]] = {}

    def __enter__(self) -> Self:
        listener = self._held.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(self._path)
        listener.listen()
        _in_a_thread(self._accept, listener)
        if self._is_terminal:
            self._ours, self._theirs = os.openpty()
            self._held.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            self._held.callback(_in_a_thread(_copy, self._ours, 1).join, 1)
            self.follow_size()
            tty.setraw(0, termios.TCSANOW)
            _in_a_thread(_copy, 0, self._ours)
        else:
            self._theirs, self._ours = os.pipe()
            _in_a_thread(_copy, 0, self._ours, True)
        self._held.callback(os.close, self._theirs)
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def command(self, argv: Sequence[str], env: Mapping[str, str], *, forward: bool) -> Command:
        """Without a network of its own, its servers need no `forward`ing."""
        inside = (*PYTHON, "-c", Path(terminal.__file__).read_text("utf-8"), "yes" if forward else "no")
        return Command((*inside, *argv), env, stdin=self._theirs, gateway=self._path)

    def follow_size(self) -> None:
        if self._is_terminal:
            termios.tcsetwinsize(self._ours, termios.tcgetwinsize(1))

    def _accept(self, listener: socket.socket) -> None:
        while link := listener.accept()[0]:
            port = int.from_bytes(link.recv(2, socket.MSG_WAITALL))
            if port in self._offers or len(self._offers) < _MOST_PORTS:
                self._offered(port).put(link)

    def _offered(self, port: int) -> "queue.Queue[socket.socket]":
        if port not in self._offers:
            try:
                door = socket.create_server(("127.0.0.1", port))
            except OSError:
                door = socket.create_server(("127.0.0.1", 0))
            self._held.enter_context(door)
            self._held.callback(door.shutdown, socket.SHUT_RDWR)  # Closing alone would not end its accept().
            self._offers[port] = queue.Queue()
            _in_a_thread(self._forward, door, self._offers[port])
            self._notice(f"Port {port} is open at http://127.0.0.1:{door.getsockname()[1]}")
            os.write(1, b"\r" * self._is_terminal)
        return self._offers[port]

    def _forward(self, door: socket.socket, links: "queue.Queue[socket.socket]") -> None:
        while visitor := door.accept()[0]:
            (link := links.get()).sendall(b"!")
            _in_a_thread(terminal.join, visitor, link)


def _copy(source: int, target: int, then_close: bool = False) -> None:
    with open(target, "wb", closefd=then_close) as output:
        while data := os.read(source, 1 << 16):
            output.write(data)
            output.flush()


def _in_a_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    """Each ends when its socket or terminal is closed."""

    def run() -> None:
        with suppress(OSError):
            work(*arguments)

    (thread := threading.Thread(target=run, daemon=True)).start()
    return thread
