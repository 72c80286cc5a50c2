"""The system call filter that goes with Landlock, and the requests that it refers to the keeper."""

import ctypes
import errno
import fcntl
import os
import select
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress

from pactrun.sandbox.entry.kernel import call, libc

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# Each call's number on those two.
_REFERRED = {
    "connect": (42, 203),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
}
SYSTEM_V = {
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
}
OPENS = {"open": ((2, None), 1), "openat": ((257, 56), 2)}
"""These are referred if they are to read a file. Each has the number of the argument that holds its flags."""
_ATTRIBUTES = ((188, 5), (189, 6), (190, 7), (197, 14), (198, 15), (199, 16), (463, 463), (466, 466))
_IO_URING, _FILE_SETATTR, _KEYRINGS = (425, 425), (469, 469), ((248, 217), (249, 218), (250, 219))
_SOCKET, _SOCKETPAIR, _SECCOMP, _PRLIMIT = (41, 198), (53, 199), (317, 277), (302, 261)
_SEND_FLAGS = {(44, 206): 3, (46, 211): 2, (307, 269): 3}
"""sendto, sendmsg and sendmmsg, and which of their arguments holds the flags."""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_ALLOW, _REFER, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK, _STREAM, _SEQPACKET, _TCP = 1, 2, 10, 16, 1, 5, 6
_MSG_FASTOPEN, _X32 = 0x20000000, 0x40000000
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_SET_FLAGS, _ON_THE_SAME_CORE, _CONTINUE, _AT_THIS_NUMBER, _AS_THE_RESULT = 0x40082104, 1, 1, 1, 2
AT_FDCWD = -100
_NOTICE, _REPLY, _SPAN = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI"), struct.Struct("QQ")
_RECEIVE, _SEND, _STILL_VALID, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)


