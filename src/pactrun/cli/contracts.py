"""`pact explain`."""

from pathlib import Path
from typing import Any

import click

from pactrun.cli.options import contract_options, given
from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact
from pactrun.core.text import one_line


@click.command()
@click.argument("contract", type=click.Path(path_type=Path))
@contract_options
@json_option
def explain(
    contract: Path, check: tuple[str, ...], scope: tuple[str, ...], as_json: bool, **terms: Any
) -> None:
    """Show how Pact reads a contract and what it may do. Nothing runs.

    CONTRACT is a Markdown file. The flags change it as they would for pact run.
    """
    from pactrun.api.explanation import explanation_of
    from pactrun.cli.terminal.contract import print_contract, print_parts

    found = explanation_of(open_pact(), contract, check, scope, given(terms))
    if as_json:
        print_json(found.to_json())
        return
    screen = Screen()
    screen.say(Span(one_line(found.contract.title), "strong"), Span(f"  read as {found.dialect}", "dim"))
    print_parts(screen, found.parts)
    print_contract(screen, found.contract, found.allowed)
    if found.contract.doubts:
        screen.warn(["The work can be read in two ways, so --yes will stop and ask. See the lines above."])
    screen.warn(found.obstacles)
