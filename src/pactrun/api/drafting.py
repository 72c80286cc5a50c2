"""Turning a plain instruction into a contract, by a job that can only read."""

import re
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pactrun.api import starting
from pactrun.api.brief import read_brief
from pactrun.api.client import Pact
from pactrun.contract.model import title_of
from pactrun.contract.parser import parse_contract
from pactrun.core.errors import PactError, UsageError
from pactrun.reports.summary import Summary

_TRIES = 2


def draft(pact: Pact, task: str, **terms: Any) -> Summary:
    """A job whose answer, if it ends with one, is the contract."""
    brief = read_brief(
        pact.settings, task, (), (), {**terms, "backend": "builtin", "setup": (), "services": ()}
    )
    request = Path(__file__).with_name("draft.md").read_text("utf-8") + brief.text
    for tries_left in reversed(range(_TRIES)):
        steps = (replace(brief.contract.steps[0], text=request),)
        contract = replace(brief.contract, title=f"Draft: {title_of(task)}", steps=steps)
        job_id = pact.store.new_id()
        created = starting.from_brief(pact.store, pact.settings, job_id, replace(brief, contract=contract))
        planners = {role: model for role, model in created.models.items() if role != "verifier"}
        summary = pact.start(job_id, replace(created, kind="draft", models=planners))
        flaw = flaw_in(contract_in(summary)) if summary.state == "answered" else None
        if not flaw or not tries_left:
            break
        left = max(created.budget - Decimal(summary.cost_usd or 0), Decimal(0))
        brief = replace(
            brief, contract=replace(brief.contract, terms=replace(brief.contract.terms, budget=left))
        )
        request += f"\n\nYour last draft was rejected: {flaw}\nIt was:\n{summary.answer}"
    return summary


def contract_in(summary: Summary) -> str:
    text = (summary.answer or "").strip()
    fenced = re.fullmatch(r"(```+)(?:markdown|md)?\n(.*)\n\1", text, re.DOTALL)
    return (fenced[2] if fenced else text) + "\n"


def flaw_in(text: str) -> str | None:
    try:
        contract = parse_contract(text, "the draft")
    except UsageError as error:
        return str(error)
    has = {
        "Scope": contract.scope.write,
        "Steps": contract.steps,
        "check under Done when": any(criterion.command for criterion in contract.all_criteria),
    }
    missing = [name for name, present in has.items() if not present]
    return f"It has no {' and no '.join(missing)}." if missing else None


def write_draft(root: Path, task: str, text: str, chosen: Path | None) -> Path:
    """Save the draft at `chosen`, or under a free name made from the task. Nothing is overwritten."""
    stem = "-".join(re.findall(r"\w+", task.lower())[:5])[:60] or "contract"
    numbered = (Path(f"{stem}-{n}.md" if n > 1 else f"{stem}.md") for n in count(1))
    for path in [chosen] if chosen else numbered:
        try:
            with (root / path).open("x", encoding="utf-8") as file:
                file.write(text)
            return path
        except FileExistsError:
            continue
    raise PactError(f"{chosen} exists, so the draft was not saved there.")
