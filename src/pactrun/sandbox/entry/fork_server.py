"""One process for each engine, which forks to run the other programs here. No step waits for a new Python.

A request is one byte on standard input, a socket, with descriptors attached:

    orders    a file with the program's name, its arguments, and the names of the further descriptors
    report    a pipe. The fork writes its process id, and its exit code once all else is closed.
    its standard input, its output, and the further descriptors

The server forks ahead, and the fork takes the request. So the server never holds a step's secret or lock,
and no step inherits another's. It ends when the engine closes the socket, or dies.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import marshal
import os
import struct
import time
from collections.abc import Callable
from contextlib import suppress

from pactrun.sandbox.entry import keeper, listeners, namespaces
from pactrun.sandbox.entry.kernel import complain

_PROGRAMS: dict[str, Callable[..., int]] = {
    "keeper": keeper.main,
    "listeners": listeners.main,
    "namespaces": namespaces.main,
}
_ROOM_FOR_DESCRIPTORS = _socket.CMSG_SPACE(64)
_TAKEN, _ENGINE_GONE = b"t", b"g"


def main() -> None:
    gc.disable()  # A collection in a fork would copy every page.
    _signal.signal(_signal.SIGCHLD, _signal.SIG_IGN)  # The kernel reaps the forks.
    while (news := _fork_ahead()) != _ENGINE_GONE:
        if news != _TAKEN:
            time.sleep(0.1)  # The fork failed, or was killed while it waited.
    os._exit(0)


def _fork_ahead() -> bytes:
    """Returns what became of the fork, once it waits no more."""
    heard, tell = os.pipe()
    with suppress(OSError):
        if os.fork() == 0:
            try:
                os.close(heard)
                _run(*_take_request(tell))
            finally:
                os._exit(0)
    os.close(tell)
    with open(heard, "rb", buffering=0) as pipe:
        return pipe.read(1)


def _take_request(tell: int) -> list[int]:
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    os.setsid()
    engine = _socket.socket(fileno=0)
    attached = engine.recvmsg(1, _ROOM_FOR_DESCRIPTORS)[1]
    engine.detach()
    os.write(tell, _TAKEN if attached else _ENGINE_GONE)
    os.close(tell)
    if not attached:
        os._exit(0)
    return [each for (each,) in struct.iter_unpack("i", attached[0][2])]


def _run(orders: int, report: int, stdin: int, output: int, *further: int) -> None:
    os.write(report, struct.pack("i", os.getpid()))
    for number, descriptor in enumerate((stdin, output, output)):
        os.dup2(descriptor, number)
    for descriptor in (report, *further):
        os.set_inheritable(descriptor, False)
    program, arguments, names = marshal.loads(os.pread(orders, os.fstat(orders).st_size, 0))
    for descriptor in (orders, stdin, output):
        os.close(descriptor)
    try:
        code = _PROGRAMS[program](**arguments, **dict(zip(names, further, strict=True)))
    except Exception as error:
        code = complain(error)
    # Exiting would close them too, but later and in any order.
    for descriptor in (0, 1, 2, *further):
        os.close(descriptor)
    os.write(report, struct.pack("i", code))
