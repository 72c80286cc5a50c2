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
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from sqlalchemy import ClauseElement, Executable, text

from pactrun.apps.capture import Capture
from pactrun.apps.effects import Change, Message
from pactrun.apps.inputs import Input, Parameter, as_json, input_of
from pactrun.apps.values import Row
from pactrun.core.errors import UsageError

Query = str | Executable
Never = Query | Callable[[Change], bool]

_PLAIN = (str, int, float, Decimal, Enum, list)


class Run:
    """What stays the same between the preview and the commit. Ask for it with a parameter of this type.

    It has the time as `now`, the proposer as `by`, and `send(topic, **payload)` for the outbox. `uuid()`
    gives ids that follow from the plan's id, so they are not secret.
    """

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
    session: Any
    """The type of its first parameter."""
    input: Input
    run_parameters: tuple[str, ...]
    protect: tuple[str, ...]
    never: Mapping[str, Never]
    ensure: Mapping[str, Query]
    step_up: bool
    lasts: timedelta
    verify: Callable[[Capture, list[Change]], list[str]] = field(default=lambda capture, changes: [])
    """Further broken guarantees, for Pact's own operations."""
    checks_its_reads: bool = False
    """It refuses by itself if its rows have moved, so its queries are not recorded or compared."""

    def takes(self, session: type) -> bool:
        """Whether its first parameter has this type, or a subclass such as SQLModel's session."""
        return isinstance(self.session, type) and issubclass(self.session, session)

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
    try:
        hints = get_type_hints(function, include_extras=True)
    except NameError as error:
        raise UsageError(f"{name}: {error}. Import its types outside TYPE_CHECKING.") from None
    given, run_parameters = [], []
    for each in parameters[1:]:
        if each.name not in hints or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise UsageError(
                f"{name}: {each.name} must be a named parameter with a type, such as {each.name}: int."
            )
        if hints[each.name] is Run:
            run_parameters.append(each.name)
        else:
            default = ... if each.default is each.empty else each.default
            given.append(Parameter(each.name, hints[each.name], default))
    description = inspect.getdoc(function) or name.replace("_", " ").capitalize()
    session = hints.get(parameters[0].name)
    return Operation(
        name,
        description.partition("\n")[0].rstrip("."),
        description,
        function,
        get_args(session)[0] if get_origin(session) is Annotated else session,
        input_of(name, given),
        tuple(run_parameters),
        **guarantees,
    )


def bindable(arguments: Row) -> Row:
    """What a guarantee's query may name: each parameter, and a model's field as `item_name`."""
    models = {name: value for name, value in arguments.items() if hasattr(value, "model_fields_set")}
    return {f"{name}_{field}": value for name, model in models.items() for field, value in model} | arguments


def statement(query: Query, arguments: Row) -> Executable:
    """Bound from their values, parameters get a type, so that SQLite takes a Decimal or a UUID."""
    if not isinstance(query, str):
        return query
    named = text(query).compile().params
    return text(query).bindparams(**{name: arguments[name] for name in named if name in arguments})


def _spelt(query: Query) -> str:
    """The text of a select() has only placeholders for its constants."""
    if isinstance(query, ClauseElement):
        compiled = query.compile()
        # A constant may be worked out when the process starts, as a time is. Only plain ones are rules.
        return f"{compiled} {[value for value in compiled.params.values() if isinstance(value, _PLAIN)]}"
    return str(query)
