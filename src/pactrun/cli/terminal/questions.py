"""Putting a job's question to the person at the terminal."""

import re
import sys
import termios
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from pactrun.api import Pact, Summary
from pactrun.cli.screen import Screen, Span
from pactrun.cli.terminal.choices import choose, confirm, read_line
from pactrun.core.change import Change, significant
from pactrun.core.text import count, one_line
from pactrun.jobs.job import Job
from pactrun.jobs.records import Question
from pactrun.settings.trust import trust
from pactrun.stage.diff import diffs

_HEADER = re.compile(r"\Adiff --git .*\n(?:(?:new|deleted) file mode 100644\n)?(?:--- .*\n\+\+\+ .*\n)?")
_PREVIEW_LINES = 120
_MOST_NAMES = 30
_RISKS = {"LOW": "good", "MEDIUM": "warn", "HIGH": "bad"}

_Reply = Callable[[], Summary] | None
"""What records the person's answer and continues the job. None leaves it waiting."""


def ask(pact: Pact, screen: Screen, job_id: str) -> _Reply:
    job = pact.load(job_id)
    question = job.question
    if question is None or question.kind == "budget" or job.waits_for_its_branch:
        return None
    if question.kind == "contract":
        return _ask_about_contract(pact, screen, job, question)
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed before a question is no answer to it.
    if question.kind == "question":
        return _ask_for_the_agent(pact, screen, job, question)
    if question.kind == "action":
        return _ask_about_action(pact, screen, job, question)
    return _ask_about_plan(pact, screen, job, question)


def offer_trust(screen: Screen, source: str | Path) -> None:
    """Before `source` runs, ask once about each project file that would widen it. A no is remembered too."""
    from pactrun.api.trusting import not_yet_asked

    settings = Pact().settings
    for found in not_yet_asked(settings, source):
        screen.say(f"{found.file} asks for more than your own settings allow:")
        for line in found.asks_for:
            screen.say("  ", line)
        granted = confirm(screen, "Trust it?")
        if granted is not None:
            trust(settings.home, found.file, found.text, granted=granted)


def print_action(screen: Screen, pact: Pact, job: Job, question: Question) -> None:
    """The first question about a reply shows the whole of it, so that nobody approves half a plan blind."""
    if question.position == 0 or question.danger:
        by = f"{question.asker}, planned by" if question.asker else "Planned by"
        screen.hang(["  "], [Span(f"{by} {question.model}  ", "dim"), one_line(question.why, 400)])
    if question.position == 0 and len(question.planned) > 1:
        for number, each in enumerate(question.planned, 1):
            columns = [Span(f"  {number:>3}  ", "dim"), Span(f"{each.risk:8}", _RISKS[each.risk])]
            screen.hang([*columns, f"{each.action:14}"], one_line(each.target, 200))
    if question.danger:
        level = Span(f"  HIGH: {question.danger}", _RISKS["HIGH"])
    else:
        risk = question.planned[question.position].risk
        level = Span(f"  {risk}", _RISKS[risk])
    screen.hang(["  ", Span("? ", "warn")], [Span(one_line(question.text), "strong"), level])
    _print_diff(screen, pact, job.plan.redacted(question.changes))


def _ask_about_contract(pact: Pact, screen: Screen, job: Job, question: Question) -> _Reply:
    agreed = confirm(screen, question.text)
    if agreed is None:
        return None
    return partial(pact.approve if agreed else pact.deny, job.id, seq=job.seq)


def _ask_for_the_agent(pact: Pact, screen: Screen, job: Job, question: Question) -> _Reply:
    asker = question.asker or "the agent"
    screen.hang([Span(f"{asker.capitalize()} asks: ", "accent")], question.text)
    text = read_line(screen, "Your answer (leave empty to answer later):")
    return partial(pact.answer, job.id, text, seq=job.seq) if text else None


def _ask_about_action(pact: Pact, screen: Screen, job: Job, question: Question) -> _Reply:
    print_action(screen, pact, job, question)
    choices = {"y": "yes", "n": "no, or n REASON"}
    if not question.danger:
        choices["a"] = "all for this task"
    choice = choose(screen, "Do it?", choices, default="n")
    match choice.key:
        case "y" | "a":
            return partial(pact.approve, job.id, seq=job.seq, rest=choice.key == "a")
        case "n":
            return partial(pact.deny, job.id, choice.reason, seq=job.seq)
    return None


def _ask_about_plan(pact: Pact, screen: Screen, job: Job, question: Question) -> _Reply:
    choices = {"y": "yes", "n": "no", "l": "later"}
    if question.kind == "in_doubt":
        choices = {"y": "yes, run it again", "d": "done: go on without it", "n": "no, fail", "l": "later"}
    elif question.conflict:
        choices = {"y": "try again", "m": "keep mine", "j": "keep the job's", "n": "no", "l": "later"}
    elif question.kind != "stale":
        shown_whole = _print_diff(screen, pact, job.plan.redacted(job.plan.pending), _PREVIEW_LINES)
        if not shown_whole:
            choices["v"] = "view the whole diff"
        if any(step.kind == "agent" for step in job.contract.steps) and not job.created.through:
            choices["r"] = "revise it, with feedback"
    # A no ends the job, so here a bare Enter only puts the question off.
    while (key := choose(screen, question.text, choices, default="l").key) == "v":
        _print_diff(screen, pact, job.plan.redacted(job.plan.pending))
    approve = partial(pact.approve, job.id, seq=job.seq)
    match key:
        case "y":
            return approve
        case "d":
            return partial(approve, assume_done=True)
        case "m":
            return partial(approve, keep="mine")
        case "j":
            return partial(approve, keep="job")
        case "r":
            text = read_line(screen, "What should change? (leave empty to decide later):")
            return partial(pact.revise, job.id, text) if text else None
        case "n":
            return partial(pact.deny, job.id, seq=job.seq)
    return None


def _print_diff(screen: Screen, pact: Pact, changes: Iterable[Change], most_lines: int | None = None) -> bool:
    """Returns whether all of it was shown."""
    listed, lines = significant(changes), 0
    patches = diffs(listed[: most_lines + 1] if most_lines else listed, pact.store.journal.blobs)
    for at, (change, text) in enumerate(zip(listed, patches, strict=False)):
        lines += text.count("\n")
        if most_lines and lines > most_lines:
            _print_names(screen, listed[at:])
            return False
        screen.say("    ", Span(one_line(change.path), "strong"), Span(f"  {change.kind}", "dim"))
        screen.diff(_HEADER.sub("", text, count=1), "    ")
    return True


def _print_names(screen: Screen, changes: list[Change]) -> None:
    for change in changes[:_MOST_NAMES]:
        screen.say("    ", Span(f"{change.kind:9}", "dim"), one_line(change.path))
    screen.say(Span(f"    (the diff of {count(len(changes), 'change')} is not shown)", "dim"))
