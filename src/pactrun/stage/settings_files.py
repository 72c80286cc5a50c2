"""Credentials in files such as `local_settings.py`. The project imports those, so they cannot be hidden.

A value is known by the name that it is given, or by looking random. So no list of vendors is needed.
"""

import os
import re
from collections.abc import Iterator

from pactrun.sandbox.output import REDACTED

_CODE = ".py .js .mjs .cjs .ts .rb .php .go .rs .java .kt .swift .dart .cs .h .exs .lua .r .json .jsonc .tf"
_PLAIN = ".yml .yaml .toml .ini .cfg .conf .config .cnf .properties .xml .sh .ps1 .xcconfig .http .txt"
SOURCES = tuple(f"{_CODE} {_PLAIN}".split())
_NAME = re.compile(r"secret|cred|setting|conf|local|env|key|token|passw|auth|private|database|override")
_FOLDERS = ("/config", "/conf", "/settings", "/secrets", ".secrets", "/instance")

_WORD = r"(?:secret|passw(?:or)?d|passphrase|pass(?![a-z])|pwd|token|key|credential|auth|salt)"
_QUOTED = r"""(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){3,500})(?P=quote)"""
# `A = "x"`, `"A": "x"`, `'A' => 'x'`, `A: str = "x"`, `getenv("A", "x")` and `key="A" value="x"`.
_ASSIGNED = (
    rf"""(?:["']\]?)?(?::[ \t]*str\w*)?[ \t]*(?::?=>?|:|(?<=["'])(?:,|[ \t]value=))[ \t]*b?{_QUOTED}"""
)
_BARE = r"""[ \t]*[=:][ \t]*(?P<value>[^\s"'|>&*!#][^\s;]{2,500})(?=[ \t]*(?:[;#\r\n]|\Z))"""
_IN_A_STRING = r"""(?<=[;"' ])(?P<name>(?i:password|pwd|accountkey))=(?P<value>[^\s;"',)]{3,500})(?=[;"' ])"""
_IN_A_TAG = r">(?P<value>[^<\s]{3,500})</"
_IN_A_URL = r"://(?P<name>[^/\s:@]{0,100}):(?!(?P=name)@)(?P<value>[^/\s@]{3,500})@"
# A path, an address, a reference or a switch.
_NO_VALUE = r"(?i)^([/~$<{%[]|\.\.?/|(true|false|null|none|yes|off)$)|://|\$\{|\.(pem|key|json|crt|txt)$"


def is_settings_file(folder: str, name: str) -> bool:
    return name.endswith(SOURCES) and bool(_NAME.search(name.lower()) or folder.endswith(_FOLDERS))


def secrets_in(path: str, content: bytes) -> list[str]:
    """What to redact."""
    return list(dict.fromkeys(secret for secret, _ in _found(path, os.fsdecode(content))))


def without_secrets(path: str, content: bytes) -> bytes:
    """The file with `[redacted]` for each value. It still parses."""
    text, done, kept = os.fsdecode(content), 0, []
    for start, end in sorted(span for _, span in _found(path, text)):
        if start >= done:
            kept += [text[done:start], REDACTED.decode()]
        done = max(done, end)
    return os.fsencode("".join([*kept, text[done:]]))


def _found(path: str, text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each secret, and where its value is.

    A password that is a plain word, such as `shop`, is all over the project. Then the whole assignment is
    the secret, and the word alone is none.
    """
    for found in _assignments(text, is_code=path.endswith(tuple(_CODE.split()))):
        name, value = found["name"], found["value"]
        if re.search(_NO_VALUE, value) and not _looks_random(value):
            continue
        is_named = found[0][0] == ":" or re.search(rf"(?i){_WORD}(?<!^key)(_?(id|base|\d+))?$", name)
        is_word = re.fullmatch(r"[A-Za-z_. -]+|\d{,7}|[A-Za-z_]\w*(\.[A-Za-z_]+)+", value)
        if not is_word and len(value) >= (6 if is_named else 16):
            yield value, found.span("value")
        elif is_named:
            yield found[0], found.span("value")
    if is_settings_file(*os.path.split(path)):
        for found in re.finditer(r"(?<!\\)[\w+/-]{20,500}", text):
            if _looks_random(found[0]):
                yield found[0], found.span()


def _assignments(text: str, *, is_code: bool) -> Iterator[re.Match[str]]:
    """Those to a name such as `DB_PASSWORD`. In code, a value without quotes is an expression."""
    forms = [_ASSIGNED, *(() if is_code else (_BARE, _IN_A_TAG))]
    patterns = [
        re.compile(each) for each in (*(rf"(?P<name>\w{{1,100}}+){form}" for form in forms), _IN_A_STRING)
    ]
    for word in re.finditer(_WORD, os.fsdecode(os.fsencode(text).lower())):
        start = word.start()
        while start > max(word.start() - 60, 0) and (text[start - 1].isalnum() or text[start - 1] == "_"):
            start -= 1
        yield from filter(None, (pattern.match(text, start) for pattern in patterns))
    yield from re.finditer(_IN_A_URL, text)


def _looks_random(word: str) -> bool:
    """A token changes between capitals, small letters and digits far more often than a class's name does."""
    runs = re.findall(r"[A-Z]+|[a-z]+|\d+", word)
    size = sum(map(len, runs))
    return word not in (word.lower(), word.upper()) and 20 <= size < 2.1 * len(runs)
