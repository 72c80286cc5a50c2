"""`pact board`: a command for each operation of the board."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from pactrun.cli.screen import Screen, Span, json_option, print_json

if TYPE_CHECKING:
    from pactrun.board.driver import Driver, View

Operation = Callable[..., "View"]

_test_option = click.option(
    "--test", metavar="COMMAND", help="Also run these tests on the merges, in the sandbox."
)
_changes_option = click.option(
    "--changes", metavar="SURFACE", multiple=True, help="What the agent will change. Can repeat."
)
_relies_option = click.option(
    "--relies", metavar="SURFACE", multiple=True, help="What the agent relies on. Can repeat."
)


@click.group()
def board() -> None:
    """See other agents' work before it collides with yours.

    A SURFACE is src/app.py, src/ (a folder), src/app.py::Cart.total, interface:NAME or service:NAME.
    """


def _needs_action(view: "View") -> bool:
    return any(view.me is None or view.me.name in each.to for each in view.actions)


def _test_failed(view: "View") -> bool:
    from pactrun.board.protocol import Evidence

    return isinstance(view.item, Evidence) and not view.item.passed


def _print_applied(screen: Screen, view: "View") -> None:
    from pactrun.board.context import describe

    assert view.item
    if view.notice:
        screen.warn([view.notice])
    screen.hang([], f"Applied to this worktree: {describe(view.item)}")


def _operation(
    *,
    anonymous: bool = False,
    fails: Callable[["View"], bool] | None = None,
    prints: Callable[[Screen, "View"], None] | None = None,
) -> Callable[[Operation], click.Command]:
    """A command from a call of the driver. It exits 1 if the reply `fails`."""

    def command(operation: Operation) -> click.Command:
        @board.command()
        @click.option(
            "--as",
            "name",
            envvar="PACT_AGENT",
            metavar="NAME",
            required=not anonymous,
            help="The agent's name on the board. Default: $PACT_AGENT.",
        )
        @click.option(
            "--cursor", metavar="CURSOR", help="Show only what is new since the reply that gave this cursor."
        )
        @click.option(
            "--tokens",
            type=click.IntRange(100, 100_000),
            default=2000,
            metavar="N",
            help="With --json: the most tokens of context. Default: 2000.",
        )
        @click.option(
            "--id",
            "request_id",
            metavar="ID",
            help="An idempotency key: a repeated call with this id takes effect once.",
        )
        @json_option
        @wraps(operation)
        def run(
            name: str | None,
            cursor: str | None,
            tokens: int,
            request_id: str | None,
            as_json: bool,
            **given: Any,
        ) -> int:
            from pactrun.board.driver import BoardError, Driver
            from pactrun.board.protocol import Failure
            from pactrun.cli.board_screen import print_view

            try:
                with Driver(name, cursor=cursor, tokens=tokens) as driver:
                    driver.request_id = request_id
                    view = operation(driver, **given)
            except BoardError as error:
                if as_json:
                    print_json(Failure(1, error.code, str(error)))
                raise
            if as_json:
                print_json(view)
            else:
                (prints or print_view)(Screen(), view)
            return int(fails is not None and fails(view))

        return run

    return command


@board.command()
@click.argument("branches", nargs=-1, metavar="[BRANCH]...")
@_test_option
@click.option("--no-compile", is_flag=True, help="Run no compiler or type checker.")
@click.option("--again", is_flag=True, help="Ignore cached results, and run everything again.")
@json_option
def scan(branches: tuple[str, ...], test: str | None, no_compile: bool, again: bool, as_json: bool) -> int:
    """Compare all unmerged work: worktrees, jobs, and any BRANCH.

    Nobody has to join first. Exits 1 for a conflict, a break, or tests that fail only on a merge, and 3 if
    the tests could not judge.
    """
    from pactrun.board import scan as scanning
    from pactrun.board.driver import Driver
    from pactrun.cli.board_screen import print_report

    with Driver() as driver:
        report = scanning.scan(driver.detector, test, branches, may_compile=not no_compile, again=again)
    if as_json:
        remarks = [*report.remarks, *filter(None, [report.test_trouble])]
        print_json(
            {
                "findings": report.findings,
                "compared": report.compared,
                "remarks": remarks,
                "runs": report.runs,
            }
        )
    else:
        print_report(Screen(), report, was_tested=bool(test))
    return 1 if any(each.needs_action for each in report.findings) else 3 if report.test_trouble else 0


@_operation(anonymous=True, fails=_needs_action)
def status(driver: "Driver") -> "View":
    """Show who is active, and what is open.

    Without a name it looks at all the work again, and shows the whole board. Exits 1 while a required action
    is open.
    """
    if not driver.name:
        from pactrun.board.scan import scan

        scan(driver.detector, may_compile=False)
    return driver.status()


@_operation()
@click.argument("objective")
@_changes_option
@_relies_option
@click.option("--ttl", default="15m", metavar="DURATION", help="Expire when idle this long. Default: 15m.")
def join(driver: "Driver", objective: str, ttl: str, **surfaces: tuple[str, ...]) -> "View":
    """Join the board from this worktree.

    OBJECTIVE tells peers, in a sentence, what the agent is doing.
    """
    from pactrun.settings.terms import parse_duration

    return driver.join(objective, ttl=round(parse_duration("--ttl", ttl)), **surfaces)


@_operation()
@click.argument("objective", required=False)
@_changes_option
@_relies_option
def refine(driver: "Driver", objective: str | None, **surfaces: tuple[str, ...]) -> "View":
    """Replace the objective, or the declared surfaces."""
    return driver.refine(objective, **{name: given or None for name, given in surfaces.items()})


@_operation(fails=_needs_action)
@_test_option
def sync(driver: "Driver", test: str | None) -> "View":
    """Publish this worktree's diff, renew leases, and show what is new.

    Exits 1 while a required action is open for this agent.
    """
    return driver.sync(test)


@_operation()
def leave(driver: "Driver") -> "View":
    """Leave the board, and give up all leases."""
    return driver.leave()


@_operation()
@click.argument("surfaces", nargs=-1, required=True)
@click.option("--shared", is_flag=True, help="Others may hold it too, but not exclusively.")
def lease(driver: "Driver", surfaces: tuple[str, ...], shared: bool) -> "View":
    """Reserve files or symbols until this agent releases them, leaves or expires.

    Each is src/app.py, src/ (a folder), src/app.py::Cart.total, interface:NAME or service:NAME.
    """
    return driver.lease(*surfaces, shared=shared)


@_operation()
@click.argument("surfaces", nargs=-1)
def release(driver: "Driver", surfaces: tuple[str, ...]) -> "View":
    """Give up these leases, or all."""
    return driver.release(*surfaces)


@_operation()
@click.argument("summary")
def overlay(driver: "Driver", summary: str) -> "View":
    """Publish this worktree's change for peers to view and apply."""
    return driver.overlay(summary)


