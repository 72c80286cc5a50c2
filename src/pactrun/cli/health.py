"""The commands that say how things stand overall."""

from itertools import groupby
from typing import TYPE_CHECKING

import click

from pactrun.api import Pact, PactError
from pactrun.cli.screen import Screen, Span, json_option, mark, print_json
from pactrun.cli.session import open_fleet, open_pact
from pactrun.core.text import count, dollars, one_line

if TYPE_CHECKING:
    from pactrun.reports.digest import Digest, Item
    from pactrun.reports.doctor import Diagnosis

_MARKS = {"ok": mark(True), "absent": Span("- ", "dim"), "warning": Span("! ", "warn"), "failed": mark(False)}
_GRAVE = ("refused", "failed", "high")


@click.command()
@click.option("--offline", is_flag=True, help="Contact no provider.")
@json_option
def doctor(offline: bool, as_json: bool) -> int:
    """Check Pact's setup, and say how to fix any problem.

    Exits 1 if a check fails. A warning only limits what a job can do.
    """
    from pactrun.reports.doctor import examine

    screen, findings = Screen(err=as_json), []
    # Not `open_pact`, which would stop at a damaged journal before it is examined.
    for finding in examine(Pact().settings, offline=offline):
        findings.append(finding)
        print_finding(screen, finding)
    failed = sum(finding.status == "failed" for finding in findings)
    if as_json:
        print_json({"ok": not failed, "findings": findings})
    elif failed:
        screen.say(Span(f"{count(failed, 'check')} failed.", "bad"))
    else:
        screen.say(Span("Ready.", "good"))
    return 1 if failed else 0


@click.command()
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, metavar="N", help="How many days back. Default: 7."
)
@json_option
def digest(days: int, as_json: bool) -> None:
    """Summarise recent jobs and spend, and list what to review."""
    from msgspec.structs import replace

    from pactrun.reports.digest import digest_of

    pact = open_pact()
    found = digest_of(pact.store, pact.settings, days, pact.runner.project_id)
    if pact.settings.get("fleet_database"):
        try:
            with open_fleet() as fleet:
                found = replace(
                    found, fleet=digest_of(fleet.store, fleet.settings, days, fleet.runner.project_id)
                )
        except PactError as error:
            Screen(err=True).warn([f"The fleet's jobs are left out. {error}"])
    if as_json:
        print_json(found)
        return
    screen, period = Screen(), "Today" if days == 1 else f"Since {found.since}"
    _print_digest(screen, period, found)
    if found.fleet and found.fleet.jobs:
        screen.say()
        _print_digest(screen, f"{period}, on the fleet", found.fleet)


def _print_digest(screen: Screen, heading: str, found: "Digest") -> None:
    from pactrun.cli.terminal.batch import print_report

    screen.say(Span(heading, "strong"))
    rows = {
        "Jobs": [", ".join(f"{number} {state}" for state, number in found.jobs.items()) or "none"],
        "Landed": [count(found.files_landed, "file")],
        "Spend": [f"{found.spend} in {count(found.spend.calls, 'model call')}"],
        "Daily cap": [f"{found.today} of {dollars(found.daily_cap_usd)}, in all projects"],
    }
    screen.table(rows)
    for batch in found.batches:
        print_report(screen, batch)
    screen.say()
    _print_review(screen, found.review)


def print_finding(screen: Screen, finding: "Diagnosis") -> None:
    detail = Span(finding.detail, "dim" if finding.status == "absent" else "")
    screen.hang([_MARKS[finding.status], Span(finding.check.ljust(11), "strong")], detail)


def _print_review(screen: Screen, review: "list[Item]") -> None:
    screen.say(Span("To review", "strong") if review else "Nothing needs review.")
    for (job, title), items in groupby(review, lambda item: (item.job, item.title)):
        screen.say("  ", Span(f"{job}  ", "accent"), one_line(title, max(screen.width - 14, 20)))
        for item in items:
            label = "HIGH" if item.concern == "high" else item.concern
            style = "bad" if item.concern in _GRAVE else "warn"
            screen.hang(["    ", Span(label.ljust(14), style)], one_line(item.detail, 300))
