"""The commands that say what is going on and what happened."""

import sys
from datetime import UTC, datetime

import click

from pactrun.api import Pact, PactError
from pactrun.cli.screen import Screen, Span, json_option, print_json, state_span
from pactrun.cli.session import drive, open_fleet, open_holder, open_pact
from pactrun.core.change import significant
from pactrun.core.text import count, dollars, one_line
from pactrun.jobs.index import Listing, Which
from pactrun.models.governor import Governor
from pactrun.models.ledger import Spend

_RECENT = 5


@click.command()
@json_option
def status(as_json: bool) -> None:
    """List this project's open and recent jobs, and today's spend."""
    pact, screen = open_pact(), Screen()
    listings = _open_and_recent(pact)
    governor = Governor(pact.store.journal, pact.settings)
    today, cap = governor.today(), governor.daily_cap()
    on_fleet, fleet_today = _fleet_status() if pact.settings.get("fleet_database") else ([], None)
    listings += on_fleet
    if as_json:
        fleet = {"fleet_today": fleet_today} if fleet_today else {}
        return print_json({"jobs": listings, "today": today, "daily_cap_usd": cap, **fleet})
    for listing in listings:
        _print_listing(screen, listing)
    if not listings and pact.settings.get("fleet_database") and fleet_today is None:
        screen.say("No local job has run in this project.")
    elif not listings:
        screen.say("No job has run in this project. Start one with: pact run contract.md")
    screen.say(Span(f"Today: {today} of {dollars(cap)}, in {count(today.calls, 'model call')}", "dim"))
    if fleet_today:
        screen.say(Span(f"On the fleet: {fleet_today}, in {count(fleet_today.calls, 'model call')}", "dim"))


@click.command()
@click.option(
    "--last", type=click.IntRange(1, 1_000_000), default=10, metavar="N", help="How many jobs. Default: 10."
)
@click.option("--fleet", is_flag=True, help="Those on the fleet, in place of the local ones.")
@json_option
def log(last: int, fleet: bool, as_json: bool) -> None:
    """List this project's latest jobs, with their actions."""
    pact, screen = open_fleet() if fleet else open_pact(), Screen()
    listings = pact.store.listings(Which(project=pact.project_id), last)
    entries = []
    for listing in listings:
        job = pact.store.load(listing.job)
        actions = [
            {
                "id": f"{job.id}.{action.number}",
                "action": action.action,
                "target": action.target,
                "ok": action.ok,
                "changes": [{"path": c.path, "kind": c.kind} for c in significant(action.effects.changes)],
            }
            for action in job.actions
        ]
        entries.append({**pact.show(job.id).to_json(), "created": listing.created, "actions": actions})
        if not as_json:
            _print_listing(screen, listing)
            for action in job.actions:
                mark = Span("✓ ", "good") if action.ok else Span("✗ ", "bad")
                name = Span(f"  {job.id}.{action.number:<3} ", "dim")
                screen.say(
                    name, mark, one_line(f"{action.action} {action.target}", min(screen.width - 20, 160))
                )
    if as_json:
        print_json({"jobs": entries})
    elif not listings:
        screen.say("No job has run in this project.")


@click.command()
@click.argument("job")
@json_option
def show(job: str, as_json: bool) -> None:
    """Show one job: its steps, criteria, changes and cost."""
    pact = open_holder(job)
    if as_json:
        return print_json(pact.show(job))
    from pactrun.cli.terminal.result import print_result

    return print_result(Screen(), pact, job, whole=True)


@click.command()
@click.argument("job")
@json_option
def diff(job: str, as_json: bool) -> None:
    """Show a job's changes, landed or not, as a patch."""
    from pactrun.stage.diff import unified_diff

    pact, screen = open_holder(job), Screen()
    loaded = pact.load(job)
    changes = significant(loaded.plan)
    patches = (unified_diff(change, pact.store.journal.blobs) for change in changes)
    if as_json:
        listed = [
            {"path": c.path, "kind": c.kind, "diff": patch} for c, patch in zip(changes, patches, strict=True)
        ]
        return print_json({"job": loaded.id, "plan_hash": loaded.plan_hash, "changes": listed})
    for patch in patches:
        if screen.is_terminal:
            screen.diff(patch)
        else:
            # Byte for byte, so that `git apply` takes it. CRLF aside, no control character gets through.
            sys.stdout.buffer.write("\r\n".join(map(screen.styled, patch.split("\r\n"))).encode())


@click.command()
@click.argument("job")
@json_option
def watch(job: str, as_json: bool) -> int:
    """Follow a job that runs elsewhere, until it ends or waits."""
    pact = open_holder(job)
    return drive(pact, as_json, lambda: pact.watch(job), asks=False)


def _open_and_recent(pact: Pact) -> list[Listing]:
    project = pact.project_id
    open_jobs = pact.store.listings(Which(project=project, ended=False))
    return open_jobs + pact.store.listings(Which(project=project, ended=True), _RECENT)


def _fleet_status() -> tuple[list[Listing], Spend | None]:
    """A fleet that is out of reach must not hide the local jobs."""
    try:
        with open_fleet() as fleet:
            return _open_and_recent(fleet), Governor(fleet.store.journal, fleet.settings).today()
    except PactError as error:
        Screen(err=True).warn([f"The fleet's jobs are not listed. {error}"])
        return [], None


def _print_listing(screen: Screen, listing: Listing) -> None:
    state = state_span(listing.state)
    state = state._replace(
        text=f"{state.text}{': ' + listing.waiting_for if listing.waiting_for else ''}".ljust(19)
    )
    title = one_line(listing.title, max(screen.width - 42, 20))
    screen.say(Span(f"{listing.job}  ", "accent"), state, Span(f"{_age(listing.updated):>8}  ", "dim"), title)


def _age(at: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds()
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    return next((f"{seconds // span:.0f}{unit} ago" for span, unit in units if seconds >= span), "now")
