"""Signs of a credential in the user's own set-up. They err towards leaving something out. No I/O."""

import re
from collections.abc import Iterable, Sequence

_SECRET_NAME = r"(?:key|token|secret|passw(?:or)?d|pwd|pat|auth\w*|credentials?)"
# Letters and digits, mixed. A placeholder such as YOUR_API_KEY_HERE has no digit.
_OPAQUE = r"(?=[\w.+/-]{0,200}\d)(?=[\w.+/-]{0,200}[a-z])[\w+/-][\w.+/-]{15,200}"
_IN_TEXT = re.compile(
    r"\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|pypi-|AIza|ya29\.)"
    rf"{_OPAQUE}|\b(?-i:AKIA[0-9A-Z]{{16}})\b|\beyJ[\w-]{{10,2000}}\.eyJ|-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY"
    rf"""|{_SECRET_NAME}["'`]?[ \t]{{0,20}}[=:][ \t]{{0,20}}["'`]?{_OPAQUE}(?![\w(])|\bBearer {_OPAQUE}"""
    r"|://[^/\s:@]{1,80}:(?!(?:pass(?:word)?|secret|postgres|x+)@)[^/\s@$<{*]{4,200}@",
    re.IGNORECASE | re.ASCII,
)
_NAMES_A_SECRET = re.compile(rf"(?:^|[\W_]|api|access){_SECRET_NAME}(?:[=:\"'\s]|$)", re.IGNORECASE)
_REFERENCE = re.compile(r"\$\{\w+\}|\$\w+")
_RANDOM = re.compile(r"(?=[\w-]*\d[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{12})[\w-]{20,}", re.ASCII)


def line_with_credential(content: bytes, known: Iterable[str]) -> int | None:
    """Counted from 1. `known` are the user's keys, which count whatever they look like."""
    text = content.decode(errors="replace")
    places = [at for key in known if (at := text.find(key)) >= 0]
    if b"\0" not in content and (found := _IN_TEXT.search(text)):
        places.append(found.start())
    return text.count("\n", 0, min(places)) + 1 if places else None


def words_hold_credential(words: Sequence[str], known: Iterable[str]) -> bool:
    """Whether a command line or an address does. A reference such as `${TOKEN}` is no value."""
    if line_with_credential("\n".join(words).encode(errors="replace"), known):
        return True
    for word, following in zip(words, (*words[1:], ""), strict=True):
        if named := _NAMES_A_SECRET.search(word):
            value = word[named.end() :] or (following if word.startswith("-") else "")
            if _REFERENCE.sub("", value).removeprefix(" ").removeprefix("Bearer").strip(" \"'"):
                return True
        if re.search(r"://[^/\s]*:[^/\s$]+@", word) or (
            not word.startswith("/") and _RANDOM.search(word[:2000])
        ):
            return True
    return False
