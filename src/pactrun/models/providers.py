"""The providers that Pact speaks to, and how a model is named."""

from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line

Wire = Literal["chat", "responses", "messages", "ollama", "gemini"]


class Provider(Struct, frozen=True):
    wire: Wire
    """What Pact's own calls speak, except to OpenAI itself, which gets Responses."""
    gateway: tuple[Wire, ...]
    """What the gateway forwards to it for an agent CLI."""
    key_variable: str | None
    url_variable: str
    default_url: str
    prefix: str = ""
    """What the provider's own clients put between the address and a route."""
    key_header: str = "authorization"
    headers_variable: str | None = None
    small: str | None = None
    strong: str | None = None
    """With both, its key alone is enough to choose the models of all roles."""


# Of several keys in one source, the first in this order chooses the models.
PROVIDERS = {
    "openrouter": Provider(
        wire="chat",
        gateway=("chat", "responses", "messages"),
        key_variable="OPENROUTER_API_KEY",
        url_variable="OPENROUTER_BASE_URL",
        default_url="https://openrouter.ai/api/v1",
        small="anthropic/claude-haiku-5.5",
        strong="anthropic/claude-sonnet-5.5",
    ),
    "anthropic": Provider(
        wire="messages",
        gateway=("messages",),
        key_variable="ANTHROPIC_API_KEY",
        url_variable="ANTHROPIC_BASE_URL",
        default_url="https://api.anthropic.com",
        prefix="/v1",
        key_header="x-api-key",
        headers_variable="ANTHROPIC_CUSTOM_HEADERS",
        small="claude-haiku-5-5",
        strong="claude-sonnet-5-6",
    ),
    "openai": Provider(
        wire="chat",
        gateway=("chat", "responses"),
        key_variable="OPENAI_API_KEY",
        url_variable="OPENAI_BASE_URL",
        default_url="https://api.openai.com/v1",
        small="gpt-6-luna",
        strong="gpt-6.2-sol",
    ),
    "gemini": Provider(
        wire="gemini",
        gateway=("gemini",),
        key_variable="GEMINI_API_KEY",
        url_variable="GOOGLE_GEMINI_BASE_URL",
        default_url="https://generativelanguage.googleapis.com",
        prefix="/v1beta",
        key_header="x-goog-api-key",
    ),
    "ollama": Provider(
        wire="ollama",
        gateway=(),  # Its compatible routes cut a long context in silence.
        key_variable=None,
        url_variable="OLLAMA_HOST",
        default_url="http://127.0.0.1:11434",
    ),
}
GATEWAY_PROVIDERS = tuple(name for name, provider in PROVIDERS.items() if provider.gateway)

ROUTES: dict[Wire, str] = {
    "chat": "/chat/completions",
    "responses": "/responses",
    "messages": "/messages",
    "ollama": "/api/chat",
    "gemini": "/models/{name}:streamGenerateContent?alt=sse",
}


def route_of(wire: Wire, name: str) -> str:
    return ROUTES[wire].format(name=quote(name.removeprefix("models/"), safe=""))


def is_model(model: str) -> bool:
    provider, _, name = model.partition(":")
    return provider in PROVIDERS and bool(name)


def split_model(model: str) -> tuple[str, str]:
    """The provider and its own name for the model, which may hold more colons."""
    provider, _, name = model.partition(":")
    if not provider or not name:
        raise UsageError(
            f'"{one_line(model, 80)}" is not a model. Write provider:name, as in anthropic:claude-haiku-5-5.'
        )
    if provider not in PROVIDERS:
        raise UsageError(
            f'"{one_line(model, 80)}" names no provider that Pact knows. Write provider:name, with one of'
            f" {', '.join(PROVIDERS)}. A compatible server is openai:NAME with OPENAI_BASE_URL."
        )
    return provider, name
