"""What a reply asks for, whether it came as tool calls or as a JSON object."""

from typing import Literal

from msgspec import Struct

from pactrun.agents.tools.actions import Action

MOST_ACTIONS = 200
MOST_TASKS = 8


class Abilities(Struct, frozen=True):
    """What the planner is offered. It is told of nothing else, and a reply that asks for more is invalid."""

    act: bool = True
    delegate: bool = True
    browse: bool = False


class Look(Struct, frozen=True):
    paths: tuple[str, ...] = ()
    search: tuple[str, ...] = ()


class Delegate(Struct, frozen=True):
    tasks: tuple[str, ...]


class Ask(Struct, frozen=True):
    text: str


Call = Look | Action | Delegate | Ask


class Intent(Struct, frozen=True):
    text: str
    calls: tuple[Call, ...] = ()
    """They are carried out in order, up to the first that fails."""
    then: Literal["think", "finish", "answer"] = "think"
    """What follows if none fails."""

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(call for call in self.calls if isinstance(call, Action))


def results_of(call: Call) -> int:
    """How many results the host journals for `call`."""
    return len(call.tasks) if isinstance(call, Delegate) else 1
