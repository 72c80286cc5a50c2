"""Loopback ports that no step may reach, whatever its contract lists: those that take approvals.

A server holds a lock for as long as it listens. The kernel drops it with the process.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pactrun.core.loopback import may_be_loopback
from pactrun.settings.locks import is_locked


@contextmanager
def reserve(home: Path, port: int) -> Iterator[None]:
    _lock_path(home, port).parent.mkdir(exist_ok=True)
    with _lock_path(home, port).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_reserved(home: Path, host: str, port: int) -> bool:
    """Any other name never leads to this machine: see `may_lead_to`."""
    return may_be_loopback(host) and is_locked(_lock_path(home, port))


def _lock_path(home: Path, port: int) -> Path:
    return home / "locks" / f"port-{port}"
