"""A model's reply is only data: one JSON object, validated before anything looks at it."""

import json
import re
from typing import Any, TypeVar

import msgspec

T = TypeVar("T", bound=msgspec.Struct)

_EMPTY: tuple[object, ...] = (None, "", [], {})


class InvalidReply(Exception):
    """Its message goes back to the model."""


def decode_reply(reply: str, shape: type[T]) -> T:
    """The object in `reply`. Models without enforced schemas wrap it in a fence or a sentence."""
    text = re.sub(r"\A\s*<think>.*?</think>", "", reply, flags=re.DOTALL)
    start = re.search(r'\{\s*"', text)
    if not start:
        raise InvalidReply("it holds no JSON object")
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        if re.search(r'\{\s*"', text[end:]):
            raise InvalidReply("it holds more than one JSON object")
        # A field that is not used may be empty in any way. One that is required stays, to be judged.
        optional = {field.name for field in msgspec.structs.fields(shape) if not field.required}
        present = {key: item for key, item in value.items() if not (key in optional and item in _EMPTY)}
        return msgspec.json.decode(msgspec.json.encode(present), type=shape, strict=False)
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
