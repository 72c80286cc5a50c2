"""All that Temporal knows of a job: its id, and that someone wants it moved on.

A run lasts only while there is work. A job that waits has none, and the signal that wakes it starts another.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

TURN = "pact.turn"
WAKE = "wake"
DISPATCH_VERSION = 1

# About five minutes of an outage. After that the job is interrupted, until a person resumes it.
_RETRIES = RetryPolicy(maximum_interval=timedelta(seconds=30), maximum_attempts=15)
_LONGEST_TURN = timedelta(days=30)


@dataclass(frozen=True)
class Dispatch:
    """The one payload, and a stored format: a field may be added with a default, and is never renamed."""

    v: int
    job: str
    patience: float
    """The seconds of silence after which a worker loses the job."""


@workflow.defn(name="pact.job")
class JobWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, dispatch: Dispatch) -> None:
        while self._woken:
            self._woken = False
            with suppress(ActivityError):  # The journal says why.
                await workflow.execute_activity(
                    TURN,
                    dispatch,
                    start_to_close_timeout=_LONGEST_TURN,
                    heartbeat_timeout=timedelta(seconds=dispatch.patience),
                    retry_policy=_RETRIES,
                )
