"""Named fault points around every durable write, so that tests can kill Pact at each one.

`PACT_FAULT=landing.write.after:2` kills the process the second time it passes that point, and
`PACT_FAULT=*:7` at the seventh point of any name. The point's name is the last line on standard error.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import count

_PATTERN, _, _NTH = os.environ.get("PACT_FAULT", "").partition(":")
_passed = count(1)


@contextmanager
def durable(name: str) -> Iterator[None]:
    _point(f"{name}.before")
    yield
    _point(f"{name}.after")


def _point(name: str) -> None:
    if _PATTERN and fnmatchcase(name, _PATTERN) and str(next(_passed)) == (_NTH or "1"):
        os.write(2, f"PACT_FAULT {name}\n".encode())
        os.kill(os.getpid(), signal.SIGKILL)
