"""One landing at a time at a destination, from the last look at it until the commit."""

import os
import time
from typing import IO

from pactrun.core.digest import digest
from pactrun.engine.recorder import Recorder
from pactrun.settings.locks import try_lock


class DestinationLock:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._lock: IO[str] | None = None

    @property
    def is_held(self) -> bool:
        return self._lock is not None

    def acquire(self) -> None:
        recorder, waited = self._recorder, 0
        (locks := recorder.store.home / "locks").mkdir(exist_ok=True)
        project, branch = recorder.settings.project, recorder.job.plan.branch
        destination = f"{project.common_dir} {branch}" if branch else project.top
        destination = recorder.job.created.parent or destination
        path = locks / f"tree-{digest(os.fsencode(destination))[:32]}"
        while not (lock := self._lock or try_lock(path)):
            if (waited := waited + 1) == 50:
                recorder.observer.notice("Waiting for another job to finish its checks and land.")
            recorder.tick()
            time.sleep(0.02)
        self._lock = lock

    def release(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None
