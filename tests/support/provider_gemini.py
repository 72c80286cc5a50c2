"""One turn of a scripted model in Gemini's format, as `provider_wires` has it for the others."""

import json

_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


class Gemini:
    content_type = "text/event-stream"

    def frame(self, event):
        return f"data: {json.dumps(event)}\r\n\r\n"

    def limit(self, body):
        return body.get("generationConfig", {}).get("maxOutputTokens")

    def error(self, code, message):
        return {"error": {"code": code, "message": message, "status": _STATUSES.get(code, "UNKNOWN")}}

    stream_error = error

    def whole(self, turn):
        return self._last(turn, [*self._thoughts(turn), *self._parts(turn, turn.text)])

    def events(self, turn, body):
        first, second = turn.text[: len(turn.text) // 2], turn.text[len(turn.text) // 2 :]
        # Every chunk carries a running count.
        running = {"usageMetadata": {"promptTokenCount": turn.tokens[0]}} if turn.tokens else {}
        yield self._chunk(turn, [*self._thoughts(turn), {"text": first}]) | running
        yield None
        yield self._last(turn, self._parts(turn, second))

    def _thoughts(self, turn):
        return [{"text": turn.thoughts, "thought": True}] if turn.thoughts else []

    def _parts(self, turn, text):
        calls = [{"functionCall": {"name": tool.name, "args": tool.arguments}} for tool in turn.tools]
        if calls and turn.thoughts:
            calls[0]["thoughtSignature"] = turn.signature
        return calls if calls and not text else [{"text": text}, *calls]

    def _chunk(self, turn, parts, **ending):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **ending}
        return {"candidates": [candidate], "modelVersion": turn.model, "responseId": turn.id}

    def _last(self, turn, parts):
        reason = {"length": "MAX_TOKENS", "refusal": "SAFETY"}.get(turn.stop, "STOP")
        chunk = self._chunk(turn, parts, finishReason=reason)
        if turn.tokens:
            thought = len(turn.thoughts) // 4
            chunk["usageMetadata"] = {
                "promptTokenCount": turn.tokens[0],
                "candidatesTokenCount": turn.tokens[1] - thought,
                "thoughtsTokenCount": thought,
                "totalTokenCount": sum(turn.tokens),
            } | turn.extra_usage
        return chunk
