"""`pact team`: the service and its tokens for an admin, and the login for a member."""

import os
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pactrun.cli.screen import Screen, Span, json_option, print_json
from pactrun.core.text import count

if TYPE_CHECKING:
    from pactrun.board.team_clone import Clone
    from pactrun.team.roster import Roster

_database_option = click.option(
    "--database",
    envvar="PACT_TEAM_DATABASE",
    metavar="URL",
    required=True,
    help="The service's PostgreSQL database. Default: $PACT_TEAM_DATABASE.",
)


@click.group()
def team() -> None:
    """Share one board between people in separate clones."""


@team.command()
@_database_option
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Default: loopback.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8750,
    metavar="N",
    help="The port; 0 picks a free one. Default: 8750.",
)
@click.option(
    "--rate",
    type=click.IntRange(1),
    default=100,
    metavar="N",
    help="The most requests a second from one member. Default: 100.",
)
def serve(database: str, host: str, port: int, rate: int) -> None:
    """Run the service, and print its address.

    It speaks plain HTTP. For members on other machines, put TLS in front of it.
    """
    with _open_roster(database) as roster, suppress(KeyboardInterrupt):
        from pactrun.pages.serving import Listener
        from pactrun.team.boards import Boards
        from pactrun.team.service import Service

        listener = Listener(port, host)
        server = Service(roster, Boards(roster.journal), rate).server(listener)
        Screen().say(listener.url)
        server.serve_forever()


@team.group()
def project() -> None:
    """Create and list projects. Each has one board."""


@project.command()
@click.argument("name")
@_database_option
def create(name: str, database: str) -> None:
    """Create a project."""
    with _open_roster(database) as roster:
        roster.create(name)
    Screen().say(f"Created {name}. Add a member with: pact team token issue {name} MEMBER")


@project.command("list")
@_database_option
@json_option
def projects(database: str, as_json: bool) -> None:
    """List the projects."""
    with _open_roster(database) as roster:
        names = roster.projects
    if as_json:
        print_json({"projects": names})
    else:
        Screen().say("\n".join(names) or "There is no project yet. Run: pact team project create NAME")


@team.group()
def token() -> None:
    """Issue, list and revoke members' tokens."""


@token.command()
@click.argument("project")
@click.argument("member")
@click.option("--lead", is_flag=True, help="It may also evict agents, break leases and mark noise.")
@_database_option
@json_option
def issue(project: str, member: str, lead: bool, database: str, as_json: bool) -> None:
    """Print a new token for MEMBER in PROJECT. It cannot be shown again."""
    with _open_roster(database) as roster:
        issued, secret = roster.issue(project, member, lead=lead)
    Screen(err=True).say(f"Token {issued.id} is for {member} in {project}. It is shown only this once.")
    if as_json:
        print_json({"id": issued.id, "token": secret})
    else:
        Screen().say(secret)


@token.command("list")
@_database_option
@json_option
def tokens(database: str, as_json: bool) -> None:
    """List the tokens, by id."""
    with _open_roster(database) as roster:
        issued = list(roster.tokens.values())
    if as_json:
        print_json({"tokens": issued})
        return
    screen = Screen()
    if not issued:
        screen.say("There is no token yet. Run: pact team token issue PROJECT MEMBER")
    for each in issued:
        state = Span(f"revoked {each.revoked[:10]}", "dim") if each.revoked else f"issued {each.issued[:10]}"
        screen.say(
            Span(each.id.ljust(6), "accent"),
            f"{each.member}{' (lead)' * each.lead} in {each.project}, ",
            state,
        )


@token.command()
@click.argument("token_id", metavar="ID")
@_database_option
def revoke(token_id: str, database: str) -> None:
    """Revoke a token, and close its connections.

    Revoking a member's last token also evicts their agents.
    """
    with _open_roster(database) as roster:
        revoked = roster.revoke(token_id)
    Screen().say(f"Revoked {revoked.id}, of {revoked.member} in {revoked.project}.")


@team.command()
@click.argument("url")
@click.option("--git-remote", metavar="NAME", help="Exchange overlays and handoffs through this git remote.")
@click.option("--ca", type=Path, metavar="FILE", help="Trust this certificate, instead of the system's.")
def login(url: str, git_remote: str | None, ca: Path | None) -> None:
    """Use the board of the team service at URL, in this clone.

    The token is asked for, or read from standard input.
    """
    from pactrun.board.remote.login import service_address

    clone, url = _clone(), service_address(url)
    if sys.stdin.isatty():
        secret = click.prompt("Token", hide_input=True, err=True)
    else:
        secret = sys.stdin.buffer.readline(1000).decode(errors="replace")
    made = clone.log_in(url, secret.strip(), ca, git_remote)
    code = f"Overlays and handoffs are pushed to {git_remote}." if git_remote else "No code leaves it."
    Screen().say(f"This clone now uses the board of {made.project}, as {made.member}. {code}")


@team.command()
def logout() -> None:
    """Forget the token, and use the local board again."""
    clone, screen = _clone(), Screen()
    queued = clone.queued()
    screen.say("This clone uses its local board again." if clone.log_out() else "It was not logged in.")
    if queued:
        screen.say(f"Not delivered: {count(queued, 'call')}. The queue is sent after your next login.")


@team.command()
@json_option
def status(as_json: bool) -> int:
    """Show this clone's login, and deliver what is queued."""
    standing = _clone().standing()
    if as_json:
        print_json(standing)
    else:
        rows = {
            "Service": [standing.url, standing.notice or "It answers."],
            "Member": [f"{standing.member} in {standing.project}"],
            "Code": ["goes through git, when published" if standing.shares_code else "stays in this clone"],
            "Queued": [count(standing.queued, "call")],
            "Refused": standing.refused[-10:],
        }
        Screen().table(rows)
    return 0 if standing.online else 3


@team.command()
@json_option
def watch(as_json: bool) -> None:
    """Print the board's events as they happen."""
    with suppress(KeyboardInterrupt):
        for view in _clone().news():
            if as_json:
                print_json(view)
            else:
                Screen().say(view.context or "Nobody is on the board.")


def _open_roster(database: str) -> AbstractContextManager["Roster"]:
    from pactrun.team.roster import open_roster

    return open_roster(database)


def _clone() -> "Clone":
    from pactrun.board.team_clone import Clone

    return Clone(Path(), os.environ)
