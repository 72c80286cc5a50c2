"""A contract and its permission table. Every command is shown whole: this is what the person approves."""

from pactrun.cli.screen import Line, Screen, Span
from pactrun.contract.model import Contract, Criterion, Step
from pactrun.core.text import one_line
from pactrun.jobs.needs import backend_of
from pactrun.reports.permissions import Permissions


def print_contract(screen: Screen, contract: Contract, allowed: Permissions, *, steps: bool = True) -> None:
    rows: dict[str, list[Line]] = {
        "Setup": [f"$ {command}" for command in contract.terms.setup or ()],
        "Steps": _steps(contract) if steps else [],
        "Done when": [_criterion(each) for each in contract.criteria],
    }
    screen.table({**rows, **allowed.rows})
    screen.warn(allowed.warnings)


def _steps(contract: Contract) -> list[Line]:
    lines: list[Line] = []
    for number, step in enumerate(contract.steps, 1):
        heading, *below = _description(step)
        lines.append([f"{number}. ", heading, Span(_aside(contract, step), "dim")])
        lines += [f"   {line}" for line in below]
        lines += [["   ", *_criterion(each)] for each in step.criteria]
    return lines


def _description(step: Step) -> list[str]:
    if step.command is None:
        return [one_line(step.title)]
    title_is_the_command = one_line(step.command).split()[:3] == step.title.split()[:3]
    if title_is_the_command:
        return [f"$ {step.command}"]
    return [one_line(step.title), f"$ {step.command}"]


def _aside(contract: Contract, step: Step) -> str:
    if step.ticked:
        return "  ticked"
    if step.kind != "agent":
        return ""
    backend = backend_of(contract, step)
    return "  agent" if backend == "builtin" else f"  {backend}"


def _criterion(criterion: Criterion) -> list[str | Span]:
    if criterion.command is None:
        return [one_line(criterion.text), Span("  verifier", "dim")]
    return [f"$ {criterion.command}", Span(f"  must exit {criterion.exits}", "dim")]
