"""`pact worker`, and the fleet's side of `pact run`."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from pactrun.api import Pact, UsageError
from pactrun.cli.screen import Screen, Span, print_json
from pactrun.cli.session import drive
from pactrun.core.text import printable


@click.command()
@click.option("--remote", "url", metavar="URL", help="The repository to work for. Default: this clone's.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="How many jobs at once. Default: 1."
)
@click.option("--name", metavar="NAME", help="This worker's name in the journal. Default: HOST:PID.")
@click.option("--allow-env", "env", metavar="NAME", multiple=True, help="A variable that jobs may ask for.")
@click.option("--allow-read", "read", metavar="FOLDER", multiple=True, help="A folder that jobs may ask for.")
@click.option(
    "--allow-network", "network", metavar="HOST", multiple=True, help="A host that jobs may ask for, or *."
)
@click.option(
    "--allow-logins", "logins", is_flag=True, help="Let jobs use your Claude Code, Codex or gh login."
)
def worker(**options: Any) -> None:
    """Run the jobs that pact run --fleet submits.

    Jobs can use only the variables, folders, hosts and logins that you allow here.
    --allow-env, --allow-read and --allow-network can repeat.
    """
    from pactrun.fleet.serving import serve

    serve(Pact().settings, _log, **options)


def _log(text: str) -> None:
    click.echo(f"{datetime.now():%F %T} {printable(text)}")


def submit(source: str | Path, detach: bool, as_json: bool, **options: Any) -> int:
    from pactrun.api.fleet import Fleet

    if "reuse" in options:
        raise UsageError("--from reuses the steps of a local job, so it cannot be used with --fleet.")
    fleet = Fleet()
    if not detach:
        return drive(fleet, as_json, partial(fleet.run, source, **options))
    summary = fleet.submit(source, **options)
    Screen(err=as_json).say(
        f"Job {summary.job} is queued for a worker. ", Span(f"pact watch {summary.job}", "accent")
    )
    if as_json:
        print_json(summary)
    return 0
