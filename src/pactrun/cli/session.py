"""What commands share: opening the project, and seeing a job through to its result."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from pactrun.api import Pact, PactError, Summary, UsageError
from pactrun.cli.screen import Screen, Span, is_attended

if TYPE_CHECKING:
    from pactrun.cli.terminal.progress import Progress


def open_pact() -> Pact:
    """Pact in the current folder. It warns of a landing that a crash cut off, and changes no file there."""
    try:
        pact = Pact()
    except FileNotFoundError:
        raise UsageError("The current folder no longer exists. Change to one that does.") from None
    for job in pact.runner.cut_off_landings():
        advice = f"To finish it: pact resume {job}. To roll it back: pact cancel {job}"
        Screen(err=True).say(Span(f"The landing of job {job} was cut off. {advice}", "warn"))
    return pact


def open_holder(job: str) -> Pact:
    """The Pact that has `job`: the local one, or else the user's fleet, if they have one."""
    pact = open_pact()
    if pact.settings.get("fleet_database") and not (pact.store.matching(job) or batch_named(pact, job)):
        return open_fleet()
    return pact


def batch_named(pact: Pact, name: str) -> str | None:
    """The id of a batch, if `name` is the start of one and of no job's."""
    if pact.store.matching(name):
        return None
    from pactrun.jobs.batch import find

    return find(pact.store, name)


def open_fleet() -> Pact:
    from pactrun.api.fleet import Fleet

    return Fleet()


def drive(pact: Pact, as_json: bool, start: Callable[[], Summary]) -> int:
    """See a job through, print its result, and return its exit code."""
    from pactrun.cli.terminal.progress import Progress

    summary = see_through(pact, Progress(pact, as_json), start)
    return report(pact, summary, as_json)


def see_through(
    pact: Pact, progress: "Progress", start: Callable[[], Summary], *, asks: bool = True
) -> Summary:
    """Show the job's progress, and put its questions to the person at the terminal."""
    pact.observer = progress
    try:
        with progress:
            summary = start()
        return _converse(pact, progress, summary) if asks and is_attended() else summary
    except KeyboardInterrupt:
        if progress.job is None:
            raise
        pact.finish_landings()
        return pact.show(progress.job)
    except (OSError, PactError) as error:
        if progress.job is None:
            raise
        # The job's result comes before the error, and nothing that goes wrong with it may hide the error.
        with suppress(OSError, PactError):
            summary = pact.show(progress.job)
            result_says_it = summary.state == "interrupted" and summary.reason == str(error)
            if result_says_it and progress.screen.is_terminal:
                return summary
            report(pact, summary, progress.as_json)
        raise


def report(pact: Pact, summary: Summary, as_json: bool, *, slashes: bool = False) -> int:
    """Print a job's result, and return its exit code."""
    from pactrun.cli.terminal.result import print_result

    print_result(Screen(err=as_json, dispensable=True), pact, summary.job, slashes=slashes)
    if as_json:
        Screen(dispensable=True).json(summary)
    return summary.exit_code


def _converse(pact: Pact, progress: "Progress", summary: Summary) -> Summary:
    """Ask and continue, until the job stops waiting or the person leaves it waiting."""
    while summary.waiting_for:
        from pactrun.cli.terminal.questions import ask

        screen = progress.screen if progress.screen.is_terminal else Screen(err=True)
        reply = ask(pact, screen, summary.job)
        if reply is None:
            break
        with progress:
            summary = reply()
    return summary
