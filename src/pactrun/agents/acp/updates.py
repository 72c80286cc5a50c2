"""From an agent's stream of fragments to whole messages, tool calls and plans."""

import time
from collections import deque

from acp import schema

from pactrun.core.text import one_line
from pactrun.jobs.agent_updates import AgentUpdate, ToolState

_PAUSE = 1.5
_BOXES = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}


class Updates:
    """The session's thread fills it, and the engine's takes from `ready`."""

    def __init__(self) -> None:
        self.ready: deque[AgentUpdate] = deque()
        self.last_message = ""
        """What the agent has said since its last tool call began."""
        self._earlier = ""
        self._unsent, self._message_id, self._spoke_at = "", "", 0.0
        self._calls: dict[str, schema.ToolCallUpdate] = {}
        self._reported: dict[str, AgentUpdate] = {}

    @property
    def last_words(self) -> str:
        """An agent may sum up its work, and then tick off its plan with one more tool call."""
        return self.last_message.strip() or self._earlier

    @property
    def tool_calls(self) -> int:
        return len(self._calls)

    @property
    def busy(self) -> bool:
        """Whether a tool call has begun to run, and has not ended."""
        started = (name for name, last in self._reported.items() if last.state == "started")
        return any(self._calls[name].status == "in_progress" for name in started)

    def add(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text), message_id=name):
                if (name or "") != self._message_id and self.last_message:
                    self.flush()
                    self.last_message += "\n"
                self._message_id, self._spoke_at = name or "", time.monotonic()
                self._unsent += text
                self.last_message += text
            case schema.ToolCallStart() | schema.ToolCallProgress():
                call = self.merge(update)
                if call.status in ("in_progress", "completed", "failed"):
                    self.report(call, "started")
                if call.status == "completed":
                    self.report(call, "completed")
                elif call.status == "failed":
                    self.report(call, "failed", _result(call))
            case schema.AgentPlanUpdate(entries=entries) if entries:
                lines = (f"{_BOXES[each.status]} {one_line(each.content)}" for each in entries)
                self._add(AgentUpdate("plan", "\n".join(lines)))

    def merge(self, update: schema.ToolCall | schema.ToolCallUpdate) -> schema.ToolCallUpdate:
        """All that is known of a tool call. Each update has only what has changed."""
        name, fields = update.tool_call_id, schema.ToolCallUpdate.model_fields
        if name not in self._calls:
            self.begin_message()
        known = self._calls.get(name) or schema.ToolCallUpdate(tool_call_id=name)
        changes = {field: value for field in fields if (value := getattr(update, field, None)) is not None}
        self._calls[name] = known.model_copy(update=changes)
        return self._calls[name]

    def report(self, call: schema.ToolCallUpdate, state: ToolState, detail: str = "") -> None:
        """A call starts once and ends once, under the title that it had at its start."""
        name = call.tool_call_id
        last = self._reported.get(name)
        if (last.state if last else None) == (None if state == "started" else "started"):
            self._reported[name] = AgentUpdate(
                "tool", last.text if last else _title(call), name, state, detail
            )
            self._add(self._reported[name])

    def notice(self, text: str) -> None:
        self._add(AgentUpdate("notice", text))

    def begin_message(self) -> None:
        self.flush()
        self._earlier, self.last_message = self.last_words, ""

    def flush(self) -> None:
        text, self._unsent = self._unsent.strip(), ""
        if text:
            self.ready.append(AgentUpdate("message", text))

    def flush_after_a_pause(self) -> None:
        """Only at the end of a sentence: a secret that was cut in two would not be recognised."""
        if time.monotonic() - self._spoke_at > _PAUSE and self._unsent.endswith((*".!?:…", "\n")):
            self.flush()

    def _add(self, update: AgentUpdate) -> None:
        self.flush()
        self.ready.append(update)


def _title(call: schema.ToolCallUpdate) -> str:
    title = (call.title or "").removesuffix("{}") or call.name or call.kind or "a tool"
    if call.kind == "execute":
        command = call.raw_input.get("command") if isinstance(call.raw_input, dict) else None
        return f"$ {command if isinstance(command, str) else title}"
    path = call.locations[0].path.rpartition("/")[2] if call.locations else ""
    return title if path in title else f"{title} {path}"


def _result(call: schema.ToolCallUpdate) -> str:
    blocks = (each.content for each in call.content or () if isinstance(each, schema.ContentToolCallContent))
    return " ".join(block.text for block in blocks if isinstance(block, schema.TextContentBlock)).strip()
