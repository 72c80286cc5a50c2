"""Telling when a model's new text for a file would lose part of the old one by accident."""

import re
from collections import Counter

from pactrun.core.text import count, one_line

_ELLIPSIS = r"(?:\.\.\.|…)"
_PART = (
    r"(?:files?|code|contents?|text|lines|class(?:es)?|functions?|methods?|module|imports|tests|sections?"
    r"|implementation|logic|body|document|config\w*|entries|fields|routes|rules|styles|script)"
)
_AS_IT_WAS = (
    r"(?:unchanged|unmodified|untouched|omitted|truncated|elided|snip(?:ped)?|for brevity|no changes?"
    r"|as (?:before|is|it was)|(?:stays?|remains?|is|are) the same|same as (?:before|above|the original))"
)
_LEFT_OUT = re.compile(
    rf"\b(?:{_AS_IT_WAS}|(?:rest|remainder) of"
    rf"|(?:existing|remaining|other|previous|original) (?:\w+ )?{_PART})\b",
    re.IGNORECASE,
)
# These stand for missing text wherever they are. The last is Pact's own mark.
_PLAINLY = re.compile(
    rf"^\W*(?:the )?(?:(?:rest|remainder)(?: of(?: the| this)?(?: \w+)? {_PART})?|everything else)"
    rf"(?: \w+){{0,2}}\W+{_AS_IT_WAS}\W*$"
    rf"|^\W*(?:all |the )?(?:other|remaining|existing|previous)(?: \w+)? {_PART}"
    rf"(?: remains?| stays?| are| is)? {_AS_IT_WAS}\W*$"
    rf"|^\W*{_ELLIPSIS}\W*(?:keep |the )?(?:existing|rest of|remaining)"
    rf"(?: \w+){{0,2}} {_PART}(?: \w+){{0,3}}\W*$"
    r"|^\[\.\.\. (?:cut: read |[\d,]+ characters cut)",
    re.IGNORECASE,
)
# A comment, a line in brackets, or one that starts with an ellipsis.
_ASIDE = re.compile(
    rf"(?:(?:^|[\s{{])(?:#|//|/\*|<!--|--\s)|^[;%]|^(?={_ELLIPSIS}\s))(.*)"
    r"|^[*_]*[(\[<]([\w .,…-]*)[)\]>][*_]*$"
)
_TRAILS_OFF = re.compile(rf"\W*{_ELLIPSIS}(?:\s|\W*$)")
_LONGEST_ASIDE = 120


def placeholder_in(before: str, after: str) -> str | None:
    """A new line of `after` that stands in for text, such as `# ... rest unchanged`."""
    old, new = _lines(before), _lines(after)
    shrinks = new.total() < old.total()
    for line in new - old:
        if len(line) <= _LONGEST_ASIDE and (_PLAINLY.search(line) or (shrinks and _hints_at_more(line))):
            return line
        if shrinks and line in ("...", "…") and line in after.splitlines():  # Indented, it is a stub.
            return line
    return None


def unseen_lines(before: str, after: str, seen: str) -> int:
    """How many lines of `before` are neither in `after` nor among the lines of `seen`."""
    return (_lines(before) - (_lines(after) | _lines(seen))).total()


def objection_to_text(path: str, before: str, after: str, seen: str | None) -> str | None:
    """What to tell the model that wrote `after`. `seen` is None for an edit, which quotes its lines."""
    if line := placeholder_in(before, after):
        return (
            f'"{one_line(line)}" would be written to {path} as it stands, in place of what it leaves out.'
            " Write that out, or use file_edit for just the lines that change. If it is meant, reword it."
        )
    if seen is not None and (unseen := unseen_lines(before, after, seen)):
        return (
            f"{path} exists, and this would drop {count(unseen, 'line')} of it that you have not seen."
            " Use file_edit, or another name, or read all of the file first."
        )
    return None


def _hints_at_more(line: str) -> bool:
    aside = _ASIDE.search(line)
    words = (aside[1] or aside[2] or "") if aside else ""
    return bool(_LEFT_OUT.search(words) or _TRAILS_OFF.match(words))


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, (line.strip().removeprefix("\ufeff") for line in text.splitlines())))
