"""What is asked of a model and what comes back, whichever provider serves it."""

from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from pactrun.core.errors import PactError, Unavailable
from pactrun.models.providers import Wire

Role = Literal["planner", "escalation", "verifier"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema for an object."""


class ToolCall(Struct, frozen=True):
    id: str
    """Unique in its conversation."""
    name: str
    arguments: str
    """JSON as the model wrote it, so it may be invalid. `core.replies.decode_arguments` checks it."""


class Thinking(Struct, frozen=True):
    """The signed or encrypted thoughts of a turn, which its provider wants back unchanged."""

    model: str
    wire: Wire
    parts: tuple[dict[str, Any], ...]
    """Opaque. Where their order matters, they hold the turn's text and calls as well."""


class Message(Struct, frozen=True, omit_defaults=True):
    """An assistant message with tool calls is followed at once by one tool message for each of them."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    thinking: Thinking | None = None
    tool_call_id: str | None = None
    is_error: bool = False
    """The tool failed. Not every format can mark that, so `text` says it too."""


class Request(Struct, frozen=True):
    messages: tuple[Message, ...]
    schema: dict[str, Any] | None = None
    """A JSON Schema for the reply. Providers that can enforce one do; callers still validate."""
    schema_name: str = "reply"
    max_output: int = 16_000
    """A model that spends this on thinking is asked again with more."""
    tools: tuple[Tool, ...] = ()
    effort: Effort | None = None
    timeout: float | None = None
    """Seconds that the model may take, over all tries. Waits between tries do not count."""

    @property
    def system(self) -> str:
        return "\n\n".join(message.text for message in self.messages if message.role == "system")

    @property
    def turns(self) -> tuple[Message, ...]:
        return tuple(message for message in self.messages if message.role != "system")


class Reply(Struct, frozen=True):
    model: str
    text: str
    """Without the model's thoughts."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: Decimal | None = None
    incomplete: Literal["length", "refusal"] | None = None
    """Set when the model stopped early. Then `text` is not an answer, and there are no tool calls."""
    tool_calls: tuple[ToolCall, ...] = ()
    thinking: Thinking | None = None

    @property
    def message(self) -> Message:
        """This reply as a turn of the next request."""
        return Message("assistant", self.text, self.tool_calls, self.thinking)


class CapReached(Unavailable):
    """The call's worst case does not fit under a cap, so it was not made."""

    code = "budget"

    def __init__(self, message: str, cap: Literal["job", "day", "tokens"]) -> None:
        super().__init__(message)
        self.cap = cap


class ProviderError(Unavailable):
    """The provider gave no reply, even after the retries that the failure allows."""

    code = "provider"

    def __init__(self, message: str, reset_in: float | None = None) -> None:
        """`reset_in` is the seconds until the provider has said that it will serve again."""
        super().__init__(message)
        self.reset_in = reset_in


class ProviderRefusal(ProviderError):
    """Waiting will not help: a person has to mend the key, the credit, the address or the model's name."""


class ToolsUnsupported(ProviderRefusal):
    """The model or its server has no tool calls. The same request without tools may work."""


class ContextTooLong(PactError):
    """The request is larger than the model's context. A shorter one may work."""

    code = "context_too_long"
