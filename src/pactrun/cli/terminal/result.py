"""A receipt for a person, on one screen."""

import os
import re

from pactrun.api import Pact
from pactrun.api.advice import next_commands
from pactrun.cli.screen import Line, Screen, Span, state_span
from pactrun.cli.session import is_attended
from pactrun.core.text import count, dollars, one_line, some
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import CriterionAccount, Receipt, receipt_of
from pactrun.stage.scratch import is_disposable

_MOST_ROWS = 12
_MARKS = {True: Span("✓ ", "good"), False: Span("✗ ", "bad"), None: Span("? ", "warn")}
_KINDS = {"added": Span("+ ", "good"), "modified": Span("~ ", "warn"), "deleted": Span("- ", "bad")}


def print_result(
    screen: Screen, pact: Pact, name: str, *, whole: bool = False, slashes: bool = False
) -> None:
    """`whole` adds what somebody who did not watch the job needs, and what an auditor does.

    With `slashes`, the next commands are written for the prompt.
    """
    job = pact.load(name)
    receipt = receipt_of(pact.store, job, pact.settings)
    if whole:
        screen.say(Span(one_line(receipt.title), "strong"), Span(f"  job {job.id}", "dim"))
    screen.say()
    for step in job.steps:
        if step.finished and step.finished.answer and not job.changes:
            screen.prose(step.finished.summary.strip())
    heading = state_span(receipt.state)._replace(text=receipt.state.upper() + "  ")
    unexplained = receipt.state == "interrupted" and not receipt.reason
    stopped = "It stopped before it was finished."
    if job.created.remote:
        stopped = (
            f"No worker has it now. A queued job goes on when a pact worker is free: pact watch {job.id}"
        )
    screen.hang([heading], stopped if unexplained else receipt.reason)
    if job.question and job.question.kind == "action" and (whole or not is_attended()):
        from pactrun.cli.terminal.questions import print_action

        print_action(screen, pact, job.question)
    screen.table(
        _rows(receipt, whole)
        | (_evidence(pact, job) if whole else {})
        | {"Next": _next(job, receipt, slashes)},
        9,
    )


def _rows(receipt: Receipt, whole: bool) -> dict[str, list[Line]]:
    changes: list[Line] = [
        [_KINDS[change.kind], one_line(change.path) + ("/" if change.type == "folder" else "")]
        for change in receipt.changes
    ]
    criteria = (
        sorted(receipt.criteria, key=lambda each: each.met is True)
        if len(receipt.criteria) > _MOST_ROWS
        else receipt.criteria
    )
    left = [path for path in receipt.left if not is_disposable(path)] or receipt.left * whole
    tokens = (
        f"{count(receipt.calls, 'call')}, {receipt.input_tokens:,} tokens in, {receipt.output_tokens:,} out"
    )
    rows: dict[str, list[Line]] = {
        "Project": [receipt.project] if receipt.project != os.getcwd() else [],
        "Steps": _at_most(_steps(receipt)) if whole else [],
        "Criteria": _at_most([_criterion(each) for each in criteria])
        if _was_judged(receipt) or whole
        else [],
        "Verdict": _verdict(receipt),
        "Override": [Span(f"of job {receipt.origin}: {receipt.override}", "warn")]
        if receipt.override
        else [],
        "Changes" if receipt.state == "landed" else "Unlanded": _at_most(changes),
        "Left": [f"{some(left, 8)} (scratch, not landed)"] if left else [],
        "Note": [Span(caution, "warn") for caution in receipt.cautions],
        "Network": [some(receipt.connections, 8)] if receipt.connections else [],
        "Cost": [
            [
                dollars(receipt.cost_usd),
                Span(f"  {tokens}" if receipt.calls else "  no model call was paid for", "dim"),
            ]
        ],
    }
    if whole:
        rows["Sandbox"] = [
            line for each in receipt.sandbox for line in (f"{each.mechanism}, {each.stage} stage", *each.gaps)
        ]
        rows["Approved"] = (
            ["; ".join(f"{each.of} by {each.by}" for each in receipt.approvals)] if receipt.approvals else []
        )
        head = receipt.heads[f"job/{receipt.job}"]
        rows["Hashes"] = [
            f"plan {receipt.plan_hash[:12]}, contract {receipt.contract_hash[:12]}, journal {head.hash[:12]}"
        ]
    return rows


def _was_judged(receipt: Receipt) -> bool:
    return any(each.met is not None for each in receipt.criteria) or receipt.verdict is not None


def _criterion(criterion: CriterionAccount) -> Line:
    step = f"step {criterion.step}: " if criterion.step else ""
    text = one_line(criterion.command or criterion.text, 100)
    return [_MARKS[criterion.met], step + text, Span(f"  {one_line(criterion.evidence, 200)}", "dim")]


def _steps(receipt: Receipt) -> list[Line]:
    marks = {"done": _MARKS[True], "failed": _MARKS[False]}
    return [
        [
            marks.get(step.state, Span("· ", "dim")),
            one_line(step.title, 80),
            Span(
                (f"  {step.state}" if step.state not in marks else "")
                + (f"  {step.attempts} attempts" if step.attempts > 1 else ""),
                "dim",
            ),
            Span(
                ("  reused" if step.reused else "")
                + (f"  escalated to {step.escalated}" if step.escalated else ""),
                "dim",
            ),
        ]
        for step in receipt.steps
    ]


def _verdict(receipt: Receipt) -> list[Line]:
    if not (judged := receipt.verdict):
        return []
    style = {"CONFIRMED": "good", "CONTRADICTED": "bad"}.get(judged.verdict, "warn")
    by = f" by {judged.verifier}" if judged.verifier else ""
    if judged.confidence is not None:
        by += f", confidence {judged.confidence}"
    said: list[Line] = (
        []
        if judged.evidence in receipt.reason
        else [Span(one_line(" ".join(judged.evidence.split()), 400), "dim")]
    )
    return [[Span(judged.verdict, style), by], *said]


def _evidence(pact: Pact, job: Job) -> dict[str, list[Line]]:
    """The end of the output of whatever failed."""
    runs = [ran for due, ran in job.results.items() if ran.exit_code != due.check.exits]
    runs += [ran for done, _ in job.kept[-1:] if (ran := getattr(done, "ran", None)) and ran.exit_code != 0]
    blobs = pact.store.journal.blobs
    lines = (
        blobs.text(runs[0].output.blob).rstrip().splitlines()[-8:]
        if runs and blobs.has(runs[0].output.blob)
        else []
    )
    return {"Output": [Span(one_line(line, 200), "dim") for line in lines]}


def _next(job: Job, receipt: Receipt, slashes: bool) -> list[Line]:
    commands = next_commands(job, receipt.state)
    return [Span(re.sub("^pact ", "/", command) if slashes else command, "accent") for command in commands]


def _at_most(lines: list[Line]) -> list[Line]:
    if len(lines) <= _MOST_ROWS + 1:
        return lines
    return [*lines[:_MOST_ROWS], Span(f"and {len(lines) - _MOST_ROWS:,} more", "dim")]
