"""The one thread that uses the journal.

The journal has one connection, so more threads would only contend for it, and serve callers out of order.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from pactrun.core.errors import Unavailable

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


class JournalThread(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(max_workers=1)

    async def do(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """`work` must be safe to repeat: the first use after a restart only finds the connection dead."""
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self, work, *arguments)
        except Unavailable:
            return await loop.run_in_executor(self, work, *arguments)
