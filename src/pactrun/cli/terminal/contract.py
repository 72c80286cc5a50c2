"""A contract and its permission table. Every command is shown whole: this is what the person approves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pactrun.cli.screen import Line, Screen, Span
from pactrun.contract.model import Contract, Criterion, Step
from pactrun.core.text import count, one_line
from pactrun.jobs.needs import backend_of, effort_of, model_of
from pactrun.reports.permissions import Permissions

if TYPE_CHECKING:
    from pactrun.contract.roles import Part

_WIDEST = 120
_ROLE_STYLES = {
    "step": "accent",
    "check": "good",
    "criterion": "strong",
    "scope": "warn",
    "context": "dim",
    "done": "dim",
}


def print_contract(screen: Screen, contract: Contract, allowed: Permissions, *, steps: bool = True) -> None:
    rows: dict[str, list[Line]] = {
        "Services": [f"$ {command}" for command in contract.terms.services or ()],
        "Setup": [f"$ {command}" for command in contract.terms.setup or ()],
        "Steps": _steps(contract) if steps else [],
        "Done when": [_criterion(each) for each in contract.criteria],
        "Also reads": [one_line(each.path) for each in contract.siblings],
    }
    screen.table({**rows, **allowed.rows})
    screen.warn(allowed.warnings)


def print_parts(screen: Screen, parts: Sequence["Part"]) -> None:
    """The brief, a block to a line, with each block's role beside it."""
    labels = [part.role if part.step is None else f"{part.role} {part.step}" for part in parts]
    digits, width = len(str(parts[-1].line)), max(map(len, labels))
    room = max(min(screen.width, _WIDEST) - digits - width - 6, 20)
    screen.say()
    for part, label in zip(parts, labels, strict=True):
        style, lead = _ROLE_STYLES[part.role], Span(f"  {part.line:>{digits}}  ", "dim")
        lines = [
            line for line in part.text.split("\n") if line.strip() and not line.startswith(("```", "~~~"))
        ]
        more = f"  +{count(len(lines) - 1, 'line')}" if len(lines) > 1 else ""
        shown = one_line("  " * part.depth + (lines or [part.text])[0].expandtabs(2), room - len(more))
        quiet = "dim" if style == "dim" else ""
        screen.say(lead, Span(label.ljust(width), style), "  ", Span(shown, quiet), Span(more, "dim"))
    screen.say()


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
    effort = effort_of(contract, step)
    chosen = (
        "agent" if backend == "builtin" else backend,
        model_of(contract, step),
        effort and f"{effort} effort",
    )
    return f"  {', '.join(filter(None, chosen))}"


def _criterion(criterion: Criterion) -> list[str | Span]:
    if criterion.command is None:
        return [one_line(criterion.text), Span("  verifier", "dim")]
    return [f"$ {criterion.command}", Span(f"  {criterion.demand}", "dim")]
