"""Making text from users, models and commands safe to show and small enough to send."""

import re
from collections.abc import Iterable
from decimal import Decimal

# Controls, direction overrides, invisible separators and undecodable bytes: each can disguise a line.
_DECEPTIVE = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)


def printable(text: str) -> str:
    """`text` with everything that a terminal would obey spelled out. Newlines and tabs stay."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_DECEPTIVE, lambda found: ascii(found[0])[1:-1], text)


def without_colours(output: str) -> str:
    """A program's output without the codes that colour it or move the cursor."""
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def one_line(text: str, limit: int | None = None) -> str:
    line = printable(text).replace("\n", "\\n").replace("\t", "\\t")
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def clip(text: str, limit: int) -> str:
    """About `limit` characters of `text`: its start, its longer end, and a note of what was cut."""
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n[... {len(text) - limit} characters cut ...]\n{text[len(text) - limit + head :]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    shown = ", ".join(one_line(name) for name in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit:,} more"


def closest(typed: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The one of `known` that `typed` may be a slip for. A `likeness` of 1 allows no difference."""
    import difflib

    return next(iter(difflib.get_close_matches(typed, list(known), n=1, cutoff=likeness)), None)


def dollars(amount: Decimal | None) -> str:
    """An amount for a person. What is unknown, or merely tiny, never reads as zero."""
    if amount is None:
        return "unknown"
    if 0 < amount < Decimal("0.0001"):
        return "<$0.0001"
    return f"${amount:,.2f}" if amount == round(amount, 2) or amount >= 1 else f"${amount:.4f}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{round(seconds, 2 if seconds < 1 else 1):g}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return "".join(f"{part}{unit}" for part, unit in ((hours, "h"), (minutes, "m"), (rest, "s")) if part)


def size(number: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if number < 1024:
            return f"{round(number, 1):g} {unit}"
        number /= 1024
    return f"{round(number, 1):g} TiB"
