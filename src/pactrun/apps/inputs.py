"""An operation's typed parameters: checking the JSON that an agent gives for them, and describing it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, get_args

import msgspec

from pactrun.apps.errors import Problem, log
from pactrun.apps.values import Row
from pactrun.core.errors import UsageError
from pactrun.core.text import some

_DEEPEST = 32
_LOCAL = "#/$defs/{name}"


class Parameter(NamedTuple):
    name: str
    hint: Any
    default: Any
    """`...` if it has none."""


class Parsed(NamedTuple):
    arguments: dict[str, Any]
    stored: Row
    """The JSON that a plan shows and keeps. Parsing it gives the same arguments again."""
    secrets: tuple[str, ...] = ()
    """The values whose type says that they are secret."""


class Input(ABC):
    def __init__(self, operation: str) -> None:
        self.operation, self.title = operation, f"{operation}_input"

    def parse(self, given: Row) -> Parsed:
        for name, value in given.items():
            if flaw := _flaw(value):
                raise self._invalid(f"{some([name])} {flaw}")
        try:
            return self._parse(msgspec.json.encode(given))
        except UnicodeError as error:
            raise self._invalid(str(error)) from None

    def schema(self) -> dict[str, Any]:
        """The JSON Schema, with the object at the top, where tools need it."""
        parts = self.components(_LOCAL)
        top: dict[str, Any] = parts.pop(self.title)
        return top | {"$defs": parts} if parts else top

    @abstractmethod
    def components(self, reference: str) -> dict[str, Any]:
        """The schema, under `title`, and those that it refers to. `reference` has a place for `{name}`."""

    @abstractmethod
    def _parse(self, given: bytes) -> Parsed: ...

    def _invalid(self, reason: str) -> Problem:
        return Problem("invalid_input", f"{self.operation}: {reason.rstrip('.')}.")


def input_of(operation: str, parameters: list[Parameter]) -> Input:
    """Pydantic checks an input that has any type of Pydantic's in it, and msgspec every other."""
    kind = _PydanticInput if any(_is_pydantics(each.hint) for each in parameters) else _PlainInput

    def attempt(chosen: list[Parameter]) -> Input | None:
        try:
            made = kind(operation, chosen)
            made.schema()
        except (TypeError, RuntimeError):
            return None
        return made

    if made := attempt(parameters):
        return made
    unfit = [each for each in parameters if not attempt([each])] or parameters
    raise UsageError(
        f"{operation}: the type of {some(each.name for each in unfit)} has no JSON form."
        " Use plain types, dataclasses, msgspec structs or Pydantic models."
    )


def as_json(value: Any) -> Row:
    row: Row = msgspec.json.decode(msgspec.json.encode(value, enc_hook=_dumped))
    return row


class _PlainInput(Input):
    def __init__(self, operation: str, parameters: list[Parameter]) -> None:
        super().__init__(operation)
        fields: list[Any] = [each[:2] if each.default is ... else each for each in parameters]
        self._struct = msgspec.defstruct(self.title, fields, kw_only=True, forbid_unknown_fields=True)

    def components(self, reference: str) -> dict[str, Any]:
        return msgspec.json.schema_components([self._struct], ref_template=reference)[1]

    def _parse(self, given: bytes) -> Parsed:
        try:
            parsed = msgspec.json.decode(given, type=self._struct)
        except msgspec.ValidationError as error:
            raise self._invalid(str(error)) from None
        return Parsed(msgspec.structs.asdict(parsed), as_json(parsed))


class _PydanticInput(Input):
    def __init__(self, operation: str, parameters: list[Parameter]) -> None:
        import pydantic

        super().__init__(operation)
        fields: dict[str, Any] = {each.name: (each.hint, each.default) for each in parameters}
        config = pydantic.ConfigDict(extra="forbid", protected_namespaces=())
        self._model = pydantic.create_model(self.title, __config__=config, **fields)

    def components(self, reference: str) -> dict[str, Any]:
        schema = self._model.model_json_schema(ref_template=reference.format(name="{model}"))
        return dict(schema.pop("$defs", {})) | {self.title: schema}

    def _parse(self, given: bytes) -> Parsed:
        import pydantic

        try:
            arguments = dict(self._model.model_validate_json(given))
        except pydantic.ValidationError as error:
            # Its own text quotes the values, which may be secret.
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise self._invalid(some(faults)) from None
        except Exception:
            log.exception("A validator of %s failed", self.operation)
            raise self._invalid("a validator failed. The application's log says why") from None
        # What was given is kept, since a dump would set the fields that `exclude_unset` must leave out.
        return Parsed(arguments, msgspec.json.decode(given), tuple(_secrets(arguments)))


def _is_pydantics(hint: Any) -> bool:
    kind = hint if isinstance(hint, type) else type(hint)
    return (
        hasattr(kind, "__get_pydantic_core_schema__")
        or hasattr(kind, "__pydantic_core_schema__")
        or kind.__module__.startswith(("pydantic", "annotated_types"))
        or any(map(_is_pydantics, get_args(hint)))
    )


def _secrets(value: Any) -> Iterator[str]:
    if hasattr(value, "get_secret_value"):
        secret = value.get_secret_value()
        yield secret.decode(errors="replace") if isinstance(secret, bytes) else str(secret)
    elif isinstance(value, Mapping) or hasattr(value, "model_fields_set"):
        yield from _secrets(list(dict(value).values()))
    elif isinstance(value, list | tuple | set):
        for item in value:
            yield from _secrets(item)


def _dumped(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"A {type(value).__name__} has no JSON form.")
    return value.model_dump(mode="json")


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
