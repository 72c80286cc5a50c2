"""How the board's findings and views look in a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pactrun.board import protocol as p
from pactrun.board.context import describe
from pactrun.cli.screen import Screen, Span
from pactrun.core.finding import Finding
from pactrun.core.text import count, one_line, some

if TYPE_CHECKING:
    from pactrun.board.scan import Report

_MOST_ITEMS = 10


def print_report(screen: Screen, report: "Report", *, was_tested: bool) -> None:
    for remark in (*report.remarks, *filter(None, [report.test_trouble])):
        screen.warn([remark])
    if len(report.compared) < 2 and not report.findings:
        screen.say("There is only one line of work here. Add another with: git worktree add PATH")
        return
    _print_findings(screen, report.findings)
    if not was_tested and any(each.kind == "test" for each in report.findings):
        screen.warn(["The test results are from an earlier scan. To run the tests again, add --test."])
    verdict: Span | str = "Nothing to act on."
    if urgent := sum(each.needs_action for each in report.findings):
        verdict = Span(f"{count(urgent, 'finding')} to act on.", "bad")
    elif report.test_trouble:
        verdict = Span("The tests have not judged them.", "bad")
    elif report.remarks or any(each.kind == "inconclusive" for each in report.findings):
        verdict = "Nothing to act on, but some of it could not be checked (see above)."
    screen.say(f"Compared {some(report.compared, 12)}. ", verdict)


def print_view(screen: Screen, view: p.View) -> None:
    if view.notice:
        screen.warn([view.notice])
    if view.offline:
        screen.table({"Open": [one_line(describe(item)) for item in view.actions]})
        return
    if view.me and view.me.state == "left":
        screen.say(f"{view.me.name} has left the board.")
    elif view.item:
        screen.hang([], describe(view.item))
        if isinstance(view.item, p.Evidence):
            screen.hang(["  "], Span(view.item.output, "dim"))
        screen.diff(view.patch or "")
    else:
        _print_news(screen, view)
        screen.say(Span(f"Cursor: {view.cursor}", "dim"))


def _print_findings(screen: Screen, findings: Sequence[Finding]) -> None:
    for finding in findings:
        style = "bad" if finding.needs_action else "warn" if finding.kind == "inconclusive" else "dim"
        pair = Span(one_line(" + ".join(finding.parties)), "accent")
        screen.say(Span(finding.kind.ljust(13), style), pair, "  ", Span(one_line(finding.place), "strong"))
        screen.hang([" " * 13], finding.detail)


def _print_news(screen: Screen, view: p.View) -> None:
    waiting: list[p.Item] = [*view.actions, *view.handoffs]
    rows = {
        "Agents": [_agent(agent) for agent in view.agents],
        "Leases": [f"{each.holder} holds {each.surface} ({each.mode})" for each in view.leases],
        "Open": [one_line(describe(item)) for item in waiting],
        "Noise": [each.removeprefix("file:") for each in view.noise if not view.me],
        "Published": [one_line(describe(item)) for item in view.items[:_MOST_ITEMS]],
    }
    screen.table(rows)
    if advice := [finding for finding in view.findings if not finding.needs_action]:
        screen.say()
        _print_findings(screen, advice)
    if not (advice or any(rows.values())):
        screen.say(f"{view.me.name} is on the board. There is no news." if view.me else "There is no news.")


def _agent(agent: p.Agent) -> str:
    lines = [
        f"{agent.name} ({agent.state}): {one_line(agent.objective, 200)}",
        f"  in {one_line(agent.workspace)}",
    ]
    lines += [f"  changes {some(agent.changes)}"] if agent.changes else []
    lines += [f"  relies on {some(agent.relies)}"] if agent.relies else []
    return "\n".join(lines)
