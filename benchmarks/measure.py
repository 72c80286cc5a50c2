"""Timing things fairly on a machine that is never quite still."""

import statistics
import subprocess
import time
from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    ours: str
    beside: str
    ratio: float | None = None
    target: float | None = None
    """The most that the ratio may be."""

    @property
    def missed(self):
        return self.target is not None and self.ratio > self.target

    def __str__(self):
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        target = "" if self.target is None else f"{self.target:g}{', missed' if self.missed else ''}"
        return f"| {self.work} | {self.ours} | {self.beside} | {ratio} | {target} |"


def medians(rounds, **actions):
    """Milliseconds. The actions take turns, so that a busy moment hits them alike.

    An action that returns a float has timed, in seconds, the part of itself that counts.
    """
    times = {name: [] for name in actions}
    for _ in range(rounds):
        for name, action in actions.items():
            began = time.perf_counter()
            own = action()
            times[name].append((own if isinstance(own, float) else time.perf_counter() - began) * 1000)
    return {name: statistics.median(each) for name, each in times.items()}


def run(argv, **options):
    """Run to the end, with output to a pipe. A failure is no measurement."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, **options)
    if done.returncode:
        raise SystemExit(f"{argv} exited {done.returncode}:\n{(done.stdout + done.stderr).decode()[-2000:]}")


def until_running(argv, **options):
    """Seconds from the start of a process until it prints RUNNING. Then it is killed."""
    began = time.perf_counter()
    with subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options
    ) as process:
        for line in process.stdout:
            if line.rstrip().endswith(b" RUNNING"):
                seconds = time.perf_counter() - began
                process.kill()
                return seconds
    raise SystemExit(f"{argv} never got to its step")
