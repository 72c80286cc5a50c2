"""The planner loop, as a function from what has happened to what happens next."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from pactrun.agents.builtin.replies import Abilities, Decision, read_decision
from pactrun.agents.tools.actions import Action
from pactrun.core.replies import InvalidReply

MOST_TURNS = 60
MOST_INVALID = 3
MOST_REPEATS = 3


class Result(Struct, frozen=True):
    """What came of one action, one read or one question."""

    ok: bool
    text: str
    changed: bool = False


class Turn(Struct, frozen=True, dict=True):
    model: str
    reply: str
    incomplete: str | None = None
    results: tuple[Result, ...] = ()
    abilities: Abilities = Abilities()

    @cached_property
    def decision(self) -> Decision | InvalidReply:
        if self.incomplete == "length":
            return InvalidReply("it was cut off at the output limit; do less in one reply")
        if self.incomplete:
            return InvalidReply("the model declined to reply")
        try:
            return read_decision(self.reply, self.abilities)
        except InvalidReply as invalid:
            return invalid


class Think(Struct, frozen=True):
    struggling: bool = False
    """The replies keep being invalid, so a stronger model would be worth its price."""


class Look(Struct, frozen=True):
    paths: tuple[str, ...]
    search: tuple[str, ...]


class Act(Struct, frozen=True):
    action: Action


class Delegate(Struct, frozen=True):
    tasks: tuple[str, ...]


class Ask(Struct, frozen=True):
    text: str


class Finish(Struct, frozen=True):
    text: str
    answer: bool = False


class GiveUp(Struct, frozen=True):
    reason: str


Move = Think | Look | Act | Delegate | Ask | Finish | GiveUp


def next_move(turns: Sequence[Turn]) -> Move:
    if not turns:
        return Think()
    decision, results = turns[-1].decision, turns[-1].results
    if isinstance(decision, InvalidReply):
        invalid = _invalid_in_a_row(turns)
        if invalid >= MOST_INVALID:
            return GiveUp(f"the planner gave {invalid} invalid replies in a row (the last: {decision})")
        return _think_again(turns, struggling=invalid > 1)
    if not results and _times_asked(turns) >= MOST_REPEATS:
        return GiveUp(f"the planner repeats itself: it asked for the same thing {MOST_REPEATS} times")
    match decision.mode:
        case "answer":
            return Finish(decision.text, answer=True)
        case "ask" if not results:
            return Ask(decision.text)
        case "read" if not results:
            return Look(decision.paths, decision.search)
        case "delegate" if len(results) < len(decision.tasks):
            return Delegate(decision.tasks)
        case "plan" if all(result.ok for result in results):
            if len(results) < len(decision.actions):
                return Act(decision.actions[len(results)])
            if not decision.more:
                return Finish(decision.text)
    return _think_again(turns)


def _think_again(turns: Sequence[Turn], struggling: bool = False) -> Think | GiveUp:
    if len(turns) >= MOST_TURNS:
        return GiveUp(f"the planner did not finish in {MOST_TURNS} turns; split the step into smaller ones")
    return Think(struggling)


def _invalid_in_a_row(turns: Sequence[Turn]) -> int:
    def counts(turn: Turn) -> bool:
        return turn.model == turns[-1].model and isinstance(turn.decision, InvalidReply)

    return len(list(takewhile(counts, reversed(turns))))


def _times_asked(turns: Sequence[Turn]) -> int:
    """How often the last request was made since another one changed a file. A retest is no repeat."""
    times = 0
    for turn in reversed(turns):
        if _request(turn) == _request(turns[-1]):
            times += 1
        elif any(result.changed for result in turn.results):
            break
    return times


def _request(turn: Turn) -> object:
    if isinstance(decision := turn.decision, InvalidReply):
        return None
    return replace(decision, more=False, text=decision.text if decision.mode == "ask" else "")