@_operation()
@click.argument("summary")
def checkpoint(driver: "Driver", summary: str) -> "View":
    """Publish a fixed snapshot of the work as it is now."""
    return driver.checkpoint(summary)


@_operation(fails=_test_failed)
@click.argument("command")
def evidence(driver: "Driver", command: str) -> "View":
    """Run a test command in the sandbox, and publish the result.

    Exits 1 if COMMAND fails.
    """
    return driver.evidence(command)


@_operation(anonymous=True)
@click.argument("item", metavar="ID")
def show(driver: "Driver", item: str) -> "View":
    """Show an overlay with its patch, or any other item."""
    return driver.show(item)


@_operation(anonymous=True, prints=_print_applied)
@click.argument("overlay", metavar="ID")
def apply(driver: "Driver", overlay: str) -> "View":
    """Bring a peer's overlay into this worktree."""
    return driver.apply(overlay)


@_operation()
@click.argument("peer")
@click.argument("text")
def require(driver: "Driver", peer: str, text: str) -> "View":
    """Give another agent a task that it must resolve: a required action."""
    return driver.require(peer, text)


@_operation()
@click.argument("action", metavar="ID")
@click.argument("reason", required=False)
@click.option("--evidence", metavar="ID", help="Evidence that passed, in place of a REASON.")
def resolve(driver: "Driver", action: str, reason: str | None, evidence: str | None) -> "View":
    """Close a required action, with a reason or evidence.

    If it is about a finding, it stays open for the other agents involved.
    """
    return driver.resolve(action, reason, evidence=evidence)


