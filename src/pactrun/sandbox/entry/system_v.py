"""Keeping a command under Landlock to the System V objects that it made: shared memory, semaphores, queues.

They cannot simply be refused, since PostgreSQL needs one. The keeper makes each on the command's behalf, and
so knows them all. A call that uses one has its id in a register, which cannot change after it was judged.
"""

import ctypes
import errno

from pactrun.sandbox.entry.kernel import libc
from pactrun.sandbox.entry.seccomp import Request, signed

_PRIVATE, _CREATE, _EXCLUSIVE, _REMOVE = 0, 0o1000, 0o2000, 0


class Objects:
    def __init__(self) -> None:
        self._made: set[tuple[str, int]] = set()
        """Each by its kind ("shm", "sem" or "msg") and its id."""

    def answer(self, request: Request) -> None:
        kind, first = request.name[:3], signed(request.arguments[0])
        if request.name.endswith("get"):
            *sizes, flags = request.arguments[1 : 2 if kind == "msg" else 3]
            self._get(request, kind, first, sizes, signed(flags))
        elif (kind, first) in self._made:
            request.let_through()
        else:
            request.finish(errno.EINVAL)  # As for an id that does not exist.

    def _get(self, request: Request, kind: str, key: int, sizes: list[int], flags: int) -> None:
        """Only a call that creates an object adds to the step's own. Any other may just find one of those."""

        def get(flags: int) -> int:
            return int(getattr(libc, request.name)(key, *map(ctypes.c_size_t, sizes), flags))

        if key == _PRIVATE or flags & _CREATE:
            if (made := get(flags | _EXCLUSIVE)) >= 0:
                self._made.add((kind, made))
                return request.finish(0, made)
            if ctypes.get_errno() != errno.EEXIST or flags & _EXCLUSIVE:
                return request.finish(ctypes.get_errno())
        if (found := get(flags & ~_CREATE)) < 0:
            return request.finish(ctypes.get_errno())
        return request.finish(0, found) if (kind, found) in self._made else request.finish(errno.EACCES)

    def remove(self) -> None:
        """They would outlive the command, and a segment would keep its memory."""
        for kind, number in list(self._made):
            getattr(libc, f"{kind}ctl")(number, _REMOVE, 0, 0)
