"""How the service uses its database: on the event loop itself, and a second time if the connection was dead.

Every route and stream waits for the journal's one connection anyway. A thread for it would let nothing else
go on, and handing each call to one costs more processor time than the call.
"""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from pactrun.journal.database import ConnectionLost

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


def reconnecting(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """`work` must be safe to repeat: the first use after a restart only finds the connection dead."""
    try:
        return work(*arguments)
    except ConnectionLost:
        return work(*arguments)
