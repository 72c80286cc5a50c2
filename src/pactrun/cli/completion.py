"""Shell completion."""

from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from pactrun.api import Pact, PactError
from pactrun.jobs.index import Which

_COMPLETED_JOBS = 30


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and job ids in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(pact completion bash)"
    zsh, after compinit:  eval "$(pact completion zsh)"
    fish:                 pact completion fish > ~/.config/fish/completions/pact.fish
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "pact", "_PACT_COMPLETE").source())


def complete_job_ids(command: click.Command) -> None:
    """Set here, and not where each is declared, so that only a shell that asks pays for the imports."""
    for parameter in command.params:
        if parameter.name in ("job", "reuse"):
            parameter.type = _JobId()


class _JobId(click.types.StringParamType):
    """Completes to this project's latest jobs."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        with suppress(PactError, OSError), Pact() as pact:
            which = Which(project=pact.project_id, id_starts=incomplete)
            listings = pact.store.listings(which, _COMPLETED_JOBS)
            return [CompletionItem(each.job, help=f"{each.state}: {each.title[:60]}") for each in listings]
        return []
