"""The system calls that Python has no words for."""

import ctypes
import os
import sys

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_CAPBSET_DROP = 1, 4, 24
PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 36, 38
SIGINT, SIGKILL, SIGPIPE, SIGXFSZ = 2, 9, 13, 25

libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: str | int | bytes | None) -> int:
    converted = (
        os.fsencode(each) if isinstance(each, str) else ctypes.c_long(each) if isinstance(each, int) else each
        for each in arguments
    )
    result: int = getattr(libc, name)(*converted)
    if result < 0:
        where = " ".join([name, *(each for each in arguments[:2] if isinstance(each, str))])
        raise OSError(ctypes.get_errno(), f"{where}: {os.strerror(ctypes.get_errno())}")
    return result


def give_up_privileges() -> None:
    capability = 0
    while libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0:
        capability += 1
    call("capset", (0x20080522).to_bytes(4, sys.byteorder) + bytes(4), bytes(24))
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def restore_signals() -> None:
    """Undo what Python did to them."""
    for number in (SIGINT, SIGPIPE, SIGXFSZ):
        libc.signal(number, None)


def exit_code(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def complain(error: Exception) -> int:
    """Tell the engine why the set-up failed. Returns the exit code for that, which is the error's number."""
    said, number = str(error), None
    if isinstance(error, OSError) and (number := error.errno):
        said = (f"{os.fsdecode(error.filename)}: " if error.filename else "") + f"{error.strerror}"
    os.write(2, os.fsencode(f"{said}\n"))
    return number or 1
