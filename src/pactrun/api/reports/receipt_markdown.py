"""A job's receipt as the body of a pull request.

All that is not Pact's own wording goes in a code span or a fence. Escaping would stop markup, but
not a forge's own readings of text: @mentions, bare links and "Fixes #1".
"""

import re

from pactrun.api.client import Pact
from pactrun.core.text import clip, count, dollars, one_line, printable
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import CriterionAccount, Receipt, StepAccount, receipt_of
from pactrun.journal import Blobs

# Together these keep a body under GitHub's limit of 65,536 characters.
_LONGEST_SECTION = 8_000
_LONGEST_SPAN = 400
_LONGEST_FENCE = 1_500
_LONGEST_FAILURE = 1_400
# GitHub reads no code span that opens with over 80 backticks, and lets 255 close any fence.
_TOO_MANY_TICKS = re.compile("`{40,}")
_MARKS = {True: "✅", False: "❌", None: "❔"}


def receipt_markdown(pact: Pact, name: str) -> str:
    job = pact.load(name)
    receipt = receipt_of(pact.store, job, pact.settings)
    failure = failure_output(job, pact.store.journal.blobs)
    cautions = [
        *receipt.cautions,
        *([f"Landed by an override: {receipt.override}"] if receipt.override else []),
    ]
    # What failed comes first, so that it is never what gets cut.
    criteria = sorted(receipt.criteria, key=lambda each: each.met is True)
    changes = [f"- {change.kind} {_code(change.path)}" for change in receipt.changes]
    sections = [
        f"## {receipt.state.title()}: {_code(receipt.title)}",
        _code(receipt.reason) if receipt.reason else "",
        _fence(failure) if failure else "",
        _section("Take care", [f"- ⚠️ {_code(caution)}" for caution in cautions]),
        _section("Criteria", [_criterion(each, pact.store.journal.blobs) for each in criteria]),
        _verdict(receipt),
        _section("Steps", [_step(number, step) for number, step in enumerate(receipt.steps, 1)]),
        _section("Changes" if receipt.state == "landed" else "Changes, not landed", changes),
        _section("Record", _record(receipt)),
        "This text is not signed. `pact audit receipt.json --key public.pem` checks the form that is.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def failure_output(job: Job, blobs: Blobs) -> str:
    """What the command that ended the job printed, if that is still stored."""
    for step in job.steps:
        if (end := step.finished) and not end.ok and end.ran and blobs.has(end.ran.output.blob):
            return clip(blobs.text(end.ran.output.blob).strip(), _LONGEST_FAILURE)
    return ""


def _criterion(criterion: CriterionAccount, blobs: Blobs) -> str:
    step = f"step {criterion.step}: " if criterion.step else ""
    what = _code(criterion.command or criterion.text)
    line = f"- {_MARKS[criterion.met]} {step}{what} — {_code(criterion.evidence)}"
    blob = criterion.output_sha256
    if criterion.met is False and blob and blobs.has(blob) and (output := blobs.text(blob).strip()):
        return f"{line}\n\n{_fence(output)}\n"
    return line


def _verdict(receipt: Receipt) -> str:
    if not (judged := receipt.verdict):
        return ""
    by = _code(judged.verifier) if judged.verifier else "rule"
    confidence = "" if judged.confidence is None else f", confidence {judged.confidence}"
    return f"### Verdict\n\n**{judged.verdict}** by {by}{confidence}\n\n{_fence(judged.evidence)}"


def _step(number: int, step: StepAccount) -> str:
    attempts = f", {step.attempts} attempts" if step.attempts > 1 else ""
    return f"{number}. {_code(step.title)} — {'reused' if step.reused else step.state}{attempts}"


def _record(receipt: Receipt) -> list[str]:
    calls = (
        f"{count(receipt.calls, 'call')}, {receipt.input_tokens:,} tokens in, {receipt.output_tokens:,} out"
    )
    approvals = "; ".join(f"{each.of} by {each.by}" for each in receipt.approvals)
    return [
        f"- Job: `{receipt.job}`",
        f"- Plan: `{receipt.plan_hash}`",
        f"- Contract: `{receipt.contract_hash}`",
        f"- Cost: {_code(dollars(receipt.cost_usd))} ({calls if receipt.calls else 'no model was called'})",
        f"- Approved: {_code(approvals) if approvals else 'nothing'}",
        f"- Network: {_code(', '.join(receipt.connections)) if receipt.connections else 'no connections'}",
        *(f"- Sandbox: {each.mechanism}, {each.stage} stage" for each in receipt.sandbox),
        *(f"- Not guaranteed: {_code(gap)}" for each in receipt.sandbox for gap in each.gaps),
    ]


def _section(title: str, items: list[str]) -> str:
    kept, room = [], _LONGEST_SECTION
    for item in items:
        if (room := room - len(item) - 1) < 0:
            break
        kept.append(item)
    rest = [f"\n… and {len(items) - len(kept):,} more"] if len(kept) < len(items) else []
    return "\n".join([f"### {title}\n", *kept, *rest]) if items else ""


def _code(text: str) -> str:
    line = one_line(_quotable(text), _LONGEST_SPAN).strip() or "…"
    ticks, pad = _longer_run(line, 1), " " if "`" in line else ""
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
