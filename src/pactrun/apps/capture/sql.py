"""What the text of a statement shows: its verb, its tables, and the subqueries that choose its rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

_INERT = re.compile(
    r"""\bE'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|(\$[a-z_]*\$).*?\1""",
    re.IGNORECASE | re.DOTALL,
)
_VERB = re.compile(r"[\s(]*(ROLLBACK\s+TO|\w*)", re.IGNORECASE)
_SOURCE = re.compile(r'\b(?:FROM|JOIN)\s+"?(\w[\w.]*)', re.IGNORECASE)
_OPERAND = re.compile(r"(?:\b(?:IN|ANY|ALL)|[=<>])\s*\((?=\s*SELECT\b)", re.IGNORECASE)
_VARYING = re.compile(
    r"\b(nextval|\w*random\w*|\w*uuid\w*|now|\w+_timestamp|time)\s*\(|\bcurrent_time|'now'", re.I
)


def verb(sql: str) -> str:
    found = _VERB.match(code(sql))
    return " ".join(found[1].upper().split()) if found else ""


def is_several(sql: str) -> bool:
    return ";" in code(sql).rstrip().rstrip(";")


def source(sql: str) -> str:
    return " and ".join(dict.fromkeys(_SOURCE.findall(sql))) or "a query"


def mentioned(sql: str, names: Iterable[str]) -> set[str]:
    lowered = sql.lower()
    likely = (name for name in names if name.lower() in lowered)
    return {name for name in likely if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE)}


def is_steady(sql: str) -> bool:
    """Whether a query gives stored values only: no time, and no key that it makes up."""
    return bool(_SOURCE.search(sql)) and not _VARYING.search(sql)


def subqueries(sql: str, parameters: Any, style: str) -> Iterator[tuple[str, Any]]:
    """Each steady subquery whose rows are an operand, with its share of the driver's parameters."""
    bare = code(sql)
    for found in _OPERAND.finditer(bare):
        start, end = found.end(), _closing(bare, found.end())
        query = sql[start:end]
        if not is_steady(query):
            continue
        if isinstance(parameters, Mapping):
            yield query, parameters
        elif style == "qmark":
            yield query, parameters[bare.count("?", 0, start) : bare.count("?", 0, end)]
        else:
            marks = list(re.finditer(r"\$(\d+)", bare[start:end]))
            for number, mark in reversed(list(enumerate(marks, 1))):
                query = f"{query[: mark.start()]}${number}{query[mark.end() :]}"
            yield query, tuple(parameters[int(mark[1]) - 1] for mark in marks)


@lru_cache(maxsize=64)
def code(sql: str) -> str:
    """Literals, quoted names and comments become spaces, so that all else keeps its place."""
    return _INERT.sub(lambda found: " " * len(found[0]), sql)


def _closing(bare: str, start: int) -> int:
    depth = 1
    for at in range(start, len(bare)):
        depth += {"(": 1, ")": -1}.get(bare[at], 0)
        if not depth:
            return at
    return len(bare)
