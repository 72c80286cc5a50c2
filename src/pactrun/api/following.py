"""Running a job apart from the terminal, and following one that another process runs."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from pactrun.api.client import Pact
from pactrun.api.summary import Summary
from pactrun.core.errors import Unavailable

_START_POLL_SECONDS = 0.02
_WATCH_POLL_SECONDS = 0.1
_RECENT_BYTES = 2_000


def detach(pact: Pact, job_id: str) -> Summary:
    """Continue the job in a session of its own. Returns once that engine has taken it."""
    job = pact.store.load(job_id)
    # -P: the project's own files must not be importable by the engine.
    engine = subprocess.Popen(
        [sys.executable, "-P", "-m", "pactrun", "resume", job.id],
        cwd=job.root,
        env=pact.settings.environ,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while True:
        gone = engine.poll() is not None
        if pact.store.journal.head(job.stream).epoch > job.epoch:
            return pact.show(job.id)
        if gone:
            raise Unavailable(
                f"Job {job.id} could not start in the background. See why with: pact resume {job.id}"
            )
        time.sleep(_START_POLL_SECONDS)


def watch(pact: Pact, name: str) -> Summary:
    """Show the observer the job's past, and then its present for as long as an engine runs it."""
    store, observer = pact.store, pact.observer
    job_id, job, seen = store.find(name), None, 0
    tap = store.folder(job_id) / "output"
    while True:
        # Asked first, so that whatever the engine did before it stopped is read below.
        running = store.state(job_id, "running") == "running"
        for job, event, record in store.replay(job_id, job):  # noqa: B020
            observer.event(job, event, record)
        with suppress(FileNotFoundError), tap.open("rb") as output:
            end = output.seek(0, os.SEEK_END)
            if not 0 < seen <= end:  # This is the first look, or the engine has emptied the file since.
                seen = max(end - _RECENT_BYTES, 0)
            output.seek(seen)
            observer.output(output.read())
            seen = output.tell()
        if not running:
            return pact.show(job_id)
        time.sleep(_WATCH_POLL_SECONDS)
