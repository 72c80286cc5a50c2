"""Following a job that the fleet runs."""

import time
from collections import deque
from collections.abc import Callable

from pactrun.core.errors import Unavailable
from pactrun.fleet.store import FleetStore
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer

_POLL_SECONDS = 0.2
_QUIET_SECONDS = 3
_LONGEST_OUTAGE = 60


class Follower:
    def __init__(self, store: FleetStore, observer: Observer, job_id: str, seen: Job | None) -> None:
        """`seen` is the job as far as the observer knows it already."""
        self._store, self._observer = store, observer
        self._job_id, self._job = job_id, seen
        self._position = 0
        self._from = seen.seq if seen else 0

    def follow(self, is_due: Callable[[str], bool]) -> None:
        """Return when the job ends or waits, or when the fleet has stopped trying."""
        reached = held = time.monotonic()
        said = ""
        while True:
            try:
                # Asked first, so that whatever a worker did before it let go is read below.
                is_held = self._store.journal.is_held(self._job_id)
                if self._catch_up() != "running":
                    return
                if not is_held and not is_due(self._job_id):
                    self._catch_up()
                    return
                reached = time.monotonic()
                held = reached if is_held else held
                failed = self._job and self._job.interruption
                news = "It will be tried again." if failed else "Waiting for a worker to take the job."
                news *= reached - held > _QUIET_SECONDS
            except Unavailable as error:
                if time.monotonic() - reached > _LONGEST_OUTAGE:
                    raise
                news = f"Still trying. {error}"
            if news and news != said:
                self._observer.notice(news)
            said = news
            self._observer.tick()
            time.sleep(_POLL_SECONDS)

    def _catch_up(self) -> str:
        """Show what is new, output and events in the order that they came. Returns the journal's state."""
        observer = self._observer
        output = deque(self._store.journal.output(self._job_id, self._position))

        def show_output_before(seq: int) -> None:
            while output and output[0][1] < seq:
                self._position, follows, data = output.popleft()
                if follows >= self._from:
                    observer.output(data)

        for job, event, record in self._store.replay(self._job_id, self._job):
            self._job = job
            show_output_before(event.seq)
            observer.event(job, event, record)
            if isinstance(record, r.Interrupted):
                # A message may speak of a key or a file, which is the worker's and not the reader's.
                where = f"On {job.taken.worker}: " if job.taken else ""
                observer.notice(where + record.reason.removeprefix(where))
        assert self._job
        show_output_before(self._job.seq + 1)
        return self._job.state
