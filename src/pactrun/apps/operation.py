"""An application's function, with its typed input and its guarantees."""

import inspect
import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum
from itertools import count
from typing import Any, get_type_hints

import msgspec
from sqlalchemy import ClauseElement, Executable, text

from pactrun.apps.capture import Capture
from pactrun.apps.effects import Change, Message, Row
from pactrun.apps.errors import Problem
from pactrun.core.errors import UsageError

Query = str | Executable
Never = Query | Callable[[Change], bool]

_DEEPEST = 32
_PLAIN = (str, int, float, Decimal, Enum, list)


class Run:
    """What stays the same between the preview and the commit. Ask for it with a parameter of this type."""

    def __init__(self, plan: str, by: str, now: datetime, outbox: list[Message]) -> None:
        self.by, self.now = by, now
        self._plan, self._outbox, self._numbers = plan, outbox, count()

    def uuid(self) -> uuid.UUID:
        """A new id, and the same one in every run of this plan. It is no secret."""
        return uuid.uuid5(uuid.NAMESPACE_URL, f"urn:pactrun:plan:{self._plan}:{next(self._numbers)}")

    def send(self, topic: str, /, **payload: Any) -> None:
        """Put a message in the outbox, if and when the plan is committed."""
        self._outbox.append(Message(f"{self._plan}-{len(self._outbox):06}", topic, as_json(payload)))


@dataclass(frozen=True)
class Operation:
    name: str
    title: str
    description: str
    function: Callable[..., Any]
    input: type[msgspec.Struct]
    run_parameters: tuple[str, ...]
    protect: tuple[str, ...]
    never: Mapping[str, Never]
    ensure: Mapping[str, Query]
    step_up: bool
    lasts: timedelta
    verify: Callable[[Capture, list[Change]], list[str]] = field(default=lambda capture, changes: [])
    """Further broken guarantees, for Pact's own operations."""

    def parse(self, given: Any) -> dict[str, Any]:
        try:
            parsed = msgspec.json.decode(msgspec.json.encode(given), type=self.input)
            plain = as_json(parsed)
        except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
            raise Problem("invalid_input", f"{self.name}: {error}.") from None
        for name, value in plain.items():
            if flaw := _flaw(value):
                raise Problem("invalid_input", f"{self.name}: {name} {flaw}.")
        return msgspec.structs.asdict(parsed)

    def schema(self) -> dict[str, Any]:
        """The input's JSON Schema, with the object at the top, where tools need it."""
        _, parts = msgspec.json.schema_components([self.input])
        top: dict[str, Any] = parts.pop(self.input.__name__)
        return top | {"$defs": parts} if parts else top

    def guarantees(self) -> list[str]:
        return [
            *(f"Nothing in {resource} changes." for resource in self.protect),
            *(f"It will never {sentence}." for sentence in self.never),
        ]

    def rules(self) -> list[Any]:
        """All that an approval relies on. If it changes, so has the plan."""
        queries = [
            _spelt(rule) for rule in (*self.never.values(), *self.ensure.values()) if not callable(rule)
        ]
        return [self.guarantees(), list(self.ensure), queries, self.step_up]


def read_function(function: Callable[..., Any], **guarantees: Any) -> Operation:
    name = function.__name__
    parameters = list(inspect.signature(function).parameters.values())
    if not re.fullmatch(r"[A-Za-z]\w{0,50}", name, re.ASCII) or name == "reversal":
        raise UsageError(
            f'"{name}" cannot name an operation, since it becomes the name of a tool. Rename it.'
        )
    if not parameters:
        raise UsageError(f"{name} must take a session as its first parameter.")
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    run_parameters = []
    for each in parameters[1:]:
        if each.name not in hints or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise UsageError(
                f"{name}: {each.name} must be a named parameter with a type, such as {each.name}: int."
            )
        if hints[each.name] is Run:
            run_parameters.append(each.name)
        elif each.default is each.empty:
            fields.append((each.name, hints[each.name]))
        else:
            fields.append((each.name, hints[each.name], each.default))
    description = inspect.getdoc(function) or name.replace("_", " ").capitalize()
    operation = Operation(
        name,
        description.partition("\n")[0].rstrip("."),
        description,
        function,
        msgspec.defstruct(f"{name}_input", fields, kw_only=True, forbid_unknown_fields=True),
        tuple(run_parameters),
        **guarantees,
    )
    try:
        operation.schema()
    except TypeError:
        raise UsageError(
            f"{name}: a parameter's type has no JSON form. Use plain types, dataclasses or msgspec structs."
        ) from None
    return operation


def statement(query: Query, arguments: Row) -> Executable:
    """Bound from their values, parameters get a type, so that SQLite takes a Decimal or a UUID."""
    if not isinstance(query, str):
        return query
    named = text(query).compile().params
    return text(query).bindparams(**{name: arguments[name] for name in named if name in arguments})


def as_json(value: Any) -> Row:
    row: Row = msgspec.json.decode(msgspec.json.encode(value))
    return row


def _spelt(query: Query) -> str:
    """The text of a select() has only placeholders for its constants."""
    if isinstance(query, ClauseElement):
        compiled = query.compile()
        # A constant may be worked out when the process starts, as a time is. Only plain ones are rules.
        return f"{compiled} {[value for value in compiled.params.values() if isinstance(value, _PLAIN)]}"
    return str(query)


def _flaw(value: Any, depth: int = 0) -> str | None:
    """Why a database could not store `value`, or a plan could not show it."""
    if depth > _DEEPEST:
        return f"is nested more than {_DEEPEST} deep"
    if isinstance(value, dict | list):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return next(filter(None, (_flaw(item, depth + 1) for item in items)), None)
    if isinstance(value, str) and "\0" in value:
        return "holds a NUL"
    return "holds a number beyond 64 bits" if isinstance(value, int) and abs(value) >= 1 << 63 else None
