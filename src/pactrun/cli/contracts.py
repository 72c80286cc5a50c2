"""`pact explain`, and the permission table."""

from pathlib import Path
from typing import Any

import click

from pactrun.api import UsageError
from pactrun.api.brief import read_brief
from pactrun.api.permissions import Permissions, models_for, permissions, probe_sandbox, require_ready
from pactrun.cli.options import contract_options, given
from pactrun.cli.screen import Line, Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact
from pactrun.contract.model import Contract, Criterion
from pactrun.core.text import one_line
from pactrun.jobs.needs import backend_of


@click.command()
@click.argument("contract", type=click.Path(path_type=Path))
@contract_options
@json_option
def explain(
    contract: Path, check: tuple[str, ...], scope: tuple[str, ...], as_json: bool, **terms: Any
) -> None:
    """Show how a contract is read and what it may do, running nothing."""
    pact = open_pact()
    settings = pact.settings
    settings.project.require_stageable(settings.home)
    read = read_brief(settings, contract, check, scope, given(terms)).contract
    models, obstacles, confined = models_for(settings, read), [], None
    try:
        confined = probe_sandbox(pact.store, settings, read)
        require_ready(settings, read, models)
    except UsageError as error:
        obstacles.append(f"It cannot run yet. {error}")
    allowed = permissions(pact.store, settings, read, models, confined)
    if not as_json:
        Screen().say(Span(one_line(read.title), "strong"))
        print_contract(Screen(), read, allowed)
        return Screen().warn(obstacles)
    return print_json(
        {
            "title": read.title,
            "scope": read.scope,
            "steps": [
                {"title": s.title, "kind": s.kind, "ticked": s.ticked, "command": s.command}
                for s in read.steps
            ],
            "criteria": [{"text": each.text, "command": each.command} for each in read.all_criteria],
            "warnings": read.warnings,
            "permissions": allowed.rows,
            "cautions": [*allowed.warnings[len(set(read.warnings)) :], *obstacles],
        }
    )


def print_contract(screen: Screen, contract: Contract, allowed: Permissions, *, steps: bool = True) -> None:
    """Every command is shown whole: this is what the person approves."""
    listed: list[Line] = []
    for number, step in enumerate(contract.steps if steps else (), 1):
        doer = (
            "ticked"
            if step.ticked
            else backend_of(contract, step).replace("builtin", "agent")
            if step.kind == "agent"
            else ""
        )
        titled = step.command is None or one_line(step.command).split()[:3] != step.title.split()[:3]
        listed.append(
            [
                f"{number}. ",
                one_line(step.title) if titled else f"$ {step.command}",
                Span(f"  {doer}" if doer else "", "dim"),
            ]
        )
        listed += [f"   $ {step.command}"] if titled and step.command else []
        listed += [["   ", *_criterion(each)] for each in step.criteria]
    rows: dict[str, list[Line]] = {
        "Setup": [f"$ {command}" for command in contract.terms.setup or ()],
        "Steps": listed,
        "Done when": [_criterion(each) for each in contract.criteria],
    }
    screen.table({**rows, **allowed.rows})
    screen.warn(allowed.warnings)


def _criterion(criterion: Criterion) -> list[str | Span]:
    if criterion.command is None:
        return [one_line(criterion.text), Span("  verifier", "dim")]
    return [f"$ {criterion.command}", Span(f"  must exit {criterion.exits}", "dim")]
