"""One turn of a scripted model, written in each wire format: whole, as events, or as an error.

`events` yields None once, in the middle of the reply. That is where a fault strikes.
"""

import json
from dataclasses import dataclass

from support.provider_replies import ToolCall


@dataclass
class Turn:
    id: str
    model: str
    text: str
    tool: ToolCall | None
    stop: str  # "end", "tool", "length" or "refusal"
    tokens: tuple[int, int] | None
    extra_usage: dict

    @property
    def halves(self):
        whole = self.arguments if self.tool else self.text
        return whole[: len(whole) // 2], whole[len(whole) // 2 :]

    @property
    def arguments(self):
        return (
            self.tool.arguments if isinstance(self.tool.arguments, str) else json.dumps(self.tool.arguments)
        )


class Chat:
    content_type = "text/event-stream"

    def frame(self, event):
        return f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    def limit(self, body):
        return body.get("max_completion_tokens") or body.get("max_tokens")

    def error(self, code, message):
        kind = "server_error" if code >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def stream_error(self, code, message):
        return self.error(code, message)

    def whole(self, turn):
        message = {"role": "assistant", "content": None, **self._say(turn, turn.text)}
        if turn.tool:
            message["tool_calls"] = [self._call(turn, turn.arguments)]
        choice = {"index": 0, "message": message, "finish_reason": self._finish(turn)}
        return self._envelope(turn, "chat.completion", [choice]) | self._usage(turn)

    def events(self, turn, body):
        first, second = turn.halves
        if turn.tool:
            opening = {"tool_calls": [{"index": 0, **self._call(turn, first)}]}
            rest = {"tool_calls": [{"index": 0, "function": {"arguments": second}}]}
        else:
            opening, rest = self._say(turn, first), self._say(turn, second)
        yield self._chunk(turn, {"role": "assistant", **opening})
        yield None
        yield self._chunk(turn, rest)
        yield self._chunk(turn, {}, self._finish(turn))
        if turn.tokens and self._wants_usage(body):
            yield self._envelope(turn, "chat.completion.chunk", []) | self._usage(turn)
        yield "[DONE]"

    def _wants_usage(self, body):
        return (body.get("stream_options") or {}).get("include_usage")

    def _say(self, turn, text):
        return {} if turn.tool else {"refusal" if turn.stop == "refusal" else "content": text}

    def _call(self, turn, arguments):
        function = {"name": turn.tool.name, "arguments": arguments}
        return {"id": f"call_{turn.id}", "type": "function", "function": function}

    def _finish(self, turn):
        return {"tool": "tool_calls", "length": "length"}.get(turn.stop, "stop")

    def _chunk(self, turn, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return self._envelope(turn, "chat.completion.chunk", [choice])

    def _envelope(self, turn, kind, choices):
        return {
            "id": f"chatcmpl-{turn.id}",
            "object": kind,
            "created": 1,
            "model": turn.model,
            "choices": choices,
        }

    def _usage(self, turn):
        if not turn.tokens:
            return {}
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        return {"usage": dict(zip(names, (*turn.tokens, sum(turn.tokens)), strict=True)) | turn.extra_usage}


class OpenRouter(Chat):
    def frame(self, event):
        return ": OPENROUTER PROCESSING\n\n" + super().frame(event)

    def error(self, code, message):
        return {"error": {"code": code, "message": message}}

    def stream_error(self, code, message):
        choice = {"index": 0, "delta": {"content": ""}, "finish_reason": "error"}
        return {"object": "chat.completion.chunk", "choices": [choice], **self.error(code, message)}

    def _wants_usage(self, body):
        return True


class Responses(Chat):
    def frame(self, event):
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"

    def limit(self, body):
        return body.get("max_output_tokens")

    def stream_error(self, code, message):
        return {
            "type": "error",
            "code": "server_error",
            "message": message,
            "param": None,
            "sequence_number": 9,
        }

    def whole(self, turn):
        response = self._response(turn, "completed", [self._item(turn)])
        if turn.stop == "length":
            response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        if turn.tokens:
            response["usage"] = {
                "input_tokens": turn.tokens[0],
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": turn.tokens[1],
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": sum(turn.tokens),
            } | turn.extra_usage
        return response

    def events(self, turn, body):
        for number, event in enumerate(self._events(turn)):
            yield event and event | {"sequence_number": number}

    def _events(self, turn):
        item, whole = self._item(turn), self.whole(turn)
        at = {"item_id": item["id"], "output_index": 0}
        yield {"type": "response.created", "response": self._response(turn, "in_progress", [])}
        if turn.tool:
            field = "input" if "input" in item else "arguments"
            kind, empty = f"{item['type']}_{field}", {field: ""}
        else:
            kind, empty = item["content"][0]["type"], {"content": []}
            field = "refusal" if kind == "refusal" else "text"
            at |= {"content_index": 0, "logprobs": []}
        added = item | empty | {"status": "in_progress"}
        yield {"type": "response.output_item.added", "output_index": 0, "item": added}
        if not turn.tool:
            yield {"type": "response.content_part.added", **at, "part": item["content"][0] | {field: ""}}
        yield {"type": f"response.{kind}.delta", **at, "delta": turn.halves[0]}
        yield None
        yield {"type": f"response.{kind}.delta", **at, "delta": turn.halves[1]}
        named = {"name": turn.tool.name} if turn.tool else {}
        yield {"type": f"response.{kind}.done", **at, **named, field: "".join(turn.halves)}
        if not turn.tool:
            yield {"type": "response.content_part.done", **at, "part": item["content"][0]}
        yield {"type": "response.output_item.done", "output_index": 0, "item": item}
        yield {"type": f"response.{whole['status']}", "response": whole}

    def _item(self, turn):
        item = {"id": f"item_{turn.id}", "status": "completed"}
        if tool := turn.tool:
            item |= {"call_id": f"call_{turn.id}", "name": tool.name}
            item |= {"namespace": tool.namespace} if tool.namespace else {}
            if isinstance(tool.arguments, str):
                return item | {"type": "custom_tool_call", "input": tool.arguments}
            return item | {"type": "function_call", "arguments": turn.arguments}
        part = {"type": "output_text", "text": turn.text, "annotations": []}
        if turn.stop == "refusal":
            part = {"type": "refusal", "refusal": turn.text}
        return item | {"type": "message", "role": "assistant", "content": [part]}

    def _response(self, turn, status, output):
        return {
            "id": f"resp_{turn.id}",
            "object": "response",
            "created_at": 1,
            "model": turn.model,
            "status": status,
            "error": None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }


class Messages(Responses):
    def limit(self, body):
        return body.get("max_tokens")

    def error(self, code, message):
        kinds = {
            401: "authentication",
            402: "billing",
            404: "not_found",
            429: "rate_limit",
            529: "overloaded",
        }
        kind = kinds.get(code, "api" if code >= 500 else "invalid_request")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": message}}

    stream_error = error

    def whole(self, turn):
        block = {"type": "text", "text": turn.text}
        if tool := turn.tool:
            block = {"type": "tool_use", "id": f"toolu_{turn.id}", "name": tool.name, "input": tool.arguments}
        reasons = {"end": "end_turn", "tool": "tool_use", "length": "max_tokens", "refusal": "refusal"}
        message = {"id": f"msg_{turn.id}", "type": "message", "role": "assistant", "model": turn.model}
        message |= {"content": [block], "stop_reason": reasons[turn.stop], "stop_sequence": None}
        if turn.tokens:
            message["usage"] = {
                "input_tokens": turn.tokens[0],
                "output_tokens": turn.tokens[1],
            } | turn.extra_usage
        return message

    def events(self, turn, body):
        whole = self.whole(turn)
        start, end = whole | {"content": [], "stop_reason": None}, {}
        if turn.tokens:
            start["usage"] = whole["usage"] | {"output_tokens": 1}
            end["usage"] = {"output_tokens": whole["usage"]["output_tokens"]}
        kind, field = ("input_json_delta", "partial_json") if turn.tool else ("text_delta", "text")
        block = whole["content"][0] | ({"input": {}} if turn.tool else {"text": ""})
        yield {"type": "message_start", "message": start}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "ping"}
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": kind, field: turn.halves[0]}}
        yield None
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": kind, field: turn.halves[1]}}
        yield {"type": "content_block_stop", "index": 0}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": whole["stop_reason"], "stop_sequence": None},
        } | end
        yield {"type": "message_stop"}


class Ollama:
    content_type = "application/x-ndjson"

    def frame(self, event):
        return json.dumps(event) + "\n"

    def limit(self, body):
        return body.get("options", {}).get("num_predict")

    def error(self, code, message):
        return {"error": message}

    stream_error = error

    def whole(self, turn):
        return self._last(turn, turn.text)

    def events(self, turn, body):
        yield self._line(turn, turn.halves[0])
        yield None
        yield self._line(turn, turn.halves[1])
        yield self._last(turn, "")

    def _line(self, turn, text):
        return {"model": turn.model, "message": {"role": "assistant", "content": text}, "done": False}

    def _last(self, turn, text):
        counts = {"prompt_eval_count": turn.tokens[0], "eval_count": turn.tokens[1]} if turn.tokens else {}
        reason = "length" if turn.stop == "length" else "stop"
        return self._line(turn, text) | {"done": True, "done_reason": reason} | counts | turn.extra_usage


WIRES = {
    "/v1/chat/completions": Chat(),
    "/v1/responses": Responses(),
    "/v1/messages": Messages(),
    "/api/v1/chat/completions": OpenRouter(),
    "/api/v1/responses": Responses(),
    "/api/v1/messages": Messages(),
    "/api/chat": Ollama(),
}
