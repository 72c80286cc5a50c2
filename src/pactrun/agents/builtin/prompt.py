"""The planner's context.

Providers cache a prompt by its prefix, so messages are only ever appended. When the context is full, old
turns are shortened many at a time, and the prefix then holds still again for a while.
"""

from collections.abc import Sequence
from pathlib import Path

from pactrun.agents.assignment import Assignment
from pactrun.agents.builtin.planner import Result, Turn
from pactrun.agents.builtin.replies import Abilities, decision_schema
from pactrun.agents.tools.actions import Action, name_of, target_of
from pactrun.core.replies import InvalidReply
from pactrun.core.text import clip, one_line
from pactrun.models.call import Message, Request

# A small model names its mode before it has thought of an action. Without this, it rarely says plan.
_REMINDER = '\n\nReply with one JSON object. To change a file, its mode is "plan".'


def planner_request(
    assignment: Assignment,
    abilities: Abilities,
    survey: str,
    turns: Sequence[Turn],
    room: int,
    notes: Sequence[str] = (),
) -> Request:
    """`room` is the size of the context, in characters."""
    opening = f"{clip(survey, room // 4)}\n\n{assignment.text(room // 2, notes)}"
    if abilities.act and not assignment.contract.steps[assignment.step].asks_a_question:
        opening += _REMINDER
    exchanges = [
        (clip(turn.reply, room // 6) or "(nothing)", clip(_outcome(turn), room // 4)) for turn in turns
    ]
    shortened = _how_many_to_shorten(
        [len(said) + len(heard) for said, heard in exchanges], room - len(opening)
    )
    if shortened:
        digest = "\n".join(_digest(turn) for turn in turns[:shortened])
        opening += f"\n\n# What you have done so far\n{clip(digest, room // 8)}"
    messages = [
        Message("system", _instructions(abilities)),
        Message("user", opening),
    ]
    for said, heard in exchanges[shortened:]:
        messages += [Message("assistant", said), Message("user", heard)]
    return Request(tuple(messages), decision_schema(abilities), "decision")


def _instructions(abilities: Abilities) -> str:
    files = {
        "builtin/planner.md": True,
        "builtin/delegate.md": "delegate" in abilities.modes,
        "browser/instructions.md": abilities.browse,
    }
    return "\n".join(
        (Path(__file__).parents[1] / name).read_text("utf-8") for name, wanted in files.items() if wanted
    )


def _how_many_to_shorten(sizes: Sequence[int], room: int) -> int:
    first, used = 0, 0
    for last, size in enumerate(sizes):
        used += size
        if used > room:
            while used > room // 2 and first < last:
                used -= sizes[first]
                first += 1
    return first


def _outcome(turn: Turn) -> str:
    decision = turn.decision
    if isinstance(decision, InvalidReply):
        return f"That reply was rejected, and nothing ran: {decision}. Reply with one valid JSON object."
    if decision.mode == "delegate":
        return "\n\n".join(f"Task {number}: {result.text}" for number, result in enumerate(turn.results, 1))
    if decision.mode != "plan":
        return "\n".join(result.text for result in turn.results)
    reports = [
        f"{_report(action, result)}\n{result.text}"
        for action, result in zip(decision.actions, turn.results, strict=False)
    ]
    if skipped := len(decision.actions) - len(turn.results):
        reports.append(f"The remaining {skipped} did not run.")
    return "\n\n".join(report.strip() for report in reports)


def _digest(turn: Turn) -> str:
    decision = turn.decision
    if isinstance(decision, InvalidReply):
        return "- gave an invalid reply"
    if decision.mode == "ask":
        return f"- asked: {decision.text}\n  {_outcome(turn)}"
    done = ", ".join([*map(_report, decision.actions, turn.results), *decision.paths, *decision.search])
    return f"- {decision.mode} {done}. {one_line(decision.text, 300)}"


def _report(action: Action, result: Result) -> str:
    return f"{name_of(action)} {one_line(target_of(action), 120)}: {'ok' if result.ok else 'FAILED'}"
