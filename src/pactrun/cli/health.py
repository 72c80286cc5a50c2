"""The commands that say how things stand overall, and shell completion."""

from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from pactrun.api import Pact, PactError
from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact
from pactrun.core.text import count, dollars, one_line
from pactrun.jobs.index import Which

_MARKS = {
    "ok": Span("✓ ", "good"),
    "absent": Span("- ", "dim"),
    "warning": Span("! ", "warn"),
    "failed": Span("✗ ", "bad"),
}
_GRAVE = ("refused", "failed", "high")
_COMPLETED_JOBS = 30


@click.command()
@click.option("--offline", is_flag=True, help="Contact no provider.")
@json_option
def doctor(offline: bool, as_json: bool) -> int:
    """Check that Pact can work here, and say how to mend what cannot."""
    from pactrun.api.reports.doctor import examine

    screen, findings = Screen(err=as_json), []
    # Not `open_pact`, which would stop at a damaged journal before it is examined.
    for finding in examine(Pact(), offline=offline):
        findings.append(finding)
        detail = Span(finding.detail, "dim" if finding.status == "absent" else "")
        screen.hang([_MARKS[finding.status], Span(finding.check.ljust(11), "strong")], detail)
    failed = sum(finding.status == "failed" for finding in findings)
    if as_json:
        print_json({"ok": not failed, "findings": findings})
    else:
        screen.say(Span(f"{count(failed, 'check')} failed.", "bad") if failed else Span("Ready.", "good"))
    return 1 if failed else 0


@click.command()
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, metavar="N", help="How far back. Default: 7."
)
@json_option
def digest(days: int, as_json: bool) -> None:
    """Sum up recent jobs and spend, and list what deserves review."""
    from pactrun.api.reports.digest import digest as digest_of

    found, screen = digest_of(open_pact(), days), Screen()
    if as_json:
        return print_json(found)
    spend, states = found.spend, ", ".join(f"{number} {state}" for state, number in found.jobs.items())
    screen.say(Span("Today" if days == 1 else f"Since {found.since}", "strong"))
    rows = {
        "Jobs": [states or "none"],
        "Landed": [count(found.files_landed, "file")],
        "Spend": [f"{spend} in {count(spend.calls, 'model call')}"],
        "Daily cap": [f"{found.today} of {dollars(found.daily_cap_usd)}, in all projects"],
    }
    screen.table(rows)
    screen.say()
    screen.say(Span("To review", "strong") if found.review else "Nothing needs review.")
    last = None
    for item in found.review:
        if item.job != last:
            screen.say(
                "  ", Span(f"{item.job}  ", "accent"), one_line(item.title, max(screen.width - 14, 20))
            )
        label = "HIGH" if item.concern == "high" else item.concern
        style = "bad" if item.concern in _GRAVE else "warn"
        screen.hang(["    ", Span(label.ljust(14), style)], one_line(item.detail, 300))
        last = item.job
    return None


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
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


class JobId(click.types.StringParamType):
    """Completes to this project's latest jobs."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        with suppress(PactError, OSError), Pact() as pact:
            listings = pact.store.listings(
                Which(project=pact.project_id, id_starts=incomplete), _COMPLETED_JOBS
            )
            return [CompletionItem(each.job, help=f"{each.state}: {each.title[:60]}") for each in listings]
        return []


def complete_job_ids(command: click.Command) -> None:
    for parameter in command.params:
        if parameter.name in ("job", "reuse"):
            parameter.type = JobId()
