"""Running a job apart from the terminal."""

import subprocess
import sys
import time

from pactrun.api.client import Pact
from pactrun.core.errors import Unavailable
from pactrun.reports.summary import Summary

_START_POLL_SECONDS = 0.02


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
