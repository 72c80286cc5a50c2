"""The commands that say what is going on and what happened."""

import sys
from datetime import UTC, datetime

import click

from pactrun.cli.screen import Screen, Span, json_option, print_json, state_span
from pactrun.cli.session import drive, open_pact
from pactrun.core.change import significant
from pactrun.core.text import count, dollars, one_line
from pactrun.jobs.store import Listing
from pactrun.models.governor import Governor

_RECENT = 5


@click.command()
@json_option
def status(as_json: bool) -> None:
    """List this project's open and recent jobs, and today's spend."""
    pact, screen = open_pact(), Screen()
    project = pact.settings.project.identity()
    unfinished = pact.store.unfinished(project)
    ended = pact.store.listings(
        "project = ? AND +state NOT IN ('running', 'waiting') AND kind != 'sub'", (project,), _RECENT
    )
    governor = Governor(pact.store.journal, pact.settings)
    today, cap = governor.today(), governor.daily_cap()
    if as_json:
        return print_json({"jobs": [*unfinished, *ended], "today": today, "daily_cap_usd": cap})
    for listing in (*unfinished, *ended):
        _print_listing(screen, listing)
    if not (unfinished or ended):
        screen.say("No job has run in this project. Start one with: pact run contract.md")
    screen.say(Span(f"Today: {today} of {dollars(cap)}, in {count(today.calls, 'model call')}", "dim"))


@click.command()
@click.option(
    "--last", type=click.IntRange(1, 1_000_000), default=10, metavar="N", help="How many jobs. Default: 10."
)
@json_option
def log(last: int, as_json: bool) -> None:
    """List this project's latest jobs, with their actions."""
    pact, screen = open_pact(), Screen()
    listings = pact.store.listings("project = ? AND kind != 'sub'", (pact.settings.project.identity(),), last)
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
    pact = open_pact()
    if as_json:
        return print_json(pact.show(job))
    from pactrun.cli.result import print_result

    return print_result(Screen(), pact, job, whole=True)


@click.command()
@click.argument("job")
@json_option
def diff(job: str, as_json: bool) -> None:
    """Show a job's changes, landed or not, as a patch."""
    from pactrun.stage.diff import unified_diff

    pact, screen = open_pact(), Screen()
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
    from pactrun.api import following

    pact = open_pact()
    return drive(pact, as_json, lambda: following.watch(pact, job), asks=False)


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
