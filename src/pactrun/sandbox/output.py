"""A command's output on its way to becoming evidence: secrets out, and size bounded."""

import os
import re
from collections.abc import Iterable

REDACTED = b"[redacted]"
_SHORTEST_SECRET = 6
_HEAD, _TAIL = 256 << 10, 768 << 10
KEPT_BYTES = _HEAD + _TAIL


class Redactor:
    """Replaces secrets in a stream, also where one is split between two chunks."""

    def __init__(self, secrets: Iterable[str]) -> None:
        # Blanking a value such as "1" or "test" would hide nothing and garble everything.
        values = {os.fsencode(secret) for secret in secrets if len(secret) >= _SHORTEST_SECRET}
        self._secrets = sorted(values, key=len, reverse=True)
        self._pattern = re.compile(b"|".join(map(re.escape, self._secrets)))
        self._held = b""

    def scrub(self, data: bytes) -> bytes:
        if any(secret in data for secret in self._secrets):
            return self._pattern.sub(REDACTED, data)
        return data

    def scrub_text(self, text: str) -> str:
        return os.fsdecode(self.scrub(os.fsencode(text)))

    def feed(self, chunk: bytes) -> bytes:
        """What can be released now. An empty chunk ends the stream."""
        data = self._held + chunk
        cut = self._unfinished_from(data) if chunk else len(data)
        self._held = data[cut:]
        return self.scrub(data[:cut])

    def _unfinished_from(self, data: bytes) -> int:
        if not self._secrets:
            return len(data)
        longest = len(self._secrets[0])
        for start in range(max(len(data) - longest + 1, 0), len(data)):
            if any(secret.startswith(data[start:]) for secret in self._secrets):
                whole = self._pattern.finditer(data, max(start - longest, 0))
                return next((found.start() for found in whole if found.start() < start < found.end()), start)
        return len(data)


class Recording:
    """The start and the end of a stream, which is where the cause and the result are."""

    def __init__(self) -> None:
        self.total = 0
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, data: bytes) -> None:
        self.total += len(data)
        room = _HEAD - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[:-_TAIL]

    def kept(self) -> bytes:
        cut = self.total - len(self._head) - len(self._tail)
        return bytes(self._head + (b"\n[... %d bytes cut ...]\n" % cut if cut else b"") + self._tail)
