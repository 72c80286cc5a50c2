"""What commands share: opening the project, and seeing a job through to its result."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from pactrun.api import Pact, PactError, Summary
from pactrun.cli.screen import Screen, Span, print_json

if TYPE_CHECKING:
    from pactrun.cli.terminal.progress import Progress


def open_pact() -> Pact:
    """Pact in the current folder, with any landing that a crash cut off now settled."""
    try:
        pact = Pact()
    except FileNotFoundError:
        raise click.UsageError("The current folder no longer exists.") from None
    for job in pact.finish_landings():
        outcome = "is now finished" if job.state == "landed" else f"is now {job.state}: {job.reason}"
        Screen(err=True).say(Span(f"The landing of job {job.job} had been cut off, and {outcome}", "warn"))
    return pact


def open_holder(job: str) -> Pact:
    """The Pact that has `job`: the local one, or else the user's fleet, if they have one."""
    pact = open_pact()
    return open_fleet() if not pact.store.matching(job) and pact.settings.get("fleet_database") else pact


def open_fleet() -> Pact:
    from pactrun.api.fleet import Fleet

    return Fleet()


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())


def drive(pact: Pact, as_json: bool, start: Callable[[], Summary], *, asks: bool = True) -> int:
    """See a job through, print its result, and return its exit code."""
    from pactrun.cli.terminal.progress import Progress

    return report(pact, see_through(pact, Progress(pact, as_json), start, asks=asks), as_json)


def see_through(
    pact: Pact, progress: "Progress", start: Callable[[], Summary], *, asks: bool = True
) -> Summary:
    """Show the job's progress, and put its questions to the person at the terminal."""
    from pactrun.cli.terminal.questions import ask

    pact.observer = progress
    try:
        with progress:
            summary = start()
        while asks and summary.waiting_for and is_attended():
            screen = progress.screen if progress.screen.is_terminal else Screen(err=True)
            if not (reply := ask(pact, screen, summary.job)):
                break
            with progress:
                summary = reply()
        return summary
    except KeyboardInterrupt:
        if progress.job is None:
            raise
        pact.finish_landings()
        return pact.show(progress.job)
    except (OSError, PactError) as error:
        if progress.job:
            with suppress(OSError, PactError):
                summary = pact.show(progress.job)
                if (
                    progress.screen.is_terminal
                    and summary.state == "interrupted"
                    and summary.reason == str(error)
                ):
                    return summary
                report(pact, summary, progress.as_json)
        raise


def report(pact: Pact, summary: Summary, as_json: bool, *, slashes: bool = False) -> int:
    from pactrun.cli.terminal.result import print_result

    print_result(Screen(err=as_json), pact, summary.job, slashes=slashes)
    if as_json:
        print_json(summary)
    return summary.exit_code
