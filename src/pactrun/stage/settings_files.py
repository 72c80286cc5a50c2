"""Credentials in files such as `local_settings.py`. The project imports those, so they cannot be hidden.

A value is known by the name that it is given, or by looking random. So no list of vendors is needed.
"""

import os
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from pactrun.core.secret_names import SECRET_NAME, is_default, is_hard_to_guess, kind_of, reads_as_words
from pactrun.git.secret_values import values_in
from pactrun.sandbox.output import REDACTED

_CODE = ".py .js .mjs .cjs .ts .rb .php .go .rs .java .kt .swift .dart .cs .h .exs .lua .r .json .jsonc .tf"
_PLAIN = ".yml .yaml .toml .ini .cfg .conf .config .cnf .properties .xml .sh .ps1 .xcconfig .http .txt"
SOURCES = tuple(f"{_CODE} {_PLAIN}".split())
_NAME = re.compile(r"secret|cred|setting|conf|local|env|key|token|passw|auth|private|database|override")
_FOLDERS = ("/config", "/conf", "/settings", "/secrets", ".secrets", "/instance")

_QUOTED = r"""(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){3,500})(?P=quote)"""
# `A = "x"`, `"A": "x"`, `'A' => 'x'`, `A: str = "x"`, `getenv("A", "x")` and `key="A" value="x"`.
_ASSIGNED = (
    rf"""(?:["']\]?)?(?::[ \t]*str\w*)?[ \t]*(?::?=>?|:|(?<=["'])(?:,|[ \t]value=))[ \t]*b?{_QUOTED}"""
)
# In YAML, one of `|>&*!` starts a block, an anchor or a tag.
_BARE = (
    r"[ \t]*(?:=|:(?![ \t]*[|>&*!]))[ \t]*"
    r"""(?P<value>[^\s"'#][^\s;]{2,500})(?=[ \t]*(?:[;#\r\n]|\Z))"""
)
_IN_A_STRING = r"""(?<=[;"' ])(?P<name>(?i:password|pwd|accountkey))=(?P<value>[^\s;"',)]{3,500})(?=[;"' ])"""
_IN_A_TAG = r">(?P<value>[^<\s]{3,500})</"
_IN_A_URL = r"://(?P<name>[^/\s:@]{0,100}):(?!(?P=name)@)(?P<value>[^/\s@]{3,500})@"
_REFERENCE = (
    r"\$(?:[A-Z_][A-Z\d_]*|[a-z]+(?:_[a-z]+)+|password|\(.*)|%\(\w+\)s|%[\w.:()]+%|\{[\w.]*\}|<.*>|\[.*\]"
    r"|(?:<%|\{\{|\{%).*|.*[$#]\{.*\}.*"
)
_PLACE = r"(?:~|\.\.?|/[\w.-]+)(?:/[\w.-]+)+/?|[\w./-]+\.(?:pem|key|json|crt|txt)"
_SHORT = 6


class Secret(NamedTuple):
    value: str
    assignment: str | None = None
    """For a password that is short or a word, as in `password: shop`. The value alone may be anywhere."""

    @property
    def choices(self) -> list[str]:
        """What to redact: the first of these that the project's own code does not have."""
        return [each for each in (self.value, self.assignment) if each and len(each) >= _SHORT]


def is_settings_file(folder: str, name: str) -> bool:
    return name.endswith(SOURCES) and bool(_NAME.search(name.lower()) or folder.endswith(_FOLDERS))


def secrets_in(path: str, content: bytes) -> list[Secret]:
    return list(dict.fromkeys(secret for secret, _ in _found(path, os.fsdecode(content))))


def secrets_in_hidden(path: str, content: bytes) -> list[Secret]:
    """A hidden file may also be a `.netrc`, a private key, or one password and nothing else."""
    alone = re.findall(rb"\A([!-<>-~]{8,500}=*)\s*\Z", content)
    values = map(os.fsdecode, (*alone, *sorted(values_in([content]))))
    others = (Secret(value) for value in values if _is_literal(value) and (alone or is_hard_to_guess(value)))
    return [*secrets_in(path, content), *others]


def without_secrets(path: str, content: bytes, redacted: Container[str]) -> bytes:
    """The file with `[redacted]` for the value of each secret that is `redacted`. It still parses."""
    text, done, kept = os.fsdecode(content), 0, []
    spans = (span for secret, span in _found(path, text) if any(c in redacted for c in secret.choices))
    for start, end in sorted(spans):
        if start >= done:
            kept += [text[done:start], REDACTED.decode()]
        done = max(done, end)
    return os.fsencode("".join([*kept, text[done:]]))


def _found(path: str, text: str) -> Iterator[tuple[Secret, tuple[int, int]]]:
    """Each secret, and where its value is."""
    for found in _assignments(text, is_code=path.endswith(tuple(_CODE.split()))):
        name, value = found["name"], found["value"]
        kind = "password" if found[0][0] == ":" else kind_of(name)
        if not kind or not _is_literal(value) or value.lower() == name.lower():
            continue
        if " " in value and kind_of(value):  # A message, such as "Wrong password".
            continue
        if kind == "password":
            is_common = len(value) < _SHORT or value.isalpha()
            yield Secret(value, found[0] if is_common else None), found.span("value")
        elif is_hard_to_guess(value) and not ("." in value and reads_as_words(value)):
            yield Secret(value), found.span("value")
    folder, name = os.path.split(path)
    if is_settings_file(folder, name) or ".env" in name:
        for found in re.finditer(r"(?<!\\)[\w+/-]{20,500}", text):
            if _looks_random(found[0]):
                yield Secret(found[0]), found.span()


def _is_literal(value: str) -> bool:
    """It is no switch, reference, path or address."""
    is_place = "://" in value or (re.fullmatch(_PLACE, value) and reads_as_words(value))
    return not (is_place or is_default(value) or re.fullmatch(_REFERENCE, value))


def _assignments(text: str, *, is_code: bool) -> Iterator[re.Match[str]]:
    """Those to a name such as `DB_PASSWORD`. In code, a value without quotes is an expression."""
    forms = [_ASSIGNED, *(() if is_code else (_BARE, _IN_A_TAG))]
    patterns = [
        re.compile(each) for each in (*(rf"(?P<name>[\w-]{{1,100}}+){form}" for form in forms), _IN_A_STRING)
    ]
    for word in re.finditer(SECRET_NAME, text):
        start = word.start()
        while start > max(word.start() - 60, 0) and (text[start - 1].isalnum() or text[start - 1] in "_-"):
            start -= 1
        yield from filter(None, (pattern.match(text, start) for pattern in patterns))
    yield from re.finditer(_IN_A_URL, text)


def _looks_random(word: str) -> bool:
    """A token changes between capitals, small letters and digits far more often than a class's name does."""
    runs = re.findall(r"[A-Z]+|[a-z]+|\d+", word)
    size = sum(map(len, runs))
    return (
        word not in (word.lower(), word.upper()) and 20 <= size < 2.1 * len(runs) and not reads_as_words(word)
    )
