"""What commands share: opening the project, and seeing a job through to its result."""

import sys
from collections.abc import Callable
from contextlib import suppress

import click

from pactrun.api import Pact, PactError, Summary
from pactrun.cli.screen import Screen, Span, print_json


def open_pact() -> Pact:
    """Pact in the current folder, with any landing that a crash cut off now settled."""
    try:
        pact = Pact()
    except FileNotFoundError:
        raise click.UsageError("The current folder no longer exists.") from None
    for job in pact.finish_landings():
        outcome = "is now finished" if job.state == "landed" else f"was put back, because {job.reason}"
        Screen(err=True).say(Span(f"The landing of job {job.job} had been cut off, and {outcome}", "warn"))
    return pact


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())


def drive(pact: Pact, as_json: bool, start: Callable[[], Summary], *, asks: bool = True) -> int:
    """Show the job's progress, put its questions to the person at the terminal, and print its result."""
    from pactrun.cli.progress import Progress
    from pactrun.cli.questions import ask

    pact.observer = progress = Progress(pact, as_json)
    try:
        with progress:
            summary = start()
        while asks and summary.waiting_for and is_attended():
            screen = progress.screen if progress.screen.is_terminal else Screen(err=True)
            if not (reply := ask(pact, screen, summary.job)):
                break
            with progress:
                summary = reply()
    except (KeyboardInterrupt, click.Abort, OSError, PactError) as error:
        if progress.job is None:
            raise
        with suppress(OSError, PactError):
            pact.finish_landings()
            summary = pact.show(progress.job)
            report(pact, summary, as_json)
            if not isinstance(error, OSError | PactError):
                return summary.exit_code
        raise
    return report(pact, summary, as_json)


def report(pact: Pact, summary: Summary, as_json: bool) -> int:
    from pactrun.cli.result import print_result

    print_result(Screen(err=as_json), pact, summary.job)
    if as_json:
        print_json(summary)
    return summary.exit_code
