"""`pact draft`."""

from functools import partial
from pathlib import Path

import click

from pactrun.api import UsageError
from pactrun.cli.options import given
from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact, report, see_through
from pactrun.core.text import dollars


@click.command()
@click.argument("task")
@click.option(
    "--out",
    "-o",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The new file to write. Default: one named after the task.",
)
@click.option("--budget", metavar="USD", help="The most that drafting may spend.")
@json_option
def draft(task: str, out: Path | None, budget: str | None, as_json: bool) -> int:
    """Turn a plain instruction into a contract, for you to edit and run."""
    import shlex
    from decimal import Decimal

    from pactrun.api import drafting
    from pactrun.cli.terminal.progress import Progress

    pact, screen = open_pact(), Screen(err=True, dispensable=True)
    if out and out.exists():
        raise UsageError(f"{out} already exists. Give --out the name of a new file.")
    if out and not out.parent.is_dir():
        raise UsageError(f"There is no folder {out.parent} to write the draft in. Make it, or change --out.")
    start = partial(drafting.draft, pact, task, **given({"budget": budget}))
    summary = see_through(pact, Progress(pact, as_json, screen), start)
    if summary.state != "answered":
        return report(pact, summary, as_json)
    text = drafting.contract_in(summary)
    if not as_json:
        Screen().say(text.removesuffix("\n"))
    path = drafting.write_draft(pact.settings.project.root, task, text, out)
    if flaw := drafting.flaw_in(text):
        screen.warn([f"Edit the draft before you run it. {flaw}"])
    cost = dollars(None if summary.cost_usd is None else Decimal(summary.cost_usd))
    screen.say(
        f"Wrote {path} (cost {cost}). Read it, then: ", Span(f"pact run {shlex.quote(str(path))}", "accent")
    )
    if as_json:
        print_json({**summary.to_json(), "path": str(path), "contract": text})
    return 0
