"""A command's output on its way to becoming evidence: secrets out, and size bounded."""

import base64
import html
import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from io import BufferedIOBase
from urllib.parse import quote, quote_plus, unquote

from pactrun.core.secret_names import SECRET_NAME, is_default, is_hard_to_guess, kind_of

REDACTED = b"[redacted]"
_SHORT = 6
"""Anything shorter occurs by chance, so it counts only as a password, and only as a whole word."""
_HEAD, _TAIL = 256 << 10, 768 << 10
KEPT_BYTES = _HEAD + _TAIL
# Where text was left out: by Pact, by unittest, or by pytest and others.
_GAP = re.compile(rb"(\[cut\])|\[\d+ chars\]|\.\.\.|\xe2\x80\xa6")
_START_OF_A_GAP = re.compile(rb"(\[(c|cu|cut|\d+( [chars]*)?)?|\.\.?|\xe2\x80?)\Z")
# A start that reads as words may be a known prefix, as in `sk-ant-api03-...` or `postgresql://...`.
_RANDOM = re.compile(rb"(?=[A-Za-z]*\d|[a-z]+[A-Z])[A-Za-z\d]{6}")
_TELLING, _ALWAYS_TELLING, _TELLING_AT_A_CUT = 8, 24, 3


class Assignment(str):
    """A secret such as `password: shop`, whose value is an ordinary word. Only the value is replaced."""

    value: str

    def __new__(cls, text: str, value: str) -> "Assignment":
        made = super().__new__(cls, text)
        made.value = value
        return made


def secrets_among(variables: Mapping[str, str]) -> set[str]:
    """The values to redact. A word such as `production`, or a short value, needs a secret's name."""

    def is_secret(name: str, value: str) -> bool:
        if is_default(value):
            return False
        is_short, is_word = len(value) < _SHORT, re.fullmatch(r"[A-Z]?[a-z]{,11}|[A-Z]{,11}", value)
        if kind := kind_of(name):
            return kind == "password" or not (is_short and is_word)
        return not (is_short or is_word)

    return {value for name, value in variables.items() if is_secret(name, value)}


def is_surely_secret(name: str, value: str) -> bool:
    """Whether a variable is to be redacted even where the project's own files have its value."""
    if (kind := kind_of(name)) == "password":
        return not value.isalpha() or is_hard_to_guess(value)
    return kind == "key" and (value.isdigit() or is_hard_to_guess(value))


