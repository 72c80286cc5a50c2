"""Telling members that their board has changed, as server-sent events.

One task looks at the journal for all streams, so it also sees what admins and other processes write.
An event carries no content: a listener reads with its own cursor, and so loses nothing by missing one.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable

from starlette.concurrency import run_in_threadpool

from pactrun.board.remote_wire import KEEPALIVE_SECONDS
from pactrun.core.errors import PactError
from pactrun.team.boards import Boards
from pactrun.team.roster import Roster, Token

LOOK_SECONDS = 0.2


class Pusher:
    def __init__(self, roster: Roster, boards: Boards) -> None:
        self._roster, self._boards = roster, boards
        self.listeners: Counter[Token] = Counter()
        self.closing = False
        self._positions: dict[str, int] | None = {}
        """None while the database does not answer."""
        self._looked = asyncio.Event()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if projects := {token.project for token in +self.listeners}:
                self._positions = await run_in_threadpool(self._look, projects)
                self._looked.set()
                self._looked.clear()

    async def stream(self, token: Token) -> AsyncIterator[str]:
        """Starts with a `changed`. Ends as soon as the token is not known to be good."""
        told, spoke = None, time.monotonic()
        self.listeners[token] += 1
        try:
            while True:
                await self._looked.wait()
                if self.closing or self._positions is None:
                    return
                if self._roster.tokens[token.id].revoked:
                    yield "event: revoked\ndata: {}\n\n"
                    return
                if (position := self._positions.get(token.project)) != told:
                    told, spoke = position, time.monotonic()
                    yield f'event: changed\ndata: {{"position": {position}}}\n\n'
                elif time.monotonic() - spoke >= KEEPALIVE_SECONDS:
                    spoke = time.monotonic()
                    yield "event: alive\ndata: {}\n\n"
        finally:
            self.listeners[token] -= 1

    def _look(self, projects: Iterable[str]) -> dict[str, int] | None:
        try:
            self._roster.refresh()
            return {project: self._boards.position(project) for project in projects}
        except PactError:
            return None
