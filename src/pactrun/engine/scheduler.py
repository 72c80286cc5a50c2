"""Running jobs side by side in one process, each in a thread: a batch's, or an agent's sub-jobs."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from pactrun.core.record import Record
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.journal import Event

_TICK_SECONDS = 0.2
_LOOK_EVERY = 10
_MOST_IDLE = 16
"""So many jobs can wait for a lease without keeping others from starting."""


def run_together(
    due: Callable[[], Iterable[str]],
    work: Callable[[str, Observer], object],
    at_once: int,
    observer: Observer,
) -> None:
    """Do `work` for each job that is `due`, until none is. That is asked again whenever one has finished."""
    turn, stopping = threading.Lock(), threading.Event()
    running, ticks = dict[str, Future[object]](), 0
    idle = set[str]()
    with ThreadPoolExecutor(at_once + _MOST_IDLE) as pool:
        try:
            while True:
                if ticks % _LOOK_EVERY == 0:  # Another process may have answered a question meanwhile.
                    room = max(at_once - sum(job not in idle for job in running), 0)
                    for job in [job for job in due() if job not in running][:room]:
                        running[job] = pool.submit(work, job, _Relay(job, observer, turn, stopping, idle))
                if not running:
                    return
                done, _ = wait(running.values(), _TICK_SECONDS, FIRST_COMPLETED)
                for job in [job for job, future in running.items() if future in done]:
                    running.pop(job).result()
                ticks = 0 if done else ticks + 1
                with turn:
                    observer.tick()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)


class _Relay(Observer):
    """Hands the observer one event at a time, and stops every job when the scheduler stops."""

    def __init__(
        self, job: str, observer: Observer, turn: "threading.Lock", stopping: threading.Event, idle: set[str]
    ) -> None:
        self._name, self._idle = f"Job {job}", idle
        self._observer, self._turn, self._stopping = observer, turn, stopping

    def event(self, job: Job, event: Event, record: Record) -> None:
        (self._idle.add if job.waits_for_a_lease else self._idle.discard)(job.id)
        if job.created.member and not job.created.parent:
            self._name = job.created.member.name
        with self._turn:
            self._observer.event(job, event, record)

    def notice(self, text: str) -> None:
        with self._turn:
            self._observer.notice(f"{self._name}: {text}")

    def pauses(self, job: Job) -> bool:
        self.tick()
        return self._observer.pauses(job)

    def tick(self) -> None:
        if self._stopping.is_set():
            raise KeyboardInterrupt
