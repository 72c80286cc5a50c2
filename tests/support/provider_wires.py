"""One turn of a scripted model, written in each wire format: whole, as events, or as an error.

`events` yields None in the middle of the reply. That is where a fault strikes.
"""

import base64
import json
import re
from dataclasses import dataclass, replace

from support.provider_gemini import Gemini
from support.provider_replies import ToolCall


@dataclass
class Turn:
    id: str
    model: str
    text: str
    tools: tuple[ToolCall, ...]
    stop: str  # "end", "tool", "length" or "refusal"
    tokens: tuple[int, int] | None
    extra_usage: dict
    thoughts: str = ""

    @property
    def pieces(self):
        """The text and each call, as turns of their own."""
        calls = [
            replace(self, id=f"{self.id}{n}", text="", tools=(tool,)) for n, tool in enumerate(self.tools)
        ]
        return [replace(self, tools=()), *calls] if self.text or not calls else calls

    @property
    def tool(self):
        return self.tools[0] if self.tools else None

    @property
    def halves(self):
        whole = self.arguments if self.tool else self.text
        return whole[: len(whole) // 2], whole[len(whole) // 2 :]

    @property
    def arguments(self):
        return (
            self.tool.arguments if isinstance(self.tool.arguments, str) else json.dumps(self.tool.arguments)
        )

    @property
    def signature(self):
        return base64.b64encode(f"signed {self.thoughts[:20]}".encode()).decode()


class Chat:
    content_type = "text/event-stream"

    def frame(self, event):
        return f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    def limit(self, body):
        return body.get("max_completion_tokens") or body.get("max_tokens")

    def error(self, code, message):
        kind = "server_error" if code >= 500 else "invalid_request_error"
        name = "rate_limit_exceeded" if code == 429 else None
        return {"error": {"message": message, "type": kind, "param": None, "code": name}}

    def stream_error(self, code, message):
        return self.error(code, message)

    def whole(self, turn):
        message = {"role": "assistant", "content": None, **self._say(turn.pieces[0], turn.text)}
        if turn.thoughts:
            message |= self._think(turn.thoughts, turn.signature)
        if turn.tools:
            message["tool_calls"] = [self._call(each, each.arguments) for each in turn.pieces if each.tool]
        choice = {"index": 0, "message": message, "finish_reason": self._finish(turn)}
        return self._envelope(turn, "chat.completion", [choice]) | self._usage(turn)

    def events(self, turn, body):
        if turn.thoughts:
            yield self._chunk(turn, {"role": "assistant", **self._think(turn.thoughts[:3], None)})
            yield self._chunk(turn, self._think(turn.thoughts[3:], turn.signature))
        for index, piece in enumerate(turn.pieces, -1 if turn.text else 0):
            first, second = piece.halves
            if piece.tool:
                opening = {"tool_calls": [{"index": index, **self._call(piece, first)}]}
                rest = {"tool_calls": [{"index": index, "function": {"arguments": second}}]}
            else:
                opening, rest = self._say(piece, first), self._say(piece, second)
            yield self._chunk(turn, {"role": "assistant", **opening})
            yield None
            yield self._chunk(turn, rest)
        yield self._chunk(turn, {}, self._finish(turn))
        if turn.tokens and self._wants_usage(body):
            yield self._envelope(turn, "chat.completion.chunk", []) | self._usage(turn)
        yield "[DONE]"

    def _wants_usage(self, body):
        return (body.get("stream_options") or {}).get("include_usage")

    def _think(self, thoughts, signature):
        return {"reasoning_content": thoughts}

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

    def _think(self, thoughts, signature):
        detail = {"type": "reasoning.text", "text": thoughts, "signature": signature, "index": 0}
        return {"reasoning": thoughts, "reasoning_details": [detail]}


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
        response = self._response(turn, "completed", [*self._thoughts(turn), *map(self._item, turn.pieces)])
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
        whole, thoughts = self.whole(turn), self._thoughts(turn)
        yield {"type": "response.created", "response": self._response(turn, "in_progress", [])}
        for item in thoughts:
            yield {"type": "response.output_item.added", "output_index": 0, "item": item}
            yield {"type": "response.output_item.done", "output_index": 0, "item": item}
        for index, piece in enumerate(turn.pieces, len(thoughts)):
            yield from self._piece_events(piece, index)
        yield {"type": f"response.{whole['status']}", "response": whole}

    def _thoughts(self, turn):
        item = {
            "type": "reasoning",
            "id": f"rs_{turn.id}",
            "summary": [],
            "encrypted_content": turn.signature,
        }
        return [item] if turn.thoughts else []

    def _piece_events(self, turn, index):
        item = self._item(turn)
        at = {"item_id": item["id"], "output_index": index}
        if turn.tool:
            field = "input" if "input" in item else "arguments"
            kind, empty = f"{item['type']}_{field}", {field: ""}
        else:
            kind, empty = item["content"][0]["type"], {"content": []}
            field = "refusal" if kind == "refusal" else "text"
            at |= {"content_index": 0, "logprobs": []}
        added = item | empty | {"status": "in_progress"}
        yield {"type": "response.output_item.added", "output_index": index, "item": added}
        if not turn.tool:
            yield {"type": "response.content_part.added", **at, "part": item["content"][0] | {field: ""}}
        yield {"type": f"response.{kind}.delta", **at, "delta": turn.halves[0]}
        yield None
        yield {"type": f"response.{kind}.delta", **at, "delta": turn.halves[1]}
        named = {"name": turn.tool.name} if turn.tool else {}
        yield {"type": f"response.{kind}.done", **at, **named, field: "".join(turn.halves)}
        if not turn.tool:
            yield {"type": "response.content_part.done", **at, "part": item["content"][0]}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}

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

    def _block(self, turn):
        if tool := turn.tool:
            return {"type": "tool_use", "id": f"toolu_{turn.id}", "name": tool.name, "input": tool.arguments}
        return {"type": "text", "text": turn.text}

    def _thoughts(self, turn):
        block = {"type": "thinking", "thinking": turn.thoughts, "signature": turn.signature}
        return [block] if turn.thoughts else []

    def whole(self, turn):
        blocks = [*self._thoughts(turn), *map(self._block, turn.pieces)]
        reasons = {"end": "end_turn", "tool": "tool_use", "length": "max_tokens", "refusal": "refusal"}
        message = {"id": f"msg_{turn.id}", "type": "message", "role": "assistant", "model": turn.model}
        message |= {"content": blocks, "stop_reason": reasons[turn.stop], "stop_sequence": None}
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
        yield {"type": "message_start", "message": start}
        for block in (thoughts := self._thoughts(turn)):
            empty = block | {"thinking": "", "signature": ""}
            yield {"type": "content_block_start", "index": 0, "content_block": empty}
            yield from (
                self._delta(0, f"{field}_delta", field, block[field]) for field in ("thinking", "signature")
            )
            yield {"type": "content_block_stop", "index": 0}
        for index, piece in enumerate(turn.pieces, len(thoughts)):
            kind, field = ("input_json_delta", "partial_json") if piece.tool else ("text_delta", "text")
            block = self._block(piece) | ({"input": {}} if piece.tool else {"text": ""})
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "ping"}
            yield self._delta(index, kind, field, piece.halves[0])
            yield None
            yield self._delta(index, kind, field, piece.halves[1])
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": whole["stop_reason"], "stop_sequence": None},
        } | end
        yield {"type": "message_stop"}

    def _delta(self, index, kind, field, piece):
        return {"type": "content_block_delta", "index": index, "delta": {"type": kind, field: piece}}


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
        return self._last(turn, turn.text, thinking=turn.thoughts)

    def events(self, turn, body):
        first, second = replace(turn, tools=()).halves
        yield self._line(turn, first, thinking=turn.thoughts)
        yield None
        yield self._line(turn, second)
        yield self._last(turn, "")

    def _line(self, turn, text, **fields):
        message = {"role": "assistant", "content": text} | {
            name: each for name, each in fields.items() if each
        }
        return {"model": turn.model, "message": message, "done": False}

    def _last(self, turn, text, **fields):
        calls = [{"function": {"name": tool.name, "arguments": tool.arguments}} for tool in turn.tools]
        counts = {"prompt_eval_count": turn.tokens[0], "eval_count": turn.tokens[1]} if turn.tokens else {}
        reason = "length" if turn.stop == "length" else "stop"
        line = self._line(turn, text, tool_calls=calls, **fields)
        return line | {"done": True, "done_reason": reason} | counts | turn.extra_usage


_WIRES = {
    "/v1/chat/completions": Chat(),
    "/v1/responses": Responses(),
    "/v1/messages": Messages(),
    "/api/v1/chat/completions": OpenRouter(),
    "/api/v1/responses": Responses(),
    "/api/v1/messages": Messages(),
    "/api/chat": Ollama(),
}


def wire_of(path):
    """The format in which a request to `path` is answered, if it asks for a reply."""
    gemini = re.fullmatch(r"/v1beta/models/[^:]+:(streamG|g)enerateContent", path)
    return Gemini() if gemini else _WIRES.get(path)
