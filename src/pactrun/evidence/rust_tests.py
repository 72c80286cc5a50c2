"""Rust keeps tests in the files of the code, so "the base's tests on the new code" is a splice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|[{}\[\]();]"""
    r"|(?P<start>\#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)*(?:rs)?test\b)"
    r"|\#\[\s*(?:ignore\b|should_panic\b|cfg\(\s*(?:any\(\s*\)|false|FALSE)\s*\))"
    r"|macro_rules!\s*(?:assert(?:_eq|_ne)?|panic)\b)",
    re.DOTALL,
)
_NAME = r"\b(?:mod|fn|use|impl|struct|enum|const|static|crate|macro_rules!)\s*[\w:]+"


class _Item(NamedTuple):
    name: str
    start: int
    end: int


def with_tests_of(old: str, new: str) -> str:
    """`new`, with the test-only items of `old` in place of its own."""
    wanted: dict[str, list[str]] = {}
    for item in _items(old):
        wanted.setdefault(item.name, []).append(old[item.start : item.end])
    pieces, at = [], 0
    for item in _items(new):
        pieces += [new[at : item.start], wanted[item.name].pop(0) if wanted.get(item.name) else ""]
        at = item.end
    return "".join([*pieces, new[at:], *(f"\n{text}\n" for texts in wanted.values() for text in texts)])


def _items(source: str) -> Iterator[_Item]:
    start, depth = None, 0
    for token in _TOKEN.finditer(source):
        if token["start"]:
            start = token.start() if start is None else start
            depth += token[0].count("[") + token[0].count("(") - token[0].count(")")
        elif start is not None and token[0] in "{}[]();":
            depth += (token[0] in "{[(") - (token[0] in "}])")
            if depth < 0:  # It marked a field or an arm, which is no item.
                start, depth = None, 0
            elif not depth and token[0] in "};":
                end = token.end() + (token[0] == "}" and source.startswith(";", token.end()))
                name = re.search(_NAME, source[start:end])
                yield _Item(name[0] if name else "", start, end)
                start = None
