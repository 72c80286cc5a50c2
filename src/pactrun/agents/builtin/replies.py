"""Reading the planner's reply. The rules of each mode are enforced here, not left to the model."""

from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec.structs import replace

from pactrun.agents.tools.actions import Action, BrowserAction, FileAction
from pactrun.core.replies import InvalidReply, decode_reply, strict_object

_MOST_ACTIONS = 200
_MOST_TASKS = 8

Mode = Literal["plan", "read", "delegate", "ask", "answer"]


class Abilities(msgspec.Struct, frozen=True):
    """What the planner is offered. It is told of nothing else, and a mode beyond them is an invalid reply."""

    act: bool = True
    delegate: bool = True
    browse: bool = False

    @property
    def modes(self) -> list[str]:
        offered = {"plan": self.act, "delegate": self.act and self.delegate}
        return [mode for mode in get_args(Mode) if offered.get(mode, True)]


class Decision(msgspec.Struct, frozen=True):
    mode: Mode
    text: str = ""
    actions: tuple[Action, ...] = ()
    more: bool = False
    paths: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()


def read_decision(reply: str, abilities: Abilities) -> Decision:
    decision = decode_reply(reply, Decision)
    if abilities.act and _is_a_plan_called_read(decision):
        decision = _as_plan(decision)
    if decision.mode not in abilities.modes:
        raise InvalidReply(f'you cannot use mode "{decision.mode}" here, only {", ".join(abilities.modes)}')
    if decision.mode == "delegate" and not (
        0 < len(decision.tasks) <= _MOST_TASKS and all(map(str.strip, decision.tasks))
    ):
        raise InvalidReply(f'mode "delegate" needs 1 to {_MOST_TASKS} "tasks"')
    if decision.actions and decision.mode != "plan":
        remedy = 'to run them, send them again with mode "plan"' if abilities.act else "leave them out"
        raise InvalidReply(f'mode "{decision.mode}" cannot carry actions; {remedy}')
    if len(decision.actions) > _MOST_ACTIONS:
        raise InvalidReply(f"a plan has at most {_MOST_ACTIONS} actions")
    if decision.mode == "plan" and decision.more and not decision.actions:
        raise InvalidReply('mode "plan" needs "actions"')
    if decision.mode == "read" and not (decision.paths or decision.search):
        raise InvalidReply('mode "read" needs "paths" or "search"')
    if decision.mode in ("ask", "answer") and not decision.text.strip():
        raise InvalidReply(f'mode "{decision.mode}" needs "text"')
    return decision


def _is_a_plan_called_read(decision: Decision) -> bool:
    """Small models name the mode before they know what they will ask for."""
    return decision.mode == "read" and bool(decision.actions) and not (decision.paths or decision.search)


def _as_plan(decision: Decision) -> Decision:
    """It gains nothing by the wrong name: its actions are approved like those of any plan."""
    # With no file action it did mean to look, and must see what it finds before the step can end.
    looks = not any(isinstance(action, FileAction) for action in decision.actions)
    return replace(decision, mode="plan", more=decision.more or looks)


def decision_schema(abilities: Abilities) -> dict[str, Any]:
    text, texts = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
    actions = []
    for kind in get_args(Action):
        if abilities.browse or not issubclass(kind, BrowserAction):
            types = get_type_hints(kind)
            fields = {
                name: texts if get_origin(types[name]) is tuple else text for name in kind.__struct_fields__
            }
            actions.append(
                strict_object(action={"type": "string", "enum": [kind.__struct_config__.tag]}, **fields)
            )
    return strict_object(
        mode={"type": "string", "enum": abilities.modes},
        text=text,
        actions={"type": "array", "items": {"anyOf": actions}},
        paths=texts,
        search=texts,
        tasks=texts,
        more={"type": "boolean"},
    )
