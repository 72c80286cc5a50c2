"""Sitting out a provider's bad minutes: how long to wait before each retry, and when to give up."""

import random
import time
from collections.abc import Callable

from pactrun.core.text import duration
from pactrun.models.failures import PASSING, Failure
from pactrun.models.upstream import TICK_SECONDS

PATIENCE_SECONDS = 600.0
"""How long after its first failure a call is still retried, unless `wait_for_reset` is longer."""
_BACKOFF_SECONDS = (0.25, 0.75, 2.0, 4.0, 8.0, 15.0, 30.0)
_MOST_PAID_RETRIES = 5
_RETRIES_OF_A_NEW_ADDRESS = 3


def retry_delay(failure: Failure, retries: int, elapsed: float, wait_for_reset: float) -> float | None:
    """Seconds to wait before trying again, or None to give up. `elapsed` counts from the first failure."""
    if (failure.reset_in or 0) > PATIENCE_SECONDS:
        return None  # The job waits for that, in a way that outlasts its process.
    if failure.kind == "credit":
        return failure.reset_in if 0 < (failure.reset_in or 0) <= wait_for_reset - elapsed else None
    if failure.kind not in PASSING:
        return None
    delay = _BACKOFF_SECONDS[min(retries, len(_BACKOFF_SECONDS) - 1)]
    if failure.reset_in is not None:
        # A server that keeps saying "now" is not hammered.
        delay = max(failure.reset_in, min(delay, 2))
    return delay if elapsed + delay <= max(PATIENCE_SECONDS, wait_for_reset) else None


class Retries:
    """The retries of one call. `proven` says whether the provider has answered this job before."""

    def __init__(
        self,
        model: str,
        wait_for_reset: float,
        *,
        proven: Callable[[], bool],
        tick: Callable[[], None],
        notice: Callable[[str], None],
        waiting: Callable[[float], None],
    ) -> None:
        self._model, self._wait_for_reset = model, wait_for_reset
        self._proven, self._tick, self._notice, self._waiting = proven, tick, notice, waiting
        self._first_failure: float | None = None
        self._retries = self._paid = 0
        self._reached = False

    def wait(self, failure: Failure, *, free: bool) -> bool:
        """Wait until the call is worth trying again. False, at once, if it never will be."""
        self._first_failure = self._first_failure or time.monotonic()
        self._paid += not free
        self._reached |= failure.kind != "unreachable"
        # An address that has never answered is more likely wrong than down.
        mistaken = self._retries >= _RETRIES_OF_A_NEW_ADDRESS and not (self._reached or self._proven())
        elapsed = time.monotonic() - self._first_failure
        delay = retry_delay(failure, self._retries, elapsed, self._wait_for_reset)
        if delay is None or mistaken or self._paid > _MOST_PAID_RETRIES:
            return False
        self._retries += 1
        self._notice(f"{self._model} gave no reply ({failure.summary}). Trying again in {duration(delay)}.")
        # Jobs that failed together should not come back together.
        delay += random.uniform(0, min(delay / 4, 1))
        self._waiting(delay)
        until = time.monotonic() + delay
        while (left := until - time.monotonic()) > 0:
            self._tick()
            time.sleep(min(left, TICK_SECONDS))
        return True
