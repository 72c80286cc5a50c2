"""Following a batch whose jobs other processes run."""

import time
from collections.abc import Callable

from pactrun.jobs.batch import Batch
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store

_POLL_SECONDS = 0.2
_QUIET_POLLS = 5


def follow_batch(store: Store, batch: Batch, observer: Observer, is_alive: Callable[[str], bool]) -> None:
    """Show the observer its events, until no job has been alive for a moment: one's end starts the next."""
    seen: dict[str, Job] = {}
    quiet = 0
    while quiet < _QUIET_POLLS:
        states = store.journaled_states(Which(among=tuple(batch.jobs)))
        quiet = 0 if any(state == "running" and is_alive(job) for job, state in states.items()) else quiet + 1
        for job_id in batch.jobs:
            if job_id not in seen or seen[job_id].state != states[job_id] or states[job_id] == "running":
                for job, event, record in store.replay(job_id, seen.get(job_id)):
                    seen[job.id] = job
                    observer.event(job, event, record)
        if not {"running", "queued"} & set(states.values()):
            return
        observer.tick()
        time.sleep(_POLL_SECONDS)
