"""File locks. The kernel drops one with its last holder, so a lock also tells whether a process lives."""

import fcntl
import os
from typing import IO


def try_lock(path: str | os.PathLike[str]) -> IO[str] | None:
    """The exclusive lock on `path`, which lasts until the file is closed, or None if another has it."""
    lock = open(path, "a")  # noqa: SIM115
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def is_locked(path: str | os.PathLike[str], *, shared: bool = False) -> bool:
    """Whether anyone has the exclusive lock on `path` or, with `shared`, any lock on it."""
    try:
        with open(path) as lock:
            fcntl.flock(lock, (fcntl.LOCK_EX if shared else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
