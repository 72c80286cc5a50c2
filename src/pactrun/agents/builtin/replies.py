"""The JSON reply, for models without tools. The rules of each mode are enforced here."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec.structs import replace

from pactrun.agents.builtin.intent import MOST_ACTIONS, MOST_TASKS, Abilities, Ask, Delegate, Intent, Look
from pactrun.agents.tools.actions import Action, BrowserAction, FileAction, name_of
from pactrun.core.replies import InvalidReply, decode_reply, strict_object
from pactrun.core.text import one_line

Mode = Literal["plan", "read", "delegate", "ask", "answer"]

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
# It names a mode, or starts as JSON does, or holds a tool call that the server failed to parse.
_STRUCTURED = re.compile(
    rf'"mode"\s*:\s*"({"|".join(get_args(Mode))})"|\A\s*(```(json)?\s*)?\{{'
    r'|^\s*(<tool_call|<function|\[TOOL_CALLS|\{\s*"name"\s*:\s*"\w+",\s*"(arguments|parameters)")',
    re.MULTILINE,
)
# Models add these to explain themselves. Any other unknown field may be meant to change what happens.
_REMARKS = {"action", "text", "description", "explanation", "reason", "why", "comment", "timeout"}


class Decision(msgspec.Struct, frozen=True):
    mode: Mode
    text: str = ""
    actions: tuple[Action, ...] = ()
    more: bool = False
    paths: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()


class _RawActions(msgspec.Struct, frozen=True):
    actions: tuple[dict[str, Any], ...] = ()


def refuse_unknown_fields(name: str, given: Mapping[str, Any], kind: type[msgspec.Struct]) -> None:
    """A write that ignored `"append": true`, or a command that ignored its `cwd`, would do damage."""
    for field, value in given.items():
        if value and field not in (*kind.__struct_fields__, *_REMARKS):
            known = ", ".join(kind.__struct_fields__)
            raise InvalidReply(f'{name} has no "{one_line(field, 60)}"' + (known and f", only {known}"))


def is_prose(reply: str) -> bool:
    return not _STRUCTURED.search(reply)


def read_json(reply: str, abilities: Abilities) -> Intent:
    decision = _read_decision(reply, abilities)
    match decision.mode:
        case "plan":
            return Intent(decision.text, decision.actions, "think" if decision.more else "finish")
        case "read":
            return Intent(decision.text, (Look(decision.paths, decision.search),))
        case "delegate":
            return Intent(decision.text, (Delegate(decision.tasks),))
        case "ask":
            return Intent(decision.text, (Ask(decision.text),))
        case "answer":
            return Intent(decision.text, (), "answer")


def _modes(abilities: Abilities) -> list[str]:
    offered = {"plan": abilities.act, "delegate": abilities.act and abilities.delegate}
    return [mode for mode in get_args(Mode) if offered.get(mode, True)]


def _read_decision(reply: str, abilities: Abilities) -> Decision:
    decision = decode_reply(reply, Decision)
    for action, given in zip(decision.actions, decode_reply(reply, _RawActions).actions, strict=True):
        refuse_unknown_fields(name_of(action), given, type(action))
    if abilities.act and _is_a_plan_called_read(decision):
        decision = _as_plan(decision)
    if decision.mode not in _modes(abilities):
        raise InvalidReply(f'you cannot use mode "{decision.mode}" here, only {", ".join(_modes(abilities))}')
    if decision.mode == "delegate" and not (
        0 < len(decision.tasks) <= MOST_TASKS and all(map(str.strip, decision.tasks))
    ):
        raise InvalidReply(f'mode "delegate" needs 1 to {MOST_TASKS} "tasks"')
    if decision.actions and decision.mode != "plan":
        remedy = 'to run them, send them again with mode "plan"' if abilities.act else "leave them out"
        raise InvalidReply(f'mode "{decision.mode}" cannot carry actions; {remedy}')
    if len(decision.actions) > MOST_ACTIONS:
        raise InvalidReply(f"a plan has at most {MOST_ACTIONS} actions")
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
    actions = [
        strict_object(action={"type": "string", "enum": [kind.__struct_config__.tag]}, **fields_of(kind))
        for kind in get_args(Action)
        if abilities.browse or not issubclass(kind, BrowserAction)
    ]
    return strict_object(
        mode={"type": "string", "enum": _modes(abilities)},
        text=_TEXT,
        actions={"type": "array", "items": {"anyOf": actions}},
        paths=_TEXTS,
        search=_TEXTS,
        tasks=_TEXTS,
        more={"type": "boolean"},
    )


def fields_of(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The JSON Schema of each field, which is a text or a list of texts."""
    types = get_type_hints(kind)
    return {name: _TEXTS if get_origin(types[name]) is tuple else _TEXT for name in kind.__struct_fields__}
