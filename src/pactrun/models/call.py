"""What is asked of a model and what comes back, whichever provider serves it."""

from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from pactrun.core.errors import PactError, Unavailable

Role = Literal["planner", "escalation", "verifier"]


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    text: str


class Request(Struct, frozen=True):
    messages: tuple[Message, ...]
    schema: dict[str, Any] | None = None
    """A JSON Schema for the reply. Providers that can enforce one do; callers still validate."""
    schema_name: str = "reply"
    max_output: int = 16_000


class Reply(Struct, frozen=True):
    model: str
    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: Decimal | None = None
    incomplete: Literal["length", "refusal"] | None = None
    """Set when the model stopped early. Then `text` is not an answer."""


class CapReached(Unavailable):
    """The call's worst case does not fit under a cap, so it was not made."""

    code = "budget"


class ProviderError(Unavailable):
    """The provider gave no reply, even after the retries that the failure allows."""

    code = "provider"


class ProviderRefusal(ProviderError):
    """Waiting will not help: a person has to mend the key, the credit, the address or the model's name."""


class ContextTooLong(PactError):
    """The request is larger than the model's context. A shorter one may work."""

    code = "context_too_long"
