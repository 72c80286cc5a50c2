"""An agent's life on the board, kept up by the process that hosts it."""

import os
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import chain, count

from pactrun.board.client import TeamBoard, beats
from pactrun.board.driver import BoardError, Driver
from pactrun.board.protocol import Action, Agent, View

_TTL = 60
_BEAT = 5.0
_QUIET = 20.0
"""How long the work has to stand still before its merges are compiled."""
_MOST_REFUSALS = 3
_LAPSED = (
    "Pact board: you were silent for too long, and any leases that you held have ended. Take them again."
)


class Presence:
    """While this process lives, the agent's leases are renewed and its work is shared."""

    def __init__(self, driver: Driver, objective: str, ttl: int = _TTL) -> None:
        self.driver, self._ttl = driver, ttl
        self.turn = threading.RLock()
        """Held by whoever uses the driver."""
        self._declared = Agent(driver.name or "", objective, "", None, (), ())
        self._observed: object = None
        self._stopped = threading.Event()
        self._lapsed = False
        self._beating = threading.Thread(target=self._beat, daemon=True)
        self._compiling = threading.Thread(target=self._compile, daemon=True)
        self._refusals: Counter[tuple[str, ...]] = Counter()
        self._renewing = threading.Thread(target=self._renew, daemon=True)

    def start(self) -> None:
        self._join()
        self._beating.start()
        self._renewing.start()
        self._compiling.start()

    def stop(self, summary: str) -> View:
        """Leave, with a checkpoint of the work."""
        self._stopped.set()
        self._renewing.join()
        self._compiling.join(_BEAT)
        with self.turn:
            try:
                return self.alive(lambda: self.driver.checkpoint(summary))
            finally:
                self.driver.leave()

    def alive(self, operation: Callable[[], View]) -> View:
        """`operation`, after joining again if the machine slept for longer than the board would wait."""
        with self.turn:
            try:
                return operation()
            except BoardError as error:
                if error.code != "agent_gone":
                    raise
            self._join()
            self._lapsed = True
            return operation()

    def with_warning(self, text: str) -> str:
        """`text` for the agent, which is told once that it has lost its leases."""
        with self.turn:
            lapsed, self._lapsed = self._lapsed, False
        return f"{_LAPSED}\n{text}".strip() if lapsed else text

    def share(self) -> View:
        """Observe the worktree, unless neither it nor any peer's work has changed."""
        seen = self.driver.look()
        state = self.driver.repository.stamp(), [(each.name, each.revision) for each in seen.agents]
        if state != self._observed:
            self.driver.observe(fresh=False)
            self._observed = state
        self._declared = seen.me or self._declared
        return seen

    def unfinished(self) -> list[Action]:
        """What keeps the agent from finishing. One that ignores the same actions three times is let go."""
        actions = [each for each in self.alive(self.driver.look).actions if self.driver.name in each.to]
        self._refusals[ids := tuple(each.id for each in actions)] += 1
        return actions if self._refusals[ids] <= _MOST_REFUSALS else []

    def _join(self) -> None:
        was, cursor = self._declared, self.driver.cursor
        self.driver.join(was.objective, changes=was.changes, relies=was.relies, ttl=self._ttl)
        self.driver.cursor = cursor  # The agent itself has not read that yet.

    def _beat(self) -> None:
        for _ in beats(self.driver.board, self._stopped, min(_BEAT, self._ttl / 4)):
            # A worktree can be unreadable for a moment, in the middle of a checkout. The next beat retries.
            with self.turn, suppress(Exception):
                if not self._stopped.is_set():
                    self.alive(self.share)

    def _compile(self) -> None:
        """Without a turn, so that no hook waits for a compiler or a merge driver. Findings come as news."""

        def tick() -> None:
            if self._stopped.is_set():
                raise CancelledError

        seen, compiled = self._observed, None
        while not self._stopped.wait(_QUIET):
            was, seen = seen, self._observed
            if was == seen != compiled:
                compiled = seen
                with suppress(Exception), self.driver.twin() as driver:
                    driver.compile(tick)
                with self.turn:
                    self._observed = None  # So the next beat shares what the merge drivers have said.

    def _renew(self) -> None:
        """Without a turn, which a test run or a large snapshot can hold for longer than the board waits."""
        while not self._stopped.wait(self._ttl / 4):
            with suppress(Exception):
                self.driver.look()


def free_name(driver: Driver, stem: str) -> str:
    """`stem`, numbered if an active agent has it. `driver` has no name yet."""
    seen = driver.look()
    if isinstance(driver.board, TeamBoard):
        # On a team a name is one member's for good, and offline nobody can say which are in use.
        stem = f"{driver.board.member[:24]}-{stem[:30]}" + (f"-{os.getpid()}" if seen.offline else "")
    taken = {agent.name for agent in seen.agents if agent.state == "active"}
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(name for name in chain([stem], numbered) if name not in taken)
