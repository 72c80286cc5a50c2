"""The planner loop, as a function from what has happened to what happens next."""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from pactrun.agents.builtin.intent import Call, Intent, results_of
from pactrun.agents.builtin.turn import Turn
from pactrun.agents.tools.actions import Action
from pactrun.core.replies import InvalidReply

MOST_TURNS = 60
MOST_TURNS_WITH_TOOLS = 200
"""A model that calls tools tends to do one thing a turn."""
MOST_INVALID = 3
MOST_REPEATS = 3
_TIMES = re.compile(r"\d+(?:[.:]\d+)+|\d+ ?m?s\b")
"""They differ between two runs of a command that does just the same."""


class Think(Struct, frozen=True):
    struggling: bool = False
    """The replies keep being invalid, so a stronger model would be worth its price."""


class Do(Struct, frozen=True):
    call: Call
    position: int
    """Where it is among the calls of its reply."""


class Finish(Struct, frozen=True):
    text: str
    answer: bool = False


class GiveUp(Struct, frozen=True):
    reason: str


Move = Think | Do | Finish | GiveUp


def next_move(turns: Sequence[Turn]) -> Move:
    if not turns:
        return Think()
    if isinstance(intent := turns[-1].intent, InvalidReply):
        invalid = _invalid_in_a_row(turns)
        if invalid >= MOST_INVALID:
            return GiveUp(f"the planner gave {invalid} invalid replies in a row (the last: {intent})")
        return think_again(turns, struggling=invalid > 1)
    if intent.calls and not turns[-1].results and _times_asked(turns) >= MOST_REPEATS:
        return GiveUp(f"the planner repeats itself: it asked for the same thing {MOST_REPEATS} times")
    for position, (call, results) in enumerate(turns[-1].outcomes):
        if len(results) < results_of(call):
            return Do(call, position)
        if not all(result.ok for result in results):
            return think_again(turns)
    if intent.then == "think":
        return think_again(turns)
    return Finish(_last_words(turns), answer=intent.then == "answer")


def think_again(turns: Sequence[Turn], struggling: bool = False) -> Think | GiveUp:
    most = MOST_TURNS_WITH_TOOLS if has_called_a_tool(turns) else MOST_TURNS
    if len(turns) >= most:
        return GiveUp(f"the planner did not finish in {most} turns; split the step into smaller ones")
    return Think(struggling)


def has_called_a_tool(turns: Sequence[Turn]) -> bool:
    return any(turn.reply.tool_calls for turn in turns)


def ignores_tools(turns: Sequence[Turn]) -> bool:
    """Some servers drop the tools in silence. Their model then replies with neither a call nor valid JSON."""
    confused = (isinstance(turn.intent, InvalidReply) and not turn.incomplete for turn in turns)
    return not has_called_a_tool(turns) and any(confused)


def _last_words(turns: Sequence[Turn]) -> str:
    said = (turn.intent.text for turn in reversed(turns) if isinstance(turn.intent, Intent))
    return next(filter(str.strip, said), "")


def _invalid_in_a_row(turns: Sequence[Turn]) -> int:
    def counts(turn: Turn) -> bool:
        return turn.model == turns[-1].model and isinstance(turn.intent, InvalidReply)

    return len(list(takewhile(counts, reversed(turns))))


def _times_asked(turns: Sequence[Turn]) -> int:
    """How often the last request was made with nothing new between. A retest after a fix is no repeat."""
    times, last = 0, _calls(turns[-1])
    tried: set[str] = set()
    outcome: list[str] = []
    for turn in turns:
        calls = _calls(turn)
        if turn.briefing.notes or turn.briefing.guides:
            times = 0
        if calls == last:
            earlier, outcome = outcome, [_TIMES.sub("", result.text) for result in turn.results]
            times = 1 if outcome and outcome != earlier else times + 1
        elif any(result.changed for result in turn.results) or not _actions(turn) <= tried:
            times = 0
        tried |= _actions(turn)
    return times


def _actions(turn: Turn) -> set[str]:
    """Those that worked. One that changed no file may still have installed a package, or turned a page."""
    done = (call for call, results in turn.outcomes if results and results[0].ok)
    return {repr(call) for call in done if isinstance(call, Action)}


def _calls(turn: Turn) -> tuple[Call, ...]:
    return () if isinstance(turn.intent, InvalidReply) else turn.intent.calls
