"""`pact bench`: run the experiment, and read its results."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.core.errors import UsageError
from pactrun.core.text import dollars, one_line

if TYPE_CHECKING:
    from pactrun.bench.results import Row

_RESULTS = "pact-bench.jsonl"


@click.group()
def bench() -> None:
    """Measure whether coordination helps two agents integrate."""


@bench.command(name="list")
@json_option
def listing(as_json: bool) -> None:
    """List the shipped scenarios."""
    from pactrun.bench.scenario import load

    if as_json:
        print_json({"scenarios": [{"name": each.name, "about": each.about} for each in load()]})
    else:
        Screen().table({each.name: [each.about] for each in load()}, 12)


@bench.command()
@click.argument("backends", nargs=2, metavar="BACKEND BACKEND")
@click.option(
    "--scenario",
    "names",
    multiple=True,
    metavar="NAME|FILE",
    help="What to run. Can repeat. Default: all that are shipped.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="Trials of each scenario under each condition. Default: 1. Six balance the order.",
)
@click.option("--budget", metavar="USD", help="The most that one agent's job may spend.")
@click.option("--dataset", default="default", metavar="NAME", help="A label for this set of scenarios.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default=_RESULTS,
    help=f"The results file to append to. Default: {_RESULTS}.",
)
@json_option
def run(backends: tuple[str, str], names: tuple[str, ...], out: Path, as_json: bool, **options: Any) -> int:
    """Run each scenario with two agents, under each condition.

    The conditions are git alone, a shared ledger of tasks, and the active board.

    A BACKEND is builtin, claude, codex, any other that a job can use, or scripted.
    """
    from pactrun.bench import experiment
    from pactrun.bench.scenario import load

    screen, rows = Screen(err=as_json), []
    for row in experiment.run(load(names), backends, out, os.environ, **options):
        rows.append(row)
        if row.status != "completed":
            outcome = Span(one_line(f"{row.status}: {row.reason}", 300), "warn")
        else:
            outcome = Span("integrated", "good") if row.integrated else Span("broken", "bad")
        screen.say(f"{one_line(row.scenario):14}{row.condition:8}", outcome)
    screen.say(Span(f"Appended to {out}.\n", "dim"))
    _print_tallies(rows, as_json)
    return int(any(row.status == "invalid" for row in rows))


@bench.command()
@click.argument("file", type=Path, default=_RESULTS)
@json_option
def report(file: Path, as_json: bool) -> None:
    """Verify and summarise a results file.

    FILE is pact-bench.jsonl by default.
    """
    from pactrun.bench.results import read

    if not file.is_file():
        raise UsageError(f"{file}: there is no such results file. pact bench run writes one.")
    results = read(file)
    if results.torn:
        Screen(err=True).warn(
            [f"The last line of {file} was cut short. It is left out, and the next run replaces it."]
        )
    _print_tallies(results.rows, as_json)


def _print_tallies(rows: Sequence["Row"], as_json: bool) -> None:
    from pactrun.bench.results import tally

    if as_json:
        print_json({"tallies": tally(rows)})
        return
    screen, shown = Screen(), None
    if not rows:
        screen.say("There are no results.")
    for each in tally(rows):
        heading = one_line(f"{each.agents} on {each.dataset}")
        if heading != shown:
            shown = heading
            screen.say(Span(heading, "strong"))
            if each.scripted:
                screen.warn(["Scripted: this tests the harness, and says nothing about real agents."])
            screen.say(
                Span("  condition  integrated  failed  invalid  detections  false alerts     cost", "dim")
            )
        share = f"{each.integrated}/{each.trials - each.invalid}"
        counts = f"{each.failed:>8}{each.invalid:>9}{each.detections:>12}{each.false_alerts:>14}"
        screen.say(f"  {each.condition:9}{share:>12}{counts}{dollars(each.cost_usd):>9}")
