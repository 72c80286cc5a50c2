"""What a scripted model can be told to do, besides answering with text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Status:
    """An HTTP error. `body` is a message, put in the wire's own error shape, or a whole document."""

    code: int
    body: str | dict = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Text:
    """A reply with a say in its usage: `usage` is merged into the wire's own usage object."""

    text: str | dict = ""
    usage: dict = field(default_factory=dict)


class Cut(Text):
    """Half of the text, and then the connection drops."""


class EndsEarly(Text):
    """Half of the text, and then a well-formed end of the HTTP response."""


class Stall(Text):
    """Silence until the client hangs up: after half of the text, or with no text before any header."""


class KeepsAlive(Text):
    """Status 200, and then only comments until the client hangs up."""


class LengthStop(Text):
    """The text, ended by the output limit."""


class Refusal(Text):
    """The model declines."""


class NoUsage(Text):
    """A whole reply that does not say what it used."""


class PlainJson(Text):
    """One JSON document, even if a stream was asked for."""


@dataclass(frozen=True)
class ErrorInStream:
    """Status 200, some text, and then an error. With no text, the error comes before the model begins."""

    message: str = "Overloaded"
    code: int = 529
    text: str = "partial"


@dataclass(frozen=True)
class ToolCall:
    """A call of one of the client's tools. Text as `arguments` is for a free-form tool, on Responses."""

    name: str
    arguments: dict | str
    namespace: str | None = None


class ToolCalls:
    """Several calls in one turn, after `text` if there is any."""

    def __init__(self, *calls, text=""):
        self.calls, self.text = calls, text


@dataclass(frozen=True)
class Thinks:
    """`reply`, after thoughts that count against the output limit, signed where the wire signs them."""

    thoughts: str
    reply: object = ""
