"""A batch on the command line: one table, one approval, a line for each job, and the morning report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pactrun.api import Pact, UsageError
from pactrun.api.destination import Destination
from pactrun.cli.screen import Screen, Span, is_attended
from pactrun.cli.terminal.batch import BatchProgress, print_batch_table, print_report
from pactrun.cli.terminal.choices import confirm
from pactrun.core.text import count
from pactrun.jobs import batch as batches


def start(pact: Pact, sources: list[Path], at_once: int, detach: bool, as_json: bool, **flags: Any) -> int:
    if flags.keys() & {"reuse", "revision"}:
        raise UsageError("--from and --revision are for one contract, and this is a batch.")
    yes, review = flags.pop("yes"), flags.pop("review")
    place = Destination.of(flags.pop("branch", None), flags.pop("onto", None), flags.pop("pr"))
    briefs = pact.read_batch(sources, flags.pop("checks"), flags.pop("scope", ()), flags)
    batch = pact.create_batch(briefs, place, at_once, yes=yes, review=review)
    screen = Screen(err=as_json, dispensable=True)
    print_batch_table(screen, pact, batches.load(pact.store, batch))
    if not yes and is_attended():
        agreed = confirm(screen, f"Run {count(len(briefs), 'contract')}, and land what passes?")
        if agreed is False:
            return report(pact, pact.cancel_batch(batch).batch, as_json)
        if agreed:
            pact.approve_batch(batch)
            yes = True
    if not (detach and yes):
        return drive(pact, batch, as_json, lambda: pact.resume_batch(batch))
    pact.runner.detach_batch(batch)
    screen.say(f"Batch {batch} runs in the background. ", Span(f"pact watch {batch}", "accent"))
    if as_json:
        Screen(dispensable=True).json(pact.show_batch(batch))
    return 0


def drive(pact: Pact, batch: str, as_json: bool, go: Callable[[], object]) -> int:
    """See a batch through, print its report, and return its exit code."""
    pact.observer = progress = BatchProgress(pact, batches.load(pact.store, batch), as_json)
    try:
        with progress:
            go()
    except KeyboardInterrupt:
        pact.finish_landings()
    return report(pact, batch, as_json)


def report(pact: Pact, batch: str, as_json: bool) -> int:
    summary = pact.show_batch(batch)
    print_report(Screen(err=as_json, dispensable=True), summary)
    if as_json:
        Screen(dispensable=True).json(summary)
    return summary.exit_code