@_operation()
@click.argument("summary")
@click.option(
    "--kind",
    type=click.Choice(["continue", "integrate", "review"]),
    default="continue",
    help="What the next agent should do. Default: continue.",
)
@click.option("--to", metavar="NAME", help="Who may take it. Default: anyone.")
@click.option(
    "--surface", "surfaces", metavar="SURFACE", multiple=True, help="A lease to pass on. Can repeat."
)
@click.option("--remaining", metavar="TEXT", multiple=True, help="What is left to do. Can repeat.")
@click.option("--check", metavar="COMMAND", help="What the next agent runs to verify it.")
def handoff(driver: "Driver", summary: str, **terms: Any) -> "View":
    """Hand a snapshot of the work over to another agent."""
    return driver.handoff(summary, **terms)


@_operation()
@click.argument("handoff", metavar="ID")
def accept(driver: "Driver", handoff: str) -> "View":
    """Verify a handoff, take it, and merge its work into this worktree.

    A handoff for review is not merged. Accepting your own handoff withdraws it.
    """
    return driver.accept(handoff)


def _lead_does(act: Callable[["Driver"], "View"], said: Callable[["View"], str], as_json: bool) -> None:
    from pactrun.board.driver import Driver

    with Driver() as driver:
        view = act(driver)
    if as_json:
        print_json(view)
    else:
        Screen().hang([], said(view))


@board.command()
@click.argument("agent")
@click.option("--discard", is_flag=True, help="Also close its findings, because its work will be discarded.")
@json_option
def evict(agent: str, discard: bool, as_json: bool) -> None:
    """Take an agent off the board, and end its leases."""
    _lead_does(
        lambda driver: driver.evict(agent, discard=discard),
        lambda _: f"{agent} is off the board, and holds no lease.",
        as_json,
    )


@board.command()
@click.argument("action", metavar="ID")
@click.argument("reason")
@json_option
def dismiss(action: str, reason: str, as_json: bool) -> None:
    """Close a required action for every agent involved."""
    _lead_does(lambda driver: driver.dismiss(action, reason), lambda _: f"{action} is closed.", as_json)


@board.command("break-lease")
@click.argument("surfaces", nargs=-1, required=True)
@json_option
def break_lease(surfaces: tuple[str, ...], as_json: bool) -> None:
    """End every lease on these surfaces, and tell its holder."""
    _lead_does(
        lambda driver: driver.break_lease(*surfaces),
        lambda _: "The lease has ended, and its holder is told.",
        as_json,
    )


@board.command()
@click.argument("paths", nargs=-1)
@click.option("--undo", is_flag=True, help="Report findings in them again.")
@json_option
def noise(paths: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Report no findings in these files or folders. Without PATHS, list the ignored ones."""
    _lead_does(
        lambda driver: driver.noise(*paths, undo=undo) if paths else driver.look(),
        lambda view: f"Noise: {', '.join(each.removeprefix('file:') for each in view.noise) or 'none'}.",
        as_json,
    )


@board.command()
def call() -> None:
    """Answer protocol requests on standard input, one JSON object a line."""
    from pactrun.board.driver import Driver

    with Driver() as driver:
        for line in filter(bytes.strip, sys.stdin.buffer):
            sys.stdout.buffer.write(driver.board.exchange(line) + b"\n")
            sys.stdout.buffer.flush()


@board.command()
def demo() -> None:
    """Watch two scripted agents find and fix a breaking change. Needs no key."""
    from pactrun.board.demo import play

    screen = Screen()
    for who, what in play(os.environ):
        screen.hang([Span(who.ljust(7), "warn" if who == "board" else "accent")], what)
