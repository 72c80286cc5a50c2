"""Reading the planner's reply. The rules of each mode are enforced here, not left to the model."""

from typing import Any, Literal, get_args

import msgspec

from pactrun.backends.builtin.actions import Action
from pactrun.core.replies import InvalidReply, decode_reply, strict_object

_MOST_ACTIONS = 200

Mode = Literal["read", "plan", "ask", "answer"]


class Decision(msgspec.Struct, frozen=True):
    mode: Mode
    text: str = ""
    actions: tuple[Action, ...] = ()
    more: bool = False
    paths: tuple[str, ...] = ()
    search: tuple[str, ...] = ()


def read_decision(reply: str) -> Decision:
    decision = decode_reply(reply, Decision)
    if decision.actions and decision.mode != "plan":
        raise InvalidReply(f'mode "{decision.mode}" cannot carry actions; to act, use mode "plan"')
    if len(decision.actions) > _MOST_ACTIONS:
        raise InvalidReply(f"a plan has at most {_MOST_ACTIONS} actions")
    if decision.mode == "plan" and decision.more and not decision.actions:
        raise InvalidReply('mode "plan" needs "actions"')
    if decision.mode == "read" and not (decision.paths or decision.search):
        raise InvalidReply('mode "read" needs "paths" or "search"')
    if decision.mode in ("ask", "answer") and not decision.text.strip():
        raise InvalidReply(f'mode "{decision.mode}" needs "text"')
    return decision


def decision_schema() -> dict[str, Any]:
    text, texts = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
    actions = [
        strict_object(
            action={"type": "string", "enum": [kind.__struct_config__.tag]},
            **{field: texts if field == "argv" else text for field in kind.__struct_fields__},
        )
        for kind in get_args(Action)
    ]
    return strict_object(
        mode={"type": "string", "enum": list(get_args(Mode))},
        text=text,
        actions={"type": "array", "items": {"anyOf": actions}},
        paths=texts,
        search=texts,
        more={"type": "boolean"},
    )
