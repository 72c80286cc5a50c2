"""Confining a command without namespaces: Landlock for files, seccomp for what Landlock does not see."""

import _socket
import _thread
import os
import stat
import struct

from pactrun.sandbox.entry import procfs, seccomp, system_v
from pactrun.sandbox.entry.broker import Broker
from pactrun.sandbox.entry.kernel import call, give_up_privileges

SYS_CREATE_RULESET, SYS_ADD_RULE, SYS_RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE, IOCTL_DEV = 1, 2, 4, 8, 1 << 14, 1 << 15
FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV
RIGHTS = {"list": READ_DIR, "read": EXECUTE | READ_FILE | READ_DIR, "write": (1 << 16) - 1}
CONNECT_TCP, ABSTRACT_SOCKETS, SIGNALS = 2, 1, 2
KNOWS_RENAME, KNOWS_TRUNCATE, KNOWS_TCP, KNOWS_IOCTL, KNOWS_SCOPES = 2, 3, 4, 5, 6

Rules = tuple[list[tuple[str, str]], list[str], list[tuple[str, int]]]
"""Each path with its access, the folders that belong to the step, and the addresses of the engine's doors."""


def version() -> int:
    try:
        abi = call("syscall", SYS_CREATE_RULESET, None, 0, 1)
    except OSError:
        abi = 0
    if abi < KNOWS_RENAME:
        raise OSError("needs Linux 5.19 or later, with landlock in its lsm= boot option")
    return abi


def make_ruleset(grants: list[tuple[str, str]]) -> int:
    abi = version()
    handled = TRUNCATE - 1
    if abi >= KNOWS_TRUNCATE:
        handled |= TRUNCATE
    if abi >= KNOWS_IOCTL:
        handled |= IOCTL_DEV
    network = CONNECT_TCP if abi >= KNOWS_TCP else 0
    scopes = (ABSTRACT_SOCKETS | SIGNALS) if abi >= KNOWS_SCOPES else 0
    attributes = struct.pack("QQQ", handled, network, scopes)
    ruleset = call("syscall", SYS_CREATE_RULESET, attributes, len(attributes), 0)
    for path, access in grants:
        try:
            target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except (FileNotFoundError, PermissionError):
            continue
        rights = RIGHTS[access] & handled & (-1 if stat.S_ISDIR(os.fstat(target).st_mode) else FOR_FILES)
        call("syscall", SYS_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0)
        os.close(target)
    return ruleset


class Cell:
    """Made by the keeper. The command enters it, and the keeper guards it from outside."""

    def __init__(
        self, grants: list[tuple[str, str]], own: list[str], doors: list[tuple[str, int]], channel: int
    ) -> None:
        self._own, self._doors, self._channel = own, doors, channel
        # The keeper too, so that it can do no more on the command's behalf than the command could.
        give_up_privileges()
        self._ruleset = make_ruleset(grants)
        self._inside, self._outside = _socket.socketpair()
        self._objects = system_v.Objects()

    def enter(self) -> None:
        call("syscall", SYS_RESTRICT_SELF, self._ruleset, 0)
        listener = struct.pack("i", seccomp.install())
        self._inside.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener)])

    def guard(self) -> None:
        (listener,) = struct.unpack("i", self._outside.recvmsg(1, _socket.CMSG_LEN(4))[1][0][2])
        _thread.start_new_thread(self._serve, (listener,))

    def clear(self) -> None:
        """Once the command's processes are dead."""
        self._objects.remove()

    def _serve(self, listener: int) -> None:
        for request in seccomp.requests(listener):
            if request.name in seccomp.OPENS:
                procfs.answer_open(request)
            elif request.name in seccomp.SYSTEM_V:
                self._objects.answer(request)
            else:
                Broker(request, self._own, self._doors, self._channel).answer()
