"""Putting a job's question to the person at the terminal."""

import os
import re
import sys
import termios
from collections.abc import Callable, Iterable
from functools import partial

from pactrun.api import Pact, Summary
from pactrun.cli.screen import Screen, Span
from pactrun.core.change import Change, significant
from pactrun.core.text import count, one_line
from pactrun.jobs.job import Job
from pactrun.jobs.records import Question
from pactrun.stage.diff import unified_diff

_HEADER = re.compile(r"\Adiff --git .*\n(?:(?:new|deleted) file mode 100644\n)?(?:--- .*\n\+\+\+ .*\n)?")
_PREVIEW_LINES = 120
_WORDS = {"y": "yes", "n": "no", "a": "all", "l": "later", "v": "view", "d": "done", "m": "mine", "j": "job"}
_RISKS = {"LOW": "good", "MEDIUM": "warn", "HIGH": "bad"}


def ask(pact: Pact, screen: Screen, job_id: str) -> Callable[[], Summary] | None:
    """What to do with the person's answer. None leaves the job waiting."""
    job = pact.load(job_id)
    question = job.question
    if question is None or question.kind == "budget" or (question.kind == "stale" and job.created.branch):
        return None
    if question.kind != "contract":
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed before a question is no answer to it.
    approve = partial(pact.approve, job.id, seq=job.seq)
    if question.kind == "question":
        screen.hang([Span(f"{(question.asker or 'the agent').capitalize()} asks: ", "accent")], question.text)
        text = read_line(screen, "Your answer (nothing to answer later):")
        return partial(pact.answer, job.id, text) if text else None
    if question.kind == "contract":
        said = choose(screen, question.text, {"y": "yes", "n": "no"}, default="n")
        return approve if said == "y" else partial(pact.deny, job.id) if said else None
    if question.kind == "action":
        print_action(screen, pact, question)
        choices = {"y": "yes", "n": "no, or n REASON"} | (
            {} if question.danger else {"a": "all for this task"}
        )
        said, reason = _choose(screen, "Do it?", choices, "n")
        replies = {"y": approve, "a": partial(approve, rest=True), "n": partial(pact.deny, job.id, reason)}
        return replies.get(said or "")
    return _ask_about_plan(pact, screen, job, question, approve)


def _ask_about_plan(
    pact: Pact, screen: Screen, job: Job, question: Question, approve: Callable[..., Summary]
) -> Callable[[], Summary] | None:
    # A no ends the job, so here a bare Enter only puts the question off.
    choices = {"y": "yes", "n": "no", "l": "later"}
    if question.kind == "in_doubt":
        choices = {"y": "yes, run it again", "d": "done: go on without it", "n": "no, fail", "l": "later"}
    elif question.conflict:
        choices = {"y": "try again", "m": "keep mine", "j": "keep the job's", "n": "no", "l": "later"}
    elif question.kind != "stale" and not print_diff(screen, pact, job.plan, _PREVIEW_LINES):
        choices["v"] = "view the whole diff"
    while (said := choose(screen, question.text, choices, default="l")) == "v":
        print_diff(screen, pact, job.plan)
    replies: dict[str, Callable[[], Summary]] = {
        "y": approve,
        "d": partial(approve, assume_done=True),
        "m": partial(approve, keep="mine"),
        "j": partial(approve, keep="job"),
        "n": partial(pact.deny, job.id),
    }
    return replies.get(said or "")


def print_action(screen: Screen, pact: Pact, question: Question) -> None:
    """The first question about a reply shows the whole of it, so that nobody approves half a plan blind."""
    if question.position == 0 or question.danger:
        by = f"{question.asker}, planned by" if question.asker else "Planned by"
        screen.hang(["  "], [Span(f"{by} {question.model}  ", "dim"), one_line(question.why, 400)])
    if question.position == 0 and len(question.planned) > 1:
        for number, each in enumerate(question.planned, 1):
            lead: list[str | Span] = [
                Span(f"  {number:>3}  ", "dim"),
                Span(f"{each.risk:8}", _RISKS[each.risk]),
                f"{each.action:14}",
            ]
            screen.hang(lead, one_line(each.target, 200))
    risk = "HIGH" if question.danger else question.planned[question.position].risk
    level = Span(f"  {risk}: {question.danger}" if question.danger else f"  {risk}", _RISKS[risk])
    screen.hang(["  ", Span("? ", "warn")], [Span(one_line(question.text), "strong"), level])
    print_diff(screen, pact, question.changes)


def print_diff(screen: Screen, pact: Pact, changes: Iterable[Change], most_lines: int | None = None) -> bool:
    """Returns whether all of it was shown."""
    listed, shown = significant(changes), 0
    for at, change in enumerate(listed):
        text = unified_diff(change, pact.store.journal.blobs)
        if most_lines and (shown := shown + text.count("\n")) > most_lines:
            for rest in listed[at : at + 30]:
                screen.say("    ", Span(f"{rest.kind:9}", "dim"), one_line(rest.path))
            screen.say(Span(f"    (the diff of {count(len(listed) - at, 'change')} is not shown)", "dim"))
            return False
        screen.say("    ", Span(one_line(change.path), "strong"), Span(f"  {change.kind}", "dim"))
        screen.diff(_HEADER.sub("", text, count=1), "    ")
    return True


def choose(screen: Screen, question: str, choices: dict[str, str], default: str) -> str | None:
    """The key of a choice, or None at the end of input."""
    return _choose(screen, question, choices, default)[0]


def _choose(screen: Screen, question: str, choices: dict[str, str], default: str) -> tuple[str | None, str]:
    *before, last = question.split("\n")
    for earlier in before:
        screen.say(earlier)
    keys = "/".join(key.upper() if key == default else key for key in choices)
    legend = "; ".join(
        f"{key}: {meaning}" for key, meaning in choices.items() if meaning not in ("yes", "no")
    )
    while (line := read_line(screen, f"{last} [{keys}]", f"({legend}) " if legend else "")) is not None:
        word, _, rest = line.partition(" ")
        word = word.lower().rstrip(",:.") or default
        for key in choices:
            if word in (key, _WORDS.get(key)) and (key == "n" or not rest):
                return key, rest.strip()
    return None, ""


def read_line(screen: Screen, prompt: str, hint: str = "") -> str | None:
    print(
        screen.styled(Span(prompt, "strong")),
        screen.styled(Span(hint, "dim")),
        end="",
        file=sys.stderr,
        flush=True,
    )
    # One line, past Python's buffer, which would keep further lines for the next question.
    line = os.read(sys.stdin.fileno(), 1 << 16).decode(errors="replace")
    if not line:
        print(file=sys.stderr)
    return line.strip() if line else None
