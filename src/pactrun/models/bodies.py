"""Writing a request in each wire format, and in the dialect that a server turns out to speak. No I/O."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pactrun.models.call import Message, Request
from pactrun.models.failures import Failure
from pactrun.models.keys import Endpoint
from pactrun.models.providers import PROVIDERS

Body = dict[str, Any]

# What a provider wraps around a request: its chat template, and its own words about a schema.
FRAMING_TOKENS = 512
_SMALLEST_HALF = 500
# Servers for small models default to a temperature that suits chat, and that makes an edit a matter of luck.
_LOCAL_TEMPERATURE = 0.2
_CACHED = {"cache_control": {"type": "ephemeral"}}

_LIMITS = ("max_tokens", "max_completion_tokens")
_COMPLAINTS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "stream_options": r"stream_options|include_usage",
    "temperature": r"temperature",
    "schema": r"response_format|output_config|output format|schema|grammar|structured|requested param",
}
_TOO_LARGE = re.compile(r"too large|maximum|at most|exceed|less than|range", re.IGNORECASE)
_NOT_STRICT = {"oneOf", "allOf", "not", "if", "patternProperties", "prefixItems", "default", "discriminator"}


class Dialect(Struct, frozen=True):
    """What a server has refused so far."""

    refused: frozenset[str] = frozenset()
    max_output: int | None = None


def write_body(endpoint: Endpoint, name: str, request: Request, limit: int, dialect: Dialect) -> Body:
    wire = PROVIDERS[endpoint.provider].wire
    if request.schema and (
        "schema" in dialect.refused or (wire == "messages" and not is_strict(request.schema))
    ):
        request = _schema_in_words(request)
    if wire == "messages":
        return _messages(name, request, limit)
    if wire == "ollama":
        return _ollama(name, request, limit)
    return _chat(endpoint, name, request, limit, dialect)


def encode(body: Body) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def most_input_tokens(body: Body) -> int:
    """A bound and not an estimate: no tokenizer makes more than one token of a byte."""
    return len(encode(body)) + FRAMING_TOKENS


def limit_fields(endpoint: Endpoint) -> tuple[str, ...]:
    """The names of Chat's output limit. A compatible server may ignore either in silence, so it gets both."""
    if endpoint.provider == "openrouter":
        return ("max_tokens",)
    return ("max_completion_tokens",) if endpoint.provider == "openai" and endpoint.official else _LIMITS


def adapt(dialect: Dialect, body: Body, limit: int, failure: Failure) -> Dialect | None:
    """A dialect that avoids what `failure` complains of, or None if there is none."""
    if failure.status not in (400, 404, 422, 500, 501) or failure.kind == "credit":
        return None
    said = failure.detail
    if _TOO_LARGE.search(said) and re.search(rf"max_(completion_)?tokens|\b{limit}\b", said):
        return replace(dialect, max_output=limit // 2) if limit // 2 >= _SMALLEST_HALF else None
    if failure.kind == "context":
        return None
    optional = {"stream_options", "temperature"} & body.keys()
    if body.keys() >= set(_LIMITS):
        optional.update(_LIMITS)
    if body.keys() & {"response_format", "output_config", "format"}:
        optional.add("schema")
    # The first one named is the culprit; a later one is advice, or an echo of the request.
    text = f"{said} {failure.body}"
    named = [
        (found.start(), name) for name in optional if (found := re.search(_COMPLAINTS[name], text, re.I))
    ]
    return replace(dialect, refused=dialect.refused | {min(named)[1]}) if named else None


def is_strict(schema: dict[str, Any]) -> bool:
    """Whether providers can enforce `schema`: an object, and every object closed and fully required."""
    return schema.get("type") == "object" and "anyOf" not in schema and all(map(_closed, _nested(schema)))


def _closed(schema: dict[str, Any]) -> bool:
    if schema.keys() & _NOT_STRICT or not schema.keys() & {"type", "anyOf", "$ref", "enum", "const"}:
        return False
    if schema.get("type") != "object" and "properties" not in schema:
        return True
    required = set(schema.get("required", ())) == set(schema.get("properties", ()))
    return required and schema.get("additionalProperties") is False


def _nested(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in (*children, *schema.get("anyOf", ()), schema.get("items")):
        if isinstance(child, dict):
            yield from _nested(child)


def _schema_in_words(request: Request) -> Request:
    rule = (
        f"Reply with one JSON object, and nothing else, that fits this schema: {json.dumps(request.schema)}"
    )
    system = [message.text for message in request.messages if message.role == "system"]
    turns = [message for message in request.messages if message.role != "system"]
    return replace(request, schema=None, messages=(Message("system", "\n\n".join([*system, rule])), *turns))


def _plain(request: Request) -> list[Body]:
    return [{"role": message.role, "content": message.text} for message in request.messages]


def _with_cache_marks(request: Request) -> list[Body]:
    """Claude caches only what is marked, and charges more to write it.

    So the system prompt is marked, and the last message only once the conversation has proved to go on.
    """
    roles = [message.role for message in request.messages]
    marked = {
        index for index, role in enumerate(roles) if role == "system" and "system" not in roles[index + 1 :]
    }
    if "assistant" in roles:
        marked.add(len(roles) - 1)
    blocks = [
        # An empty text block is an error there.
        {"type": "text", "text": message.text if message.text.strip() else "(empty)"}
        | (_CACHED if index in marked else {})
        for index, message in enumerate(request.messages)
    ]
    return [{"role": role, "content": [block]} for role, block in zip(roles, blocks, strict=True)]


def _chat(endpoint: Endpoint, name: str, request: Request, limit: int, dialect: Dialect) -> Body:
    routed = endpoint.provider == "openrouter"
    messages = _with_cache_marks(request) if routed and name.startswith("anthropic/") else _plain(request)
    body: Body = {"model": name, "messages": messages, "stream": True}
    body |= dict.fromkeys(limit_fields(endpoint), limit)
    if routed:
        # Otherwise it may choose a host that ignores the schema or the limit.
        body["provider"] = {"require_parameters": True}
    else:
        body["stream_options"] = {"include_usage": True}
    if not routed and not endpoint.official:
        body["temperature"] = _LOCAL_TEMPERATURE
    if request.schema:
        schema = {"name": request.schema_name, "schema": request.schema, "strict": is_strict(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return {field: value for field, value in body.items() if field not in dialect.refused}


def _messages(name: str, request: Request, limit: int) -> Body:
    messages = _with_cache_marks(request)
    turns = [message for message in messages if message["role"] != "system"]
    body: Body = {"model": name, "messages": turns, "max_tokens": limit, "stream": True}
    if system := [message["content"][0] for message in messages if message["role"] == "system"]:
        body["system"] = system
    if request.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    return body


def _ollama(name: str, request: Request, limit: int) -> Body:
    body: Body = {
        "model": name,
        "messages": _plain(request),
        "stream": True,
        "truncate": False,
        "shift": False,
    }
    # A new size reloads the model, so sizes are powers of two. If this guess is short, the server says so.
    needed = len(encode(body)) // 3 + limit
    body["options"] = {"num_ctx": max(8192, 1 << needed.bit_length()), "num_predict": limit}
    return body | ({"format": request.schema} if request.schema else {})
