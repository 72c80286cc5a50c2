"""Running a command where no process namespace will clean up after it.

The keeper is the command's parent, and adopts whatever the command abandons. When the command ends, or
the engine lets go of the lifeline (which it also does by dying), the keeper kills them all.
"""

import _thread
import marshal
import os
import sys

from pactrun.sandbox.entry.kernel import (
    PR_SET_CHILD_SUBREAPER,
    SIGKILL,
    call,
    complain,
    exit_code,
    libc,
    restore_signals,
)


def end_family(child: int) -> None:
    from pactrun.sandbox.entry.family import end_descendants

    libc.killpg(child, SIGKILL)
    end_descendants(os.getpid())


def await_engine(lifeline: int, child: int) -> None:
    os.read(lifeline, 1)
    end_family(child)


def has_children() -> bool:
    return bool(libc.waitpid(-1, None, os.WNOHANG) >= 0)


def main() -> int:
    with open(int(sys.argv[2]), "rb") as source:
        orders = marshal.load(source)
    command, cell = sys.argv[4:], None
    if sys.platform == "linux":
        call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if "landlock" in orders:
        from pactrun.sandbox.entry.landlock import Cell

        cell = Cell(**orders["landlock"])
    for descriptor in orders["private"]:
        os.set_inheritable(descriptor, False)
    failed, failing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            os.chdir(orders["cwd"])
            if cell:
                cell.enter()
            restore_signals()
            os.execve(command[0], command, orders["env"])
        except OSError as error:
            os.write(failing, b"!")
            return complain(error)
    os.close(failing)
    if os.read(failed, 1):
        os.waitpid(child, 0)
        return 1
    if cell:
        cell.guard()
    _thread.start_new_thread(await_engine, (orders["lifeline"], child))
    while (ended := os.wait())[0] != child:
        pass
    if sys.platform != "linux" or has_children():
        end_family(child)
        for _ in iter(lambda: libc.waitpid(-1, None, os.WNOHANG) > 0, False):
            pass  # In a container, process 1 may never reap them.
    os.write(orders["status"], b'{"exit-code": %d}\n' % exit_code(ended[1]))
    return 0
