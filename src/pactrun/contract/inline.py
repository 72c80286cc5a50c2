"""What a line of Markdown says: its code spans, byte for byte, and its words without decoration."""

import re
from collections import defaultdict, deque
from typing import NamedTuple

CODE = "\0"
"""Stands for a code span in prose. A contract cannot hold this character."""

ODD_SPACE = "[\u00a0\u2000-\u200a\u202f\u3000]"

# **text**, unless a name, a slash or another star touches it, as in `a/**/b/**`.
_BOLD = r"(?<![\w/`*])\*\*(?=[\w`\[])([^*\n]{1,200})(?<![/ ])\*\*(?![/*])"


class Line(NamedTuple):
    prose: str
    spans: list[str]


def read_line(text: str) -> Line:
    """`text` on one line, with CODE for each code span, and without comments."""
    if text.count("`") == text.count("\\`"):
        text = text.replace("\\`", "`")  # An issue that was filed through a shell's heredoc.
    runs = list(re.finditer(r"`+", text))
    by_length: dict[int, deque[re.Match[str]]] = defaultdict(deque)
    for run in runs:
        by_length[len(run[0])].append(run)
    prose, spans, position = [], [], 0
    for run in runs:
        later = by_length[len(run[0])]
        later.popleft()
        if run.start() < position or not later:
            continue
        code = re.sub(r"\n[ \t]*", " ", text[run.end() : later[0].start()])
        spans.append(code[1:-1] if code[0] == code[-1] == " " and code.strip() else code)
        prose += [text[position : run.start()], CODE]
        position = later[0].end()
    shown = re.sub(r"<!--[^<>\0]*-->", "", "".join(prose) + text[position:])
    return Line(" ".join(shown.replace("’", "'").split()), spans)


def with_plain_spaces(command: str) -> str:
    """`command` with a space for each non-breaking one. What is quoted stays as it is."""
    return re.sub(rf"""('[^']*'|"[^"]*")|{ODD_SPACE}""", lambda found: found[1] or " ", command)


def unemphasised(text: str) -> str:
    """`text` without bold marks. Stars and underscores that are part of a path or a name stay."""
    return re.sub(_BOLD, r"\1", text) if "**" in text else text


def words(text: str) -> str:
    """The lower-case words of `text`, without emoji, punctuation or emphasis."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold().replace("'", "").replace("’", "")))
