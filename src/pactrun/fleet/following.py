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
        self._reached = self._held = time.monotonic()
        """When the servers last answered, and when a worker was last seen to have the job."""

    def follow(self, is_due: Callable[[str], bool]) -> None:
        """Return when the job ends or waits, or when the fleet has stopped trying."""
        said = ""
        while True:
            try:
                if self._has_stopped(is_due):
                    return
                self._reached = time.monotonic()
                news = self._why_quiet()
            except Unavailable as error:
                if time.monotonic() - self._reached > _LONGEST_OUTAGE:
                    raise
                news = f"Still trying. {error}"
            if news and news != said:
                self._observer.notice(news)
            said = news
            self._observer.tick()
            time.sleep(_POLL_SECONDS)

    def _has_stopped(self, is_due: Callable[[str], bool]) -> bool:
        # Asked first, so that whatever a worker did before it let go is read below.
        is_held = self._store.journal.is_held(self._job_id)
        if self._catch_up() != "running":
            return True
        if is_held:
            self._held = time.monotonic()
        elif not is_due(self._job_id):
            self._catch_up()
            return True
        return False

    def _why_quiet(self) -> str:
        """Empty unless the job has been without a worker for a while."""
        if time.monotonic() - self._held <= _QUIET_SECONDS:
            return ""
        if self._job and self._job.interruption:
            return "It will be tried again."
        return "Waiting for a worker to take the job."

    def _catch_up(self) -> str:
        """Show what is new, output and events in the order that they came. Returns the journal's state."""
        observer = self._observer
        output = deque(self._store.journal.output(self._job_id, self._position))

        def show_output_before(seq: int) -> None:
            while output and output[0].seq < seq:
                piece = output.popleft()
                self._position = piece.position
                if piece.seq >= self._from:
                    observer.output(piece.data)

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