def _when(value: int | None, body: bytes, test: int = _IF_EQUAL) -> bytes:
    """`body`, which has to return, if what was loaded last passes the test."""
    return b"" if value is None else _step(test, value, 0, len(body) // 8) + body


def _argument(number: int) -> bytes:
    return _step(_LOAD, 16 + 8 * number)


def _fail(code: int) -> bytes:
    return _step(_RETURN, _FAIL | code)


def _program(column: int, architecture: int) -> bytes:
    allow, deny = _step(_RETURN, _ALLOW), _fail(errno.EACCES)
    # Only sockets that have to connect before they send, because connecting is referred.
    kind = _argument(1) + _step(_AND, 0xF)
    local = kind + _when(_STREAM, allow) + _when(_SEQPACKET, allow) + deny
    tcp = kind + _when(_STREAM, _argument(2) + _when(0, allow) + _when(_TCP, allow) + deny) + deny
    routes = _argument(2) + _when(0, allow) + deny
    families = _when(_AF_UNIX, local) + _when(_AF_INET, tcp) + _when(_AF_INET6, tcp)
    sockets = _argument(0) + families + _when(_AF_NETLINK, routes) + deny
    to_read = _when(os.O_ACCMODE | os.O_CREAT | os.O_DIRECTORY | os.O_PATH, allow, _IF_ANY) + _step(
        _RETURN, _REFER
    )
    rules = [
        _step(_LOAD, 0),
        _when(_X32, _fail(errno.ENOSYS), _IF_AT_LEAST),
        *(_when(numbers[column], _argument(flags) + to_read) for numbers, flags in OPENS.values()),
        *(_when(numbers[column], sockets) for numbers in (_SOCKET, _SOCKETPAIR)),
        *(
            _when(numbers[column], _argument(flags) + _when(_MSG_FASTOPEN, deny, _IF_ANY) + allow)
            for numbers, flags in _SEND_FLAGS.items()
        ),
        _when(_PRLIMIT[column], _argument(0) + _when(0, allow) + _fail(errno.EPERM)),  # Only its own limits.
        *(_when(numbers[column], _step(_RETURN, _REFER)) for numbers in (_REFERRED | SYSTEM_V).values()),
        *(_when(numbers[column], _fail(errno.ENOTSUP)) for numbers in _ATTRIBUTES),
        *(_when(numbers[column], _fail(errno.ENOSYS)) for numbers in (_IO_URING, _FILE_SETATTR, *_KEYRINGS)),
        allow,
    ]
    return _step(_LOAD, 4) + _when(architecture, b"".join(rules)) + _fail(errno.ENOSYS)


_MACHINE = os.uname().machine
# Built once, in the fork server.
_PROGRAM = _program(*_MACHINES[_MACHINE]) if sys.platform == "linux" and _MACHINE in _MACHINES else None


def install() -> int:
    """Filter this process and all that it starts. Returns the descriptor that the requests arrive on."""
    if not _PROGRAM:
        raise OSError(f"Pact has no system call filter for {_MACHINE}")
    column, _ = _MACHINES[_MACHINE]
    held = ctypes.create_string_buffer(_PROGRAM)
    header = struct.pack("HP", len(_PROGRAM) // 8, ctypes.addressof(held))
    return call("syscall", _SECCOMP[column], _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, header)


def signed(argument: int) -> int:
    """A C int, from the register that held it."""
    return (argument + (1 << 31)) % (1 << 32) - (1 << 31)


class Request:
    """A system call that waits for the keeper to make it, or to refuse."""

    def __init__(self, listener: int, notice: bytearray, names: dict[int | None, str]) -> None:
        self._listener = listener
        fields: tuple[int, ...] = _NOTICE.unpack(notice)
        self._id, self.pid, self.name, self.arguments = fields[0], fields[1], names[fields[3]], fields[6:]

    def peek(self, address: int, length: int) -> bytes:
        """As much as can be read of the caller's memory there, unless the caller has died since."""
        buffer = (ctypes.c_char * length)()
        ours, theirs = _SPAN.pack(ctypes.addressof(buffer), length), _SPAN.pack(address, length)
        if (copied := libc.process_vm_readv(self.pid, ours, 1, theirs, 1, 0)) < 0:
            raise OSError(ctypes.get_errno(), "process_vm_readv")
        return buffer.raw[:copied]

    def read(self, address: int, length: int) -> bytes:
        data = self.peek(address, length)
        fcntl.ioctl(self._listener, _STILL_VALID, struct.pack("Q", self._id))  # The pid was still its own.
        return data

    def link_to(self, descriptor: int) -> str:
        """The link in /proc to what the caller means by `descriptor`."""
        return f"/proc/{self.pid}/cwd" if descriptor == AT_FDCWD else f"/proc/{self.pid}/fd/{descriptor}"

    def replace(self, descriptor: int, ours: int, flags: int) -> None:
        order = struct.pack("Q4I", self._id, _AT_THIS_NUMBER, ours, descriptor, flags)
        fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, order)

    def finish_with(self, ours: int, flags: int) -> None:
        """The call returns a copy of the descriptor `ours`."""
        try:
            fcntl.ioctl(
                self._listener, _ADD_DESCRIPTOR, struct.pack("Q4I", self._id, _AS_THE_RESULT, ours, 0, flags)
            )
        except OSError as error:
            self.finish(error.errno or errno.EMFILE)

    def finish(self, error: int, result: int = 0) -> None:
        self._reply(result, -error, 0)

    def let_through(self) -> None:
        """The kernel makes the call, with whatever the caller's memory holds by then."""
        self._reply(0, 0, _CONTINUE)

    def _reply(self, result: int, error: int, flags: int) -> None:
        try:
            fcntl.ioctl(self._listener, _SEND, _REPLY.pack(self._id, result, error, flags))
        except FileNotFoundError:  # Its sender was killed. `suppress` would add a tenth to each open.
            return


def requests(listener: int) -> Iterator[Request]:
    """It ends once every filtered process is gone."""
    column, _ = _MACHINES[_MACHINE]
    names = {numbers[column]: name for name, numbers in (_REFERRED | SYSTEM_V).items()}
    names |= {numbers[column]: name for name, (numbers, _) in OPENS.items()}
    with suppress(OSError):  # Before Linux 6.6, each request takes longer.
        fcntl.ioctl(listener, _SET_FLAGS, _ON_THE_SAME_CORE)
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while True:
        try:
            fcntl.ioctl(listener, _RECEIVE, notice := bytearray(_NOTICE.size))
        except (FileNotFoundError, InterruptedError):  # Its sender was interrupted, or there is none left.
            if not waiting.poll()[0][1] & select.POLLIN:
                return
        else:
            yield Request(listener, notice, names)
