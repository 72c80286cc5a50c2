"""The commands that try a job's result, and give its agent feedback."""

from functools import partial

import click

from pactrun.api import Observer
from pactrun.cli.running import YES_HELP
from pactrun.cli.screen import Screen, json_option, print_json
from pactrun.cli.session import drive, open_holder
from pactrun.core.record import Record
from pactrun.jobs.job import Job
from pactrun.journal import Event


@click.command()
@click.argument("job")
@click.argument("text", nargs=-1, required=True)
@json_option
def tell(job: str, text: tuple[str, ...], as_json: bool) -> None:
    """Give a job's agent a note while it works.

    The agent gets TEXT at its next turn, and in every later step. Fails if the job has no agent work left.
    """
    summary = open_holder(job).tell(job, " ".join(text))
    when = "at its next turn" if summary.state == "running" else "when the job goes on"
    Screen(err=as_json).say(f"The agent of job {summary.job} will hear that {when}.")
    if as_json:
        print_json(summary)


@click.command()
@click.argument("job")
@click.argument("text", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help=YES_HELP)
@click.option("--review", is_flag=True, help="Wait for you before landing, even with --yes.")
@json_option
def revise(job: str, text: tuple[str, ...], yes: bool, review: bool, as_json: bool) -> int:
    """Continue from a job's result, with feedback for the agent.

    JOB must have ended or be waiting to land. A new job takes over its contract, flags, destination and
    finished steps. Without TEXT, it retries the step that stopped.
    """
    pact = open_holder(job)
    feedback = " ".join(text) if text else None
    return drive(pact, as_json, partial(pact.revise, job, feedback, yes=yes, review=review))


@click.command()
@click.argument("job")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--keep", is_flag=True, help="Keep your edits as part of the result, and check it again.")
def shell(job: str, command: tuple[str, ...], keep: bool) -> int:
    """Open a shell on a job's result in the sandbox, or run one command.

    A server that you start there can be opened from this machine. Exits with the command's code.
    """
    from pactrun.cli.terminal.result import print_result

    pact, screen = open_holder(job), Screen(err=True, dispensable=True)
    pact.observer = notices = _Notices(screen)
    code = pact.shell(job, command, keep=keep)
    if notices.job:
        print_result(screen, pact, notices.job)
    return code


class _Notices(Observer):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.job: str | None = None
        """The one that took what was kept."""

    def notice(self, text: str) -> None:
        self._screen.warn([text])

    def event(self, job: Job, event: Event, record: Record) -> None:
        self.job = job.created.parent or job.id
