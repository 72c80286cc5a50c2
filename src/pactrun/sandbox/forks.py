"""Running a program of `entry` in a fork of this engine's `fork_server`."""

import atexit
import errno
import marshal
import os
import signal
import socket
import struct
import subprocess
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Self

from pactrun.sandbox.descriptors import is_readable, readable
from pactrun.sandbox.launchers import PYTHON

# It is imported, so that Python reuses its compiled form.
_ENTER = (
    "import sys; sys.path.append(sys.argv[1]); from pactrun.sandbox.entry.fork_server import main; main()"
)


class Fork:
    """It has as much of `subprocess.Popen` as the sandbox uses. Its errors go to `stdout` too."""

    def __init__(
        self, program: str, arguments: Mapping[str, object], stdin: int, descriptors: Mapping[str, int]
    ) -> None:
        """The program's `main` gets `arguments` and copies of `descriptors`, all by name."""
        self.returncode: int | None = None
        with ExitStack() as ours:
            with ExitStack() as theirs:
                (self._report, report), (output, printing) = os.pipe(), os.pipe()
                self.stdout = ours.enter_context(open(output, "rb", buffering=0))
                ours.callback(os.close, self._report)
                theirs.callback(os.close, report)
                theirs.callback(os.close, printing)
                orders = marshal.dumps((program, dict(arguments), list(descriptors)))
                file = theirs.enter_context(readable(orders))
                _server.send([file, report, stdin, printing, *descriptors.values()])
            if (pid := self._next_number()) is None:
                raise OSError(errno.ECHILD, "Pact's fork server failed to start a process")
            self.pid = pid
            self._held = ours.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            self.stdout.close()
            self.wait()

    def poll(self) -> int | None:
        return self.wait(0)

    def wait(self, timeout: float | None = None) -> int | None:
        """Its exit code, or None if it still runs after `timeout`."""
        if self.returncode is None and is_readable(self._report, timeout):
            code = self._next_number()
            self.returncode = -signal.SIGKILL if code is None else code
        return self.returncode

    def _next_number(self) -> int | None:
        data = os.read(self._report, 4)
        return int(struct.unpack("i", data)[0]) if data else None


class _Server:
    """It is started on first use, and again if something has killed it.

    Steps get the umask and the resource limits that the engine had then.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None

    def send(self, descriptors: list[int]) -> None:
        with self._lock:
            if not (self._socket and self._process) or self._process.poll() is not None:
                self.stop()
                self._socket = self._start()
            socket.send_fds(self._socket, [b"."], descriptors)

    def _start(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [*PYTHON, "-c", _ENTER, os.path.abspath(f"{__file__}/../../..")],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={},
                start_new_session=True,
            )
        return ours

    def stop(self) -> None:
        if self._socket and self._process:
            self._socket.close()
            self._process.wait()
        self._socket = self._process = None

    def disown(self) -> None:
        """In a fork of the engine, which must not keep the engine's server alive."""
        if self._socket and self._process:
            self._socket.close()
            self._process.returncode = 0  # It is no child of this process.
        self._lock, self._socket, self._process = threading.Lock(), None, None


_server = _Server()
atexit.register(_server.stop)
os.register_at_fork(after_in_child=_server.disown)
