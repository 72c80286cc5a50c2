"""A model's reply is only data: one JSON object, validated before anything looks at it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec

T = TypeVar("T", bound=msgspec.Struct)

_EMPTY: tuple[object, ...] = (None, "", [], {})
_DECODER = json.JSONDecoder(strict=False)
_OBJECT = re.compile(r'\{\s*"')
_THOUGHT_TAGS = (
    *((f"<{name}>", f"</{name}>") for name in ("think", "thinking", "thought", "reasoning", "seed:think")),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel>thought", "<channel|>"),
)
# Some chat templates write the opening tag themselves. No valid JSON string holds the tag in these places.
_UNOPENED = re.compile(r'^</think>|</think>(?=[ \t]*\n|\s*\{\s*"\w)', re.MULTILINE)


class InvalidReply(Exception):
    """Its message goes back to the model."""


def split_thoughts(reply: str) -> tuple[str, str]:
    """The thoughts that a server left at the start of `reply`, and the rest."""
    for opening, closing in _THOUGHT_TAGS:
        if (text := reply.lstrip()).startswith(opening):
            thoughts, _, rest = text.removeprefix(opening).partition(closing)
            return thoughts, rest.lstrip()
    if (end := _UNOPENED.search(reply)) and "<think>" not in reply[: end.start()]:
        return reply[: end.start()], reply[end.end() :].lstrip()
    return "", reply


def closing_object(thoughts: str) -> str:
    """The JSON object with which `thoughts` end, or "". One that they go on from is only a draft."""
    text = thoughts.rstrip().removesuffix("```").rstrip()
    for start in _OBJECT.finditer(text):
        with suppress(ValueError, RecursionError):
            if _DECODER.raw_decode(text, start.start())[1] == len(text):
                return text[start.start() :]
    return ""


def decode_reply(reply: str, shape: type[T]) -> T:
    """The object in `reply`. Models without enforced schemas wrap it in a fence or a sentence."""
    text = split_thoughts(reply)[1]
    if not (start := _OBJECT.search(text)):
        raise InvalidReply("it holds no JSON object")
    with _invalid_on_error():
        value, end = _DECODER.raw_decode(text, start.start())
        if _OBJECT.search(text, end):
            raise InvalidReply("it holds more than one JSON object")
        return _shaped(value, shape)


def decode_arguments(arguments: str, shape: type[T]) -> T:
    """The arguments of a tool call."""
    with _invalid_on_error():
        if not isinstance(value := _DECODER.decode(arguments), dict):
            raise InvalidReply("the arguments are not a JSON object")
        return _shaped(value, shape)


def _shaped(value: dict[str, Any], shape: type[T]) -> T:
    # A field that is not used may be empty in any way. One that is required stays, to be judged.
    optional = {field.name for field in msgspec.structs.fields(shape) if not field.required}
    present = {key: item for key, item in value.items() if not (key in optional and item in _EMPTY)}
    return msgspec.json.decode(msgspec.json.encode(present), type=shape, strict=False)


@contextmanager
def _invalid_on_error() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InvalidReply(str(error)) from None


def strict_object(**properties: Any) -> dict[str, Any]:
    """A JSON Schema in the form that providers can enforce: all properties required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
