"""Following one response, as it passes, to what it came to. No I/O."""

import json
from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from pactrun.models.failures import Failure, classify
from pactrun.models.providers import Wire
from pactrun.models.rates import Usage
from pactrun.models.readers import READERS, Ending, Reading
from pactrun.models.upstream import Broken, Head, Part

_DECODER = json.JSONDecoder(parse_float=Decimal)


class Outcome(Struct, frozen=True):
    """Exactly one of `ending` and `failure` is set."""

    ending: Ending | None = None
    failure: Failure | None = None
    text: str = ""
    usage: Usage | None = None
    free: bool = False
    """The call certainly cost nothing."""


class Meter:
    """Takes events, JSON lines or one JSON document, by what comes and not by what was asked for."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._reading = Reading()
        self.head: Head | None = None
        self._broken: Broken | None = None
        self._unframed: list[bytes] = []
        self._streamed = False
        self._garbled = False
        self._done = False

    @property
    def over(self) -> bool:
        """Whether the provider has said all that it will, even if it keeps the connection open."""
        return self._done or (self._wire != "chat" and self._reading.ending is not None)

    def feed(self, part: Part) -> None:
        if isinstance(part, Head):
            self.head = part
        elif isinstance(part, Broken):
            self._broken = part
        elif self.head and self.head.status != 200:
            self._unframed.append(part)
        else:
            for line in part.splitlines():
                self._line(line)

    def outcome(self) -> Outcome:
        """Ask once, when the response has ended or been abandoned."""
        head, broken, reading = self.head, self._broken, self._reading
        if head is None:
            failure = Failure("outage", broken.reason if broken else "the call was abandoned")
            return Outcome(failure=failure, free=broken is not None and not broken.sent)
        body = b"".join(self._unframed)
        if head.status != 200:
            failure = classify(head.status, head.headers, body.decode(errors="replace"), datetime.now(UTC))
            return Outcome(failure=failure, free=head.status >= 300)
        if body and not self._streamed and not broken:
            self._document(body)
        if reading.error:
            error = json.dumps({"error": reading.error}, default=str)
            failure = classify(200, head.headers, error, datetime.now(UTC))
        elif self._garbled:
            failure = Failure(
                "outage" if self._streamed else "rejected", "the reply is not in the API's format"
            )
        elif reading.ending is None:
            failure = Failure("outage", "the reply was cut off" + (f": {broken.reason}" if broken else ""))
        else:
            return Outcome(reading.ending, text="".join(reading.text), usage=reading.usage)
        return Outcome(failure=failure, usage=reading.usage)

    def _line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._streamed = True
            if (data := line[5:].strip()) == b"[DONE]":
                self._done = True
            elif data:
                self._document(data)
        elif self._wire == "ollama" and line.strip():
            self._streamed = True
            self._document(line)
        elif not self._streamed and not line.startswith((b":", b"event:", b"id:", b"retry:")):
            self._unframed.append(line)

    def _document(self, data: bytes) -> None:
        try:
            document = _DECODER.decode(data.decode(errors="replace"))
            self._reading.error = self._reading.error or document.get("error")
            READERS[self._wire](self._reading, document)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            self._garbled = True
