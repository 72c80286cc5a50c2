"""Telling a secret from an ordinary setting, by its name and by the look of its value."""

import re
from functools import lru_cache
from typing import Literal

# Between two words of a name, in snake_case or in camelCase.
_EDGE = r"(?-i:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_PASSWORD = (
    rf"pass(?:w(?:or)?d|phrase|code)|(?<!by)(?<!com)pass{_EDGE}|pwd|{_EDGE}pw{_EDGE}|secret(?:[_-]?key)?"
    r"|(?:access|auth|door|pin|security)[_-]?code"
    r"|(?:api|access|auth|refresh|private|signing|encryption|master|license)[_-]?(?:key|token)"
)
_KEY = (
    r"key|token|auth(?:ori[sz]ation|entication|ident|[_-]?header)?|credentials?|cookie|salt"
    rf"|{_EDGE}(?:pin|t?otp|cv[cv]|pat|sig|signature|creds?){_EDGE}"
)
_WHICH_ONE = r"(?:[_-]?(?:base|data|value|prod|live|dev|\d{1,3}))?"
_ABOUT_ONE = (
    r"(?i)_(ttl|len|length|size|bits|port|timeout|expiry|days|limit|count|rounds|type|mode|alg|algorithm)$"
)

SECRET_NAME = rf"(?i:(?=[acdeklmoprst])(?:{_PASSWORD}|{_KEY}){_WHICH_ONE})"
"""A pattern for the end of a secret's name."""

_WORD = (
    r"(?:(?=[a-z]*[aeiouy])[a-z]{2,}+|(?=[A-Z]?[a-z]*[aeiouy]|[AEIOU])[A-Z][a-z]{2,}+"
    r"|At|By|Id|In|My|Of|On|Py|To|API|ID|PI|URL|V(?=\d))"
)
_WORDS = (
    r"(?=.{,5}$)[A-Za-z]*\d*[a-z]*|(?:[a-z]+|[A-Z]+)?\d*"
    rf"|(?:[A-Z]{{2,4}}(?=[A-Z]))?{_WORD}+(?:\d+{_WORD}*)?"
)
_DEFAULT = (
    r"(?is).{0,2}|true|false|yes|off|none|null|test(ing)?|pass(word)?|secret|change_?me|root|admin|user|guest"
    r"|dev(elopment)?|local|demo|dummy|basic|default|example|postgres|mysql|redis"
)


@lru_cache(maxsize=1024)
def kind_of(name: str) -> Literal["password", "key"] | None:
    """A password is secret whatever it looks like. A key may be a `SORT_KEY`, so its value has to tell."""
    if re.search(rf"(?i)(?:{_PASSWORD}){_WHICH_ONE}$", name):
        return "password"
    return (
        "key" if re.search(rf"{SECRET_NAME}[sS]?{_EDGE}", name) and not re.search(_ABOUT_ONE, name) else None
    )


def is_default(value: str) -> bool:
    """A switch, or a password that everyone knows. Blanking `test` would hide nothing and garble much."""
    return bool(re.fullmatch(_DEFAULT, value))


def reads_as_words(value: str) -> bool:
    """As `sha256`, `v1-deps` and `Python3RemoteCache` do."""
    return all(re.fullmatch(_WORDS, part) for part in re.split(r"[\W_]+", value))


def is_hard_to_guess(value: str) -> bool:
    """Random, or too long to be a name: 16 characters with a number among them, or with no break."""
    if re.search(r"\s", value):
        return any(map(is_hard_to_guess, value.split()))
    is_long = len(value) >= 16 and bool(re.search(r"\d{3}|[a-z\d]{16}|[A-Z\d]{16}", value))
    return is_long or (len(value) >= 8 and not reads_as_words(value))
