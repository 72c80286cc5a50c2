"""One process for each engine, which forks to run the other programs here. No step waits for a new Python.

A request is one byte on standard input, a socket, with descriptors attached:

    orders    a file with the program's name, its arguments, and the names of the further descriptors
    report    a pipe. The fork writes its process id, and later its exit code, and closes it last of all.
    its standard input, its output, and the further descriptors

Only the fork reads the orders, so the server never holds a secret, and no step inherits another's.
The server ends when the engine closes the socket, which the engine also does by dying.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import marshal
import os
import struct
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


def main() -> None:
    gc.disable()  # A collection in a fork would copy every page.
    _signal.signal(_signal.SIGCHLD, _signal.SIG_IGN)  # The kernel reaps the forks.
    engine = _socket.socket(fileno=0)
    while attached := engine.recvmsg(1, _ROOM_FOR_DESCRIPTORS)[1]:
        descriptors = [each for (each,) in struct.iter_unpack("i", attached[0][2])]
        with suppress(OSError):  # The engine then finds the report empty.
            if os.fork() == 0:
                try:
                    _be_the_fork(*descriptors)
                finally:
                    os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def _be_the_fork(orders: int, report: int, stdin: int, output: int, *further: int) -> None:
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    os.setsid()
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
