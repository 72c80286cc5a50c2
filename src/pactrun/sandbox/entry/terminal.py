"""The inside of `pact shell`: it runs a command, and offers the ports of its servers to the engine.

    FORWARD COMMAND...

If its input is a terminal, that is one which the engine made for it, and the command gets all of it.
"""

import fcntl
import glob
import os
import socket
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress

_LISTENING = "0A"


def _connect(port: int) -> socket.socket:
    host, _, door = os.environ["PACT_GATEWAY"].removeprefix("http://").rpartition(":")
    link = socket.create_connection((host, int(door)))
    link.sendall(port.to_bytes(2))
    return link


def copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def join(one: socket.socket, other: socket.socket) -> None:
    """Carry bytes both ways, until both have ended."""
    with one, other:
        (back := threading.Thread(target=copy, args=(other, one), daemon=True)).start()
        copy(one, other)
        back.join()


def _own_ports() -> set[int]:
    """Those that a process in here listens on. The engine's doors are not among them."""
    sockets = set()
    for path in glob.glob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            sockets.add(os.readlink(path))
    ports = set()
    for path in glob.glob("/proc/net/tcp*"):
        with open(path) as table:
            rows = [line.split() for line in table]
        ports |= {
            int(row[1][-4:], 16) for row in rows if row[3] == _LISTENING and f"socket:[{row[9]}]" in sockets
        }
    return ports


def _offer(port: int) -> None:
    """Keep one connection waiting at the engine. A byte on it means that a visitor has come."""
    with suppress(OSError):
        while (link := _connect(port)).recv(1):
            threading.Thread(target=_visit, args=(link, port), daemon=True).start()


def _visit(link: socket.socket, port: int) -> None:
    with link:
        for address in ("127.0.0.1", "::1"):
            with suppress(OSError):
                return join(link, socket.create_connection((address, port)))


def _offer_ports() -> None:
    offered: set[int] = set()
    while True:
        for port in _own_ports() - offered:
            offered.add(port)
            threading.Thread(target=_offer, args=(port,), daemon=True).start()
        time.sleep(0.2)


def main() -> int:
    forward, *command = sys.argv[1:]
    argv = ["/bin/sh", "-c", 'exec "$@"', "pact", *command]
    if os.isatty(0):
        process = subprocess.Popen(
            argv,
            stdout=0,
            stderr=0,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
    else:
        process = subprocess.Popen(argv)
    if forward == "yes":
        threading.Thread(target=_offer_ports, daemon=True).start()
    code = process.wait()
    return 128 - code if code < 0 else code


if __name__ == "__main__":
    sys.exit(main())
