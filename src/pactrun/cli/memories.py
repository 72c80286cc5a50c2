"""`pact memory`."""

import click

from pactrun.agents.memory import Fact, Memory
from pactrun.api import Pact
from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact
from pactrun.models.keys import refuse_keys


@click.group(invoke_without_command=True)
@click.pass_context
def memory(context: click.Context) -> None:
    """Keep facts about this project for the agent."""
    if not context.invoked_subcommand:
        context.invoke(list_facts)


@memory.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--pin", is_flag=True, help="Give it to the agent every time.")
@json_option
def add(text: tuple[str, ...], pin: bool, as_json: bool) -> None:
    """Remember a fact. The agent gets it in steps where it is relevant."""
    pact = open_pact()
    refuse_keys(pact.settings, *text)
    _report("Remembered", _memory(pact).add(" ".join(text), pinned=pin), as_json)


@memory.command("list")
@json_option
def list_facts(as_json: bool) -> None:
    """List the facts, with their numbers."""
    facts, screen = list(_memory(open_pact()).facts().values()), Screen()
    if as_json:
        print_json({"memories": facts})
        return
    for fact in facts:
        screen.hang(
            [Span(f"{fact.id:>3}  ", "accent")], [fact.text, Span("  pinned" if fact.pinned else "", "warn")]
        )
    if not facts:
        screen.say('Nothing is remembered. Add a fact with: pact memory add "TEXT"')


@memory.command()
@click.argument("number")
@json_option
def forget(number: str, as_json: bool) -> None:
    """Stop giving a fact to the agent.

    NUMBER is from pact memory list.
    """
    _report("Forgot", _memory(open_pact()).forget(number), as_json)


@memory.command()
@click.argument("number")
@click.option("--off", is_flag=True, help="Unpin it: use it only when it is relevant.")
@json_option
def pin(number: str, off: bool, as_json: bool) -> None:
    """Give a fact to the agent every time.

    NUMBER is from pact memory list.
    """
    _report("Unpinned" if off else "Pinned", _memory(open_pact()).pin(number, pinned=not off), as_json)


def _memory(pact: Pact) -> Memory:
    return Memory(pact.store.journal, pact.settings.project.identity(create=True))


def _report(verb: str, fact: Fact, as_json: bool) -> None:
    Screen(err=as_json).hang([f"{verb} ", Span(f"{fact.id}  ", "accent")], fact.text)
    if as_json:
        print_json(fact)
