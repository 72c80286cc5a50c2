"""Comparing all the unmerged work in a repository, for a person."""

from collections.abc import Sequence
from typing import NamedTuple

from pactrun.board.detector import Detector
from pactrun.board.findings import RANK, grouped
from pactrun.core.finding import Finding

_ONE_CLONE = "A scan sees only this clone. For the team's other clones, use: pact board sync"


class Report(NamedTuple):
    compared: list[str]
    findings: list[Finding]
    remarks: list[str]
    """What was not checked, and why."""
    test_trouble: str | None
    runs: int
    """How many commands were run."""


def scan(
    detector: Detector,
    test: str | None = None,
    branches: Sequence[str] = (),
    *,
    may_compile: bool = True,
    again: bool = False,
) -> Report:
    """Compare every pair among the lines of work and the default branch, and tell the board."""
    with detector.look(named=branches, again=again) as look:
        comparison = look.comparison
        merged = comparison.merged(comparison.pairs)
        look.report({"merge": merged}, of_agents=True)
        checked = look.checked(test, may_compile=may_compile)
        look.report(checked)
    lines = [*filter(None, [comparison.default]), *(each.line for each in comparison.positions.values())]
    shown = {line.name: line.label for line in lines}
    found = look.findings({"merge": merged, **checked}, shown)
    findings = sorted(grouped(found), key=lambda each: (RANK[each.kind], each.between, each.place))
    remarks = [*comparison.remarks, *[_ONE_CLONE] * detector.in_team]
    trouble = comparison.test_trouble if test else None
    return Report(list(dict.fromkeys(shown.values())), findings, remarks, trouble, look.results.runs)
