"""Running a job apart from the terminal."""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from pactrun.core.errors import Unavailable
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store

_START_POLL_SECONDS = 0.02


def detach(store: Store, environ: Mapping[str, str], name: str, jobs: Sequence[Job]) -> None:
    """Continue a job or a batch in a session of its own. Returns once an engine has taken one of `jobs`."""
    # -P: the project's own files must not be importable by the engine.
    engine = subprocess.Popen(
        [sys.executable, "-P", "-m", "pactrun", "resume", name],
        cwd=jobs[0].root,
        env=environ,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while True:
        gone = engine.poll() is not None
        if any(store.journal.head(job.stream).epoch > job.epoch for job in jobs) or engine.returncode == 0:
            return
        if gone:
            raise Unavailable(f"It could not start in the background. See why with: pact resume {name}")
        time.sleep(_START_POLL_SECONDS)
