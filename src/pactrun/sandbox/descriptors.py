"""Files without a name, for what a launcher is given and what it reports."""

import selectors
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from pactrun.sandbox.entry.kernel import call

_CLOSE_ON_EXEC = 1


def nameless_file() -> IO[bytes]:
    if sys.platform == "linux":
        # Portable builds of Python, such as conda's, leave this call out of `os`.
        return open(call("memfd_create", "pact", _CLOSE_ON_EXEC), "w+b")
    return tempfile.TemporaryFile()


@contextmanager
def readable(data: bytes) -> Iterator[int]:
    """A descriptor that yields `data`."""
    with nameless_file() as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def is_readable(descriptor: int, seconds: float | None) -> bool:
    """Wait that long for it to have data, or to end."""
    with selectors.PollSelector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        return bool(selector.select(seconds))
