"""Waiting out a usage limit. The wait is journaled, so it outlasts the process, and a batch shares it."""

import time
from datetime import UTC, datetime, timedelta

from pactrun.core.errors import Unavailable
from pactrun.core.text import one_line
from pactrun.engine.recorder import Recorder
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of

_DEFAULT_SECONDS = 12 * 3600
_POLL_SECONDS = 0.2


class LongLimit(Unavailable):
    """A usage limit ends later than the job may wait."""


def pause_for(recorder: Recorder, message: str, reset_in: float | None = None) -> bool:
    """Pause the job, if `message` is about a limit. One that ends too late interrupts it."""
    from pactrun.agents.reset_time import reset_time

    job, now = recorder.job, datetime.now(UTC)
    if not (until := now + timedelta(seconds=reset_in) if reset_in else reset_time(message, now)):
        return False
    # A limit that is always about to end must not start the agent for ever.
    until = max(until, now + timedelta(seconds=4 ** len(job.work.waits)))
    patience = recorder.settings.get("wait_for_reset") or _DEFAULT_SECONDS
    if (until - now).total_seconds() + sum(job.work.waits) > patience:
        recorder.record(r.Paused(until, message, 0))
        raise LongLimit(
            f"{one_line(message.partition(chr(10))[0], 400).rstrip('.')}. That lasts until"
            f" {until.astimezone():%d %b %H:%M}, which is longer than wait_for_reset. Resume the job then."
        )
    paused = r.Paused(until, message, (until - now).total_seconds())
    with recorder.transaction():
        if stream := _shared_stream(job):
            recorder.store.journal.append(stream, paused)
        recorder.record(paused)
    return True


def wait_out(recorder: Recorder) -> None:
    """Return once neither this job's limit nor one that its batch has met is in the way."""
    job, journal = recorder.job, recorder.store.journal
    if (stream := _shared_stream(job)) and (last := journal.head(stream).seq):
        shared = journal.read(stream, after=last - 1)[0].decode(r.Paused)
        if shared.until > max(
            datetime.now(UTC), job.work.paused.until if job.work.paused else job.created_at
        ):
            recorder.record(shared)
    while job.work.paused and datetime.now(UTC) < job.work.paused.until:
        recorder.tick(timed=False)
        time.sleep(_POLL_SECONDS)


def _shared_stream(job: Job) -> str | None:
    if not (job.created.member and job.agent_is_next):
        return None
    return f"limit/{job.created.member.batch}/{backend_of(job.contract, job.current[1])}"