@lru_cache(maxsize=1024)
def printed_forms(secret: str) -> frozenset[bytes]:
    """The ways in which programs print `secret`, or the part of it that matters."""
    forms = set()
    for part in (part for part in _parts(secret) if not is_default(part)):
        raw, as_json = os.fsencode(part), json.dumps(part)[1:-1]
        forms |= {part, repr(part)[1:-1], repr(raw)[2:-1], repr(f"{part}'\"")[1:-4], html.escape(part)}
        forms |= {as_json, as_json.replace("/", r"\/"), json.dumps(part, ensure_ascii=False)[1:-1]}
        forms |= {json.dumps(as_json)[1:-1], shlex.quote(part).removeprefix("'").removesuffix("'")}
        forms |= {quote(raw), quote(raw, safe=""), quote_plus(raw)}
        encoded = base64.b64encode(raw).decode()
        # The end of it depends on what follows.
        forms.add(encoded if len(raw) < _SHORT else encoded[: len(raw) * 4 // 3])
    return frozenset(map(os.fsencode, forms))


def _parts(secret: str) -> Iterator[str]:
    yield from (secret, secret.strip())
    for scheme, user, password in re.findall(r"(\w+)://([^:/@\s]*):(\S+)@", secret):
        yield f"{user}:{password}"
        if password not in (scheme, user, "password"):  # As in postgres://postgres:postgres@localhost.
            yield from (password, unquote(password))
    yield from re.findall(r"https?://([\w-]{16,})@", secret)
    yield from re.findall(r"\A(?:Bearer|Basic|Token) (\S+)", secret)
    if len(secret) < 1000 and not re.fullmatch(r"""[\w-]+=["']?[A-Za-z_.-]+["']?""", secret):
        fields = re.findall(SECRET_NAME + r"[\w-]*=([^&;\s]+)", secret)
        yield from (value for value in fields if len(value) >= _SHORT)
    with suppress(ValueError, AttributeError):
        fields = json.loads(secret).items()
        values = [value for name, value in fields if isinstance(value, str) and kind_of(name)]
        yield from (part for value in values for part in _parts(value))
        return
    if len(lines := re.split(r"\n|\\n", secret)) > 1:
        yield from (line for line in map(str.strip, lines) if len(line) >= _SHORT and line[:5] != "-----")


def _as_pattern(form: bytes) -> bytes:
    """A PIN of 4821 is not in `148210` or `0.4821`, but it is in a repr's `\\n4821`.

    A short word is not in a name such as `app_name`.
    """
    if len(form) >= _SHORT:
        return re.escape(form)
    letter = rb"\w" if form.isalpha() else rb"[A-Za-z\d]"
    return rb"(?:(?<!%b)(?<!\d\.)|(?<=\\[nrt]))%b(?!%b|\.\d)" % (letter, re.escape(form), letter)


class Redactor:
    """Replaces secrets in a stream, also where one is split between two chunks."""

    def __init__(self, secrets: Iterable[str], on_redaction: Callable[[], None] = lambda: None) -> None:
        self._secrets: list[bytes] = []
        self._secret_of: dict[bytes, str] = {}
        """For each printed form."""
        self._on_redaction = on_redaction
        self._held = b""
        self.learn(secrets)

    def learn(self, secrets: Iterable[str]) -> None:
        """Redact these too, from now on."""
        forms = {form: secret for secret in sorted(secrets) for form in printed_forms(secret)}
        if forms.keys() - self._secret_of.keys():
            self._secret_of = forms | self._secret_of
            self._secrets = sorted(self._secret_of, key=len, reverse=True)
            for derived in ("_pattern", "_ends"):
                vars(self).pop(derived, None)

    @property
    def has_secrets(self) -> bool:
        return bool(self._secrets)

    @cached_property
    def _pattern(self) -> re.Pattern[bytes]:
        return re.compile(b"|".join(map(_as_pattern, self._secrets)))

    def finds(self, file: BufferedIOBase) -> bool:
        data = b""
        while self._secrets and (chunk := file.read(1 << 20)):
            data = data[-len(self._secrets[0]) :] + chunk
            if any(secret in data for secret in self._secrets) and self._pattern.search(data):
                return True
        return False

    def lines_in(self, data: bytes) -> Iterator[tuple[int, str]]:
        """Each secret in `data`, after the number of its line."""
        line, done = 1, 0
        for found in self._pattern.finditer(data) if self._secrets else ():
            line, done = line + data.count(b"\n", done, found.start()), found.start()
            yield line, self._secret_of[found[0]]

    def _mark(self, found: re.Match[bytes]) -> bytes:
        if isinstance(secret := self._secret_of[found[0]], Assignment):
            before, value, after = found[0].rpartition(os.fsencode(secret.value))
            if value:
                return before + REDACTED + after
        return REDACTED

    def scrub(self, data: bytes) -> bytes:
        shown = self._pattern.sub(self._mark, data) if any(each in data for each in self._secrets) else data
        if self._secrets and (b"[cut]" in shown or any(end in shown for end in self._ends)):
            shown = self._without_pieces(shown)
        if shown != data:
            self._on_redaction()
        return shown

    @cached_property
    def _ends(self) -> set[bytes]:
        return {end for each in self._secrets for end in (each[:_TELLING], each[-_TELLING:])}

    def _without_pieces(self, data: bytes) -> bytes:
        """Replace the start of a secret before a gap, and the end of one after it."""
        kept, done, longest = [], 0, len(self._secrets[0])
        together = b"\0".join(self._secrets)
        for gap in _GAP.finditer(data):
            beside = (data[max(gap.start() - 3, 0) : gap.start()], data[gap.end() : gap.end() + 3])
            if gap.start() < done or not any(each in together for each in beside):
                continue
            before, after = (
                data[max(gap.start() - longest, done) : gap.start()],
                data[gap.end() : gap.end() + longest],
            )
            start = max(_overlap(before, secret) for secret in self._secrets)
            end = max(_overlap(secret, after) for secret in self._secrets)
            is_random = start >= _TELLING and _RANDOM.search(before[-start:])
            is_cut = gap[1] and max(start, end) >= _TELLING_AT_A_CUT
            if is_random or is_cut or start >= _ALWAYS_TELLING or end >= _TELLING:
                start, end = (size if size >= _TELLING_AT_A_CUT else 0 for size in (start, end))
                kept += [data[done : gap.start() - start], REDACTED]
                done = gap.end() + end
        return b"".join([*kept, data[done:]])

    def scrub_text(self, text: str) -> str:
        whole = re.sub(
            "[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text
        )  # JSON can carry half a surrogate pair.
        return os.fsdecode(self.scrub(os.fsencode(whole)))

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
        whole = self._pattern.finditer(data, max(len(data) - 3 * longest - 40, 0))
        cut = len(data) - max(_overlap(data[-longest:], secret) for secret in self._secrets)
        # A gap at the end may follow the start of a secret, and may be followed by the end of one.
        window = max(cut - longest - 20, 0)
        for gap in (*_START_OF_A_GAP.finditer(data, window), *_GAP.finditer(data, window)):
            rest, before = data[gap.end() : cut], data[max(gap.start() - longest, 0) : gap.start()]
            if any(rest in secret for secret in self._secrets):
                cut = min(cut, gap.start() - max(_overlap(before, secret) for secret in self._secrets))
        return next((found.start() for found in whole if found.start() < cut < found.end()), cut)


def _overlap(left: bytes, right: bytes) -> int:
    """The length of the longest end of `left` with which `right` starts."""
    at = -1
    while right and (at := left.find(right[0], at + 1)) >= 0:
        if right.startswith(left[at:]):
            return len(left) - at
    return 0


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
