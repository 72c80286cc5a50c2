"""Reading each wire format's replies: the text, how it ended, and what it used. No I/O.

A reader takes one JSON document at a time, an event of a stream or a whole reply. It reports usage only
once the provider has given the final count, since a partial one would settle a call for too little.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pactrun.models.providers import Wire
from pactrun.models.rates import Usage

Document = dict[str, Any]
Ending = Literal["complete", "length", "refusal"]


class Reading(Struct):
    text: list[str] = []
    ending: Ending | None = None
    """None until the provider has said that the reply is over."""
    usage: Usage | None = None
    error: Any = None
    held: Document = {}
    """What a reader must remember between events."""


_COMPLETE = {
    "stop",
    "end_turn",
    "stop_sequence",
    "eos",
    "eos_token",
    "tool_calls",
    "tool_use",
    "function_call",
    "pause_turn",
}
_REFUSED = {"content_filter", "refusal", "schema_enforcement_failed"}


def _ending(reason: str | None) -> Ending:
    """Providers keep inventing reasons to stop early, so one that is not known to be good is not."""
    return "complete" if not reason or reason in _COMPLETE else "refusal" if reason in _REFUSED else "length"


def _chat(reading: Reading, document: Document) -> None:
    for choice in document.get("choices") or ():
        message = choice.get("delta") or choice.get("message") or {}
        reading.text += _texts(message.get("content")) + _texts(message.get("refusal"))
        if message.get("refusal"):
            reading.held["refused"] = True
        reason = choice.get("finish_reason")
        if choice.get("error") or reason in ("error", "abort"):
            reading.error = reading.error or choice.get("error") or "the model stopped with an error"
        elif reason or ("message" in choice and "delta" not in choice):
            reading.ending = "refusal" if "refused" in reading.held else _ending(reason)
    if (usage := document.get("usage")) and (reading.ending or reading.error):
        reading.usage = _openai_usage(usage, "prompt_tokens", "completion_tokens")


def _responses(reading: Reading, document: Document) -> None:
    """Only the gateway speaks this format, and it has no use for the text."""
    if document.get("type") == "error":
        reading.error = reading.error or document
    response = document.get("response") or document
    status = response.get("status")
    if document.get("type") == "response.completed" or (status == "completed" and "output" in response):
        reading.ending = "complete"
    elif status == "incomplete":
        reading.ending = _ending((response.get("incomplete_details") or {}).get("reason") or "unstated")
    elif status == "failed" and "output" in response:
        reading.error = response.get("error") or "the response failed"
    if (usage := response.get("usage")) and (reading.ending or reading.error):
        reading.usage = _openai_usage(usage, "input_tokens", "output_tokens")


def _messages(reading: Reading, document: Document) -> None:
    held, kind = reading.held, document.get("type")
    if kind == "message_start":
        # Its output count is a placeholder. Later counts are cumulative: they replace, and do not add.
        held.update(document["message"].get("usage") or {}, output_tokens=None)
    elif kind == "content_block_start":
        reading.text += _texts([document["content_block"]])
    elif kind == "content_block_delta":
        reading.text += _texts(document["delta"].get("text"))
    elif kind in ("message_delta", "message"):
        reading.text += _texts(document.get("content"))
        held["stop_reason"] = document.get("delta", document).get("stop_reason")
        held.update(
            (name, value) for name, value in (document.get("usage") or {}).items() if value is not None
        )
    if kind in ("message_stop", "message"):
        reading.ending = _ending(held.get("stop_reason"))
        read, written = held.get("cache_read_input_tokens"), held.get("cache_creation_input_tokens")
        plain = held.get("input_tokens")
        reading.usage = _usage(
            plain + (read or 0) + (written or 0) if isinstance(plain, int) else None,
            held.get("output_tokens"),
            (read, written, (held.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")),
            _reported_cost(held),
        )


def _ollama(reading: Reading, document: Document) -> None:
    reading.text += _texts((document.get("message") or {}).get("content"))
    if document.get("done"):
        reading.ending = _ending(document.get("done_reason"))
        reading.usage = _usage(document.get("prompt_eval_count"), document.get("eval_count"))


READERS: dict[Wire, Callable[[Reading, Document], None]] = {
    "chat": _chat,
    "responses": _responses,
    "messages": _messages,
    "ollama": _ollama,
}


def _texts(content: Any) -> list[str]:
    if isinstance(content, list):
        return [str(part["text"]) for part in content if part.get("type") == "text"]
    return [content] if isinstance(content, str) else []


def _openai_usage(usage: Document, inputs: str, outputs: str) -> Usage | None:
    details = usage.get(f"{inputs}_details") or {}
    cache = (details.get("cached_tokens"), details.get("cache_write_tokens"))
    return _usage(usage.get(inputs), usage.get(outputs), cache, _reported_cost(usage))


def _usage(
    inputs: Any, outputs: Any, cache: tuple[Any, ...] = (), cost: Decimal | None = None
) -> Usage | None:
    counts: list[Any] = [inputs, outputs, *(count or 0 for count in cache)]
    # No call has no input: a server that says so is not counting.
    if not all(isinstance(count, int) and 0 <= count < 10**12 for count in counts) or not (inputs or cost):
        return None
    return replace(Usage(inputs, outputs, *counts[2:]), reported_usd=cost)


def _reported_cost(usage: Document) -> Decimal | None:
    cost = _money(usage.get("cost"))
    if cost is None or usage.get("is_byok") is False:
        return cost
    # With the user's own provider key, `cost` is only OpenRouter's fee.
    return cost + (_money((usage.get("cost_details") or {}).get("upstream_inference_cost")) or 0)


def _money(value: Any) -> Decimal | None:
    return Decimal(value) if isinstance(value, int | Decimal) and 0 <= value < 10**9 else None
