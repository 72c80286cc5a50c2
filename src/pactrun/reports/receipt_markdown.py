"""A job's receipt as the body of a pull request.

All that is not Pact's own wording goes in a code span or a fence. Escaping would stop markup, but
not a forge's own readings of text: @mentions, bare links and "Fixes #1".
"""

import re

from pactrun.core.text import clip, dollars, one_line, printable, some
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import CriterionAccount, Receipt, StepAccount, receipt_of
from pactrun.jobs.store import Store
from pactrun.journal import Blobs
from pactrun.reports import wording
from pactrun.settings.sources import Settings

FOOTER = "This text is not signed. `pact audit receipt.json --key public.pem` checks the form that is."

# Together these keep a body under GitHub's limit of 65,536 characters.
_LONGEST_SECTION = 8_000
_LONGEST_SPAN = 400
_LONGEST_FENCE = 1_500
# GitHub reads no code span that opens with over 80 backticks, and lets 255 close any fence.
_TOO_MANY_TICKS = re.compile("`{40,}")
_MARKS = {True: "✅", False: "❌", None: "❔"}


def receipt_markdown(store: Store, job: Job, settings: Settings) -> str:
    receipt = receipt_of(store, job, settings)
    blobs = store.journal.blobs
    failure = wording.failed_command_output(job, blobs)
    cautions = list(receipt.cautions)
    if receipt.override:
        cautions.append(f"Landed by an override: {receipt.override}")
    changes = (
        _section(
            "Changes" if landed else "Changes, not landed", [f"- {c.kind} {_code(c.path)}" for c in part]
        )
        for landed, part in receipt.changes_by_outcome.items()
    )
    sections = [
        f"## {receipt.shown_state.title()}: {_code(receipt.title)}",
        _code(receipt.reason) if receipt.reason else "",
        _tests(receipt),
        _fence(failure) if failure else "",
        _section("Take care", [f"- ⚠️ {_code(caution)}" for caution in cautions]),
        _section("Criteria", [_criterion(each, blobs) for each in wording.unmet_first(receipt.criteria)]),
        _verdict(receipt),
        _section("Steps", [_step(number, step) for number, step in enumerate(receipt.steps, 1)]),
        *changes,
        _section("Notes to the agent", [f"- {_code(note)}" for note in receipt.notes]),
        _section("Record", _record(receipt)),
        FOOTER,
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _tests(receipt: Receipt) -> str:
    if not receipt.tests:
        return ""
    lists = (f"- {what.capitalize()}: {_code(some(names, 5))}" for what, names in receipt.tests.named.items())
    return "\n".join([f"**Tests:** {receipt.tests}\n", *lists]).rstrip()


def _criterion(criterion: CriterionAccount, blobs: Blobs) -> str:
    step = f"step {criterion.step}: " if criterion.step else ""
    what = _code(criterion.command or criterion.text)
    line = f"- {_MARKS[criterion.met]} {step}{what} — {_code(criterion.evidence)}"
    output = wording.failed_check_output(criterion, blobs)
    return f"{line}\n\n{_fence(output)}\n" if output else line


def _verdict(receipt: Receipt) -> str:
    judged = receipt.verdict
    if judged is None:
        return ""
    by = _code(judged.verifier) if judged.verifier else "rule"
    confidence = "" if judged.confidence is None else f", confidence {judged.confidence}"
    return f"### Verdict\n\n**{judged.verdict}** by {by}{confidence}\n\n{_fence(judged.evidence)}"


def _step(number: int, step: StepAccount) -> str:
    commit = f", {step.commit}" if step.commit else ""
    return f"{number}. {_code(step.title)} — {wording.step_outcome(step)}{commit}"


def _record(receipt: Receipt) -> list[str]:
    approvals = "; ".join(map(str, receipt.approvals))
    return [
        f"- Job: `{receipt.job}`",
        f"- Plan: `{receipt.plan_hash}`",
        f"- Contract: `{receipt.contract_hash}`",
        f"- Cost: {_code(dollars(receipt.cost_usd))} ({receipt.model_calls})",
        f"- Approved: {_code(approvals) if approvals else 'nothing'}",
        f"- Network: {_code(', '.join(receipt.connections)) if receipt.connections else 'no connections'}",
        *(f"- Sandbox: {wording.sandbox(each)}" for each in receipt.sandbox),
        *(f"- Not guaranteed: {_code(gap)}" for each in receipt.sandbox for gap in each.gaps),
    ]


def _section(title: str, items: list[str]) -> str:
    if not items:
        return ""
    lines, room = [f"### {title}\n"], _LONGEST_SECTION
    for at, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            lines.append(f"\n… and {len(items) - at:,} more")
            break
        lines.append(item)
    return "\n".join(lines)


def _code(text: str) -> str:
    line = one_line(_quotable(text), _LONGEST_SPAN).strip() or "…"
    ticks = _longer_run(line, 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def _fence(text: str) -> str:
    body = clip(printable(_quotable(text)), _LONGEST_FENCE)
    ticks = _longer_run(body, 3)
    return f"{ticks}text\n{body}\n{ticks}"


def _quotable(text: str) -> str:
    return _TOO_MANY_TICKS.sub(lambda run: f"[{len(run[0])} backticks]", text)


def _longer_run(text: str, least: int) -> str:
    """Backticks that nothing in `text` can close."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
