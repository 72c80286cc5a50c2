"""Telling the user that a job which nobody watches has stopped.

A notice is sent after the job's lock is released, from a process of its own, so no notifier can affect a job.
"""

import html
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.text import duration, one_line
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.models.keys import without_keys
from pactrun.reports.summary import Summary, summary_of
from pactrun.settings.extras import require_extra
from pactrun.settings.sources import Settings

PATIENCE = 10
_DESKTOP = """
import sys
from desktop_notifier import DesktopNotifierSync
desktop = DesktopNotifierSync("Pact", app_icon=None)
desktop.send(*sys.argv[1:])
sys.exit(not desktop.get_current_notifications())
"""


@contextmanager
def noticed(store: Store, settings: Settings, observer: Observer, job_id: str) -> Iterator[None]:
    """Send a notice if an engine runs the job in this block, and leaves it ended, waiting or interrupted."""
    stream = f"job/{job_id}"
    epoch = store.journal.head(stream).epoch
    try:
        yield
    finally:
        try:
            if store.journal.head(stream).epoch > epoch and (command := notifier(settings)):
                job = store.load(job_id)
                unattended = job.created.kind == "skill" or not _at_a_terminal()
                stopped = job.state != "running" or job.interruption
                if unattended and stopped and not job.created.parent:
                    _send(settings, command, summary_of(store, job, settings))
        except (PactError, OSError) as error:
            with suppress(OSError):
                observer.notice(f"No notice was sent. {error}")


def notifier(settings: Settings) -> tuple[str, ...] | None:
    """The command that `notify` stands for. Raises, with the remedy, if it cannot run."""
    chosen = settings.get("notify")
    if chosen in (None, "off"):
        return None
    if chosen == "desktop":
        require_extra("notify")
        return sys.executable, "-P", "-c", _DESKTOP
    program = shutil.which(os.path.expanduser(chosen[0]), path=settings.environ.get("PATH"))
    # A relative path would let whichever project is current supply the program.
    if not program or not os.path.isabs(program):
        raise UsageError(f'notify: "{one_line(chosen[0])}" is not on PATH. Give the program\'s full path.')
    return program, *chosen[1:]


def _send(settings: Settings, command: tuple[str, ...], job: Summary) -> None:
    # Both begin with words of Pact's, so that no program takes them for options.
    title = f"Pact: {job.state}" + (f" ({job.waiting_for})" if job.waiting_for else "")
    body = f"Job {job.job}: {one_line(job.title, 100)}\n{one_line(job.reason, 300)}"
    if settings.get("notify") == "desktop" and sys.platform == "linux":
        body = html.escape(body, quote=False)  # There, a notice's body is markup.
    with subprocess.Popen(
        [*command, title, body],
        cwd=settings.home,
        env=without_keys(settings.environ),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            process.communicate(json.dumps(job.to_json()).encode() + b"\n", timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"The notifier was stopped after {duration(PATIENCE)}.") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise Unavailable(f"The notifier exited {process.returncode}.")


def _at_a_terminal() -> bool:
    return os.isatty(0) and (os.isatty(1) or os.isatty(2))
