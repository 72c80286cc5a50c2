"""`pact memory`."""

import click

from pactrun.api import Pact
from pactrun.backends.memory import Fact, Memory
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
    """Remember a fact."""
    refuse_keys(Pact().settings, *text)
    _report("Remembered", _memory().add(" ".join(text), pinned=pin), as_json)


@memory.command("list")
@json_option
def list_facts(as_json: bool) -> None:
    """List the facts, with their numbers."""
    facts, screen = list(_memory().facts().values()), Screen()
    if as_json:
        return print_json({"memories": facts})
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
    """Stop giving a fact to the agent."""
    _report("Forgot", _memory().forget(number), as_json)


@memory.command()
@click.argument("number")
@click.option("--off", is_flag=True, help="Unpin it: use it only when it bears on the task.")
@json_option
def pin(number: str, off: bool, as_json: bool) -> None:
    """Give a fact to the agent every time."""
    _report("Unpinned" if off else "Pinned", _memory().pin(number, pinned=not off), as_json)


def _memory() -> Memory:
    pact = open_pact()
    return Memory(pact.store.journal, pact.settings.project.identity(create=True))


def _report(verb: str, fact: Fact, as_json: bool) -> None:
    Screen(err=as_json).hang([f"{verb} ", Span(f"{fact.id}  ", "accent")], fact.text)
    if as_json:
        print_json(fact)
