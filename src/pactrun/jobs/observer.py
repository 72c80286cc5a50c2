"""Whoever watches a job as it runs."""

import time
from pathlib import Path

from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.journal import Blobs, Event

_SHOWN_WHOLE = 256 << 10
_GLIMPSE_SECONDS = 1.0
_TAP_LIMIT = 4 << 20
_UNFINISHED = "output-unfinished"


class Observer:
    """This one ignores everything."""

    def event(self, job: Job, event: Event, record: Record) -> None:
        """`record` is durable, and `job` includes it."""

    def output(self, data: bytes) -> None:
        """The running process printed `data`. It is untrusted, and may end in the middle of a character."""

    def notice(self, text: str) -> None:
        """Something worth a line that is no event, such as a retry."""

    def pauses(self, job: Job) -> bool:
        """Asked before each piece of work. On a yes the engine stops, and the job can be resumed."""
        return False

    def tick(self) -> None:
        """Called several times a second while the engine waits. Raising interrupts the job."""


class LiveOutput:
    """One process's output, for the observer and, through the `tap` file, for `pact watch`.

    A flood is thinned to a line a second, so that no terminal or pipe sets the pace of a job.
    """

    def __init__(self, observer: Observer, tap: Path) -> None:
        self._observer, self._tap = observer, tap
        self._total = 0
        self._glimpsed = 0.0
        self._unfinished = tap.with_name(_UNFINISHED)

    def __call__(self, data: bytes) -> None:
        self._total += len(data)
        if self._total > _SHOWN_WHOLE:
            if (now := time.monotonic()) - self._glimpsed < _GLIMPSE_SECONDS:
                return
            last_line = data[-400:].rpartition(b"\n")[0].rpartition(b"\n")[2]
            line_break = b"" if self._glimpsed else b"\n"
            data = b"%b[... %d bytes so far] %b\n" % (line_break, self._total, last_line)
            self._glimpsed = now
        for path in (self._tap, self._unfinished):
            with path.open("ab") as file:
                if file.tell() > _TAP_LIMIT:
                    file.truncate(0)
                file.write(data)
        self._observer.output(data)

    def finish(self) -> None:
        """The process has ended, and its output goes in the journal with its result."""
        if self._total:
            self._unfinished.unlink(missing_ok=True)


def cut_off(stage: Path, blobs: Blobs, holder: str) -> list[r.CutOff]:
    """The record of a process that has printed something and has not finished, if there is one."""
    try:
        printed = (stage / _UNFINISHED).read_bytes()
    except FileNotFoundError:
        return []
    (stage / _UNFINISHED).unlink(missing_ok=True)
    output = r.Text(blobs.put(printed[-_SHOWN_WHOLE:], holder))
    return [r.CutOff(r.Ran(None, output, 0, len(printed), "was cut off"))]
