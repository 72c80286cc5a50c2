"""The outside of `pact shell`: the person's terminal, and a port on loopback for each server inside."""

import os
import queue
import socket
import termios
import threading
import tty
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from pactrun.sandbox.entry import terminal
from pactrun.sandbox.launchers import PYTHON

_MOST_PORTS = 32


class TerminalLink:
    def __init__(self, path: str, notice: Callable[[str], None]) -> None:
        """It listens at `path`, which a command reaches as its gateway."""
        self._path, self._notice, self._held = path, notice, ExitStack()
        self._is_terminal = os.isatty(0) and os.isatty(1)
        self._output: threading.Thread | None = None
        self._offers: dict[int, queue.Queue[socket.socket]] = {}

    def argv(self, command: tuple[str, ...], *, forward: bool) -> tuple[str, ...]:
        """Without a network of its own, the command's servers need no `forward`ing."""
        columns, rows = os.get_terminal_size(1) if self._is_terminal else (0, 0)
        size = (str(rows or 24 * self._is_terminal), str(columns or 80))
        return (
            *PYTHON,
            "-c",
            Path(terminal.__file__).read_text("utf-8"),
            *size,
            "yes" if forward else "no",
            *command,
        )

    def __enter__(self) -> Self:
        listener = self._held.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(self._path)
        listener.listen()
        _in_a_thread(self._accept, listener)
        if self._is_terminal:
            self._held.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
        return self

    def __exit__(self, *_: object) -> None:
        if self._output:
            self._output.join(1)
        self._held.close()

    def _accept(self, listener: socket.socket) -> None:
        while link := listener.accept()[0]:
            with link.makefile("rb", buffering=0) as lines:
                purpose, _, port = lines.readline(20).strip().partition(b" ")
            if purpose == b"terminal" and not self._output:
                if self._is_terminal:
                    tty.setraw(0, termios.TCSANOW)
                _in_a_thread(_send_input, link)
                self._output = _in_a_thread(_show_output, link)
            elif port.isdigit() and (int(port) in self._offers or len(self._offers) < _MOST_PORTS):
                self._offered(int(port)).put(link)

    def _offered(self, port: int) -> "queue.Queue[socket.socket]":
        if port not in self._offers:
            try:
                door = socket.create_server(("127.0.0.1", port))
            except (OSError, OverflowError):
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


def _send_input(link: socket.socket) -> None:
    with suppress(OSError):
        while data := os.read(0, 1 << 16):
            link.sendall(data)
    link.shutdown(socket.SHUT_WR)


def _show_output(link: socket.socket) -> None:
    with open(1, "wb", closefd=False) as screen:
        while data := link.recv(1 << 16):
            screen.write(data)
            screen.flush()


def _in_a_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    """Each ends when its socket is closed."""

    def run() -> None:
        with suppress(OSError):
            work(*arguments)

    (thread := threading.Thread(target=run, daemon=True)).start()
    return thread
