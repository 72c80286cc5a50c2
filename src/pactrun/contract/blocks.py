"""Markdown as a tree of blocks, read the way its author meant it.

This is CommonMark's block structure with a few departures, each for a slip that would otherwise change
a job in silence: nesting follows indentation however deep or shallow, a `Label:` line starts a new
block, `##Scope` is a heading, and of all HTML only comments mean anything.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from msgspec import Struct

from pactrun.contract.inline import ODD_SPACE, with_plain_spaces
from pactrun.contract.source import Source
from pactrun.core.errors import UsageError

_DEPTH_LIMIT = 20
_TOKEN_LIMIT = 100_000
_OPENS_ITEM_OR_FENCE = r"(?:[-*+]|\d{1,9}[.)])[ \t]|```|~~~"
_LABEL = (
    r"(\*\*|__)[^*\n]{1,100}(?::\1|\1(?: ?\([^()]*\))?(?: ?:|$))"  # **Scope:**, **Scope**: or **Scope** alone
    r"|[^\W\d][\w '’-]{0,40}:(?:$|\s+`)"  # a few words and a colon, alone or before code
    r"|[a-z]+ ?:(?!//)"  # a key in lower case, but no URL
    r"|(?i:run|check|never)\b ?[:`]"
    r"|\|"  # a row of a table
)
# [ ], [x], [human] and the like. Kiro marks an optional task with a star after the box.
_BOX = r"\[([ xX✓✔~/-]?|(?i:human))\]\\?\*?(?:\s+|$|(?<!\[\])(?=[`\w]))"
_DRAWN_BOXES = {"☐": " ", "☑": "x", "☒": "x"}


class Block(Struct):
    kind: Literal["heading", "text", "item", "fence", "code"]
    start: int
    end: int
    text: str = ""
    """For an item, its first paragraph without the checkbox. The rest of it is `children`."""
    indent: int = 0
    level: int = 0
    numbered: bool = False
    mark: str | None = None
    """What stands in an item's checkbox, in lower case."""
    optional: bool = False
    language: str = ""
    closed: bool = True
    children: list["Block"] = []

    @property
    def own_end(self) -> int:
        """Where it ends without what is under it."""
        return self.children[0].start if self.children else self.end

    @property
    def is_code(self) -> bool:
        return self.kind in ("fence", "code")

    @property
    def is_table_rule(self) -> bool:
        return self.text.startswith("|") and not self.text.strip("|:- ")

    @property
    def ends_in_colon(self) -> bool:
        return self.text.rstrip("*_ ").endswith(":")

    @property
    def has_checkbox(self) -> bool:
        return self.mark not in (None, "human")

    @property
    def ticked(self) -> bool:
        return self.mark in ("x", "✓", "✔")


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from walk(block.children)


def whole_text(source: Source, block: Block) -> str:
    """The text of `block`, and the Markdown of all that is under it."""
    below = source.text(block.children[0].start, block.end) if block.children else ""
    return f"{block.text}\n{below}".strip()


def read_blocks(source: Source, first: int) -> list[Block]:
    """The blocks of `source` from line `first` on."""
    lines = [""] * first + [_tidy(line) for line in source.lines[first:]]
    _unwrap(lines)
    tokens = _parser().parse("\n".join(lines) + "\n", {"source": source})
    open_items = [Block("item", 0, 0)]
    for index, token in enumerate(tokens):
        if token.type == "list_item_close":
            _finish(open_items.pop())
        elif block := _block(source, lines, token, tokens[index + 1 : index + 2]):
            open_items[-1].children.append(block)
            if block.kind == "item":
                open_items.append(block)
    return _nest(open_items[0].children)


def read_fragment(source: Source, text: str, line: int) -> list[Block]:
    """The blocks of Markdown that stands inside something else, from `line` of `source` on."""
    try:
        blocks = read_blocks(Source(text, source.name), 0)
    except UsageError:
        blocks = [Block("text", 0, text.count("\n") + 1, text)]
    for block in walk(blocks):
        block.start, block.end = block.start + line, block.end + line
    return blocks


def _unwrap(lines: list[str]) -> None:
    """ExecPlans, and briefs copied from a chat, come wrapped in one fence."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled or not lines[filled[0]].startswith("```"):
        return
    wrapper = re.fullmatch(r"(`{3,}) ?(?:md|markdown)\s*", lines[filled[0]])
    if wrapper and [number for number in filled if lines[number].rstrip() == wrapper[1]] == filled[-1:]:
        lines[filled[0]] = lines[filled[-1]] = ""


def _tidy(line: str) -> str:
    """`line` with plain spaces and bullets. It keeps its length, so a fence can be read from the original."""
    if line.isascii():
        return line
    pieces = re.split(r"(`[^`]+`)", line)
    line = "".join(with_plain_spaces(p) if i % 2 else re.sub(ODD_SPACE, " ", p) for i, p in enumerate(pieces))
    return re.sub(r"^([ \t]*)[•◦▪▫‣⁃●○■·∙–—−](?=[ \t])", r"\1-", line)  # noqa: RUF001


def _block(source: Source, lines: list[str], token: Token, following: list[Token]) -> Block | None:
    if token.map is None:
        return None
    start, end = token.map
    line = lines[start].expandtabs(4)
    indent = len(line) - len(line.lstrip())
    match token.type:
        case "heading_open":
            return Block("heading", start, end, following[0].content, level=int(token.tag[1]))
        case "heading":
            return Block("heading", start, end, token.content, level=token.meta["level"])
        case "list_item_open":
            return Block("item", start, end, indent=indent, numbered=token.markup in ".)")
        case "text":
            return Block("text", start, end, token.content, indent)
        case "code":
            return Block("code", start, end, token.content, indent)
        case "fence":
            body = token.content.split("\n")[:-1]
            text = "\n".join(map(_as_written, body, source.lines[start + 1 : end]))
            language = next(iter(token.info.lower().split()), "")
            closed = len(body) == end - start - 2
            if not closed:
                source.warn(start, f"this fence is never closed, so all up to line {end} is read as code.")
            return Block("fence", start, end, text, indent, language=language, closed=closed)
    return None


def _as_written(tidied: str, original: str) -> str:
    content = len(tidied.lstrip(" \t"))
    return tidied[: len(tidied) - content] + original[len(original) - content :]


def _finish(item: Block) -> None:
    if item.children and item.children[0].kind in ("text", "heading"):
        item.text = item.children.pop(0).text
    if item.text.startswith("[") and (box := re.match(_BOX, item.text)):
        item.mark, item.text = box[1].lower(), item.text[box.end() :]
        item.optional = "*" in box[0]
    elif item.text[:1] in _DRAWN_BOXES:
        item.mark, item.text = _DRAWN_BOXES[item.text[0]], item.text[1:].lstrip("\ufe0f ")
    item.children = _nest(item.children)


def _nest(blocks: list[Block]) -> list[Block]:
    """Put a block under the item before it if it is indented, though less than CommonMark asks."""
    nested: list[Block] = []
    for block in blocks:
        item = nested[-1] if nested and nested[-1].kind == "item" else None
        # Items of one list are often a space out of line.
        slack = 1 if item and block.kind == "item" and block.numbered == item.numbered else 0
        if item and block.indent > item.indent + slack:
            item.children.append(block)
            item.end = block.end
        else:
            nested.append(block)
    return nested


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": 4 * _DEPTH_LIMIT})
    parser.enable(["fence", "hr", "list", "heading"]).disable(["inline", "text_join"])
    rules = parser.block.ruler
    rules.before("fence", "limits", _limits)
    rules.before("fence", "indented", _indented)
    rules.before("fence", "comment", _comment, {"alt": ["paragraph"]})
    rules.before("fence", "tight_heading", _tight_heading, {"alt": ["paragraph"]})
    rules.at("paragraph", _text)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _limits(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    source: Source = state.env["source"]
    if state.level > 2 * _DEPTH_LIMIT:
        raise source.error(start, f"lists are nested more than {_DEPTH_LIMIT} deep. Flatten them.")
    if len(state.tokens) > _TOKEN_LIMIT:
        raise source.error(start, "too many items and paragraphs, even for 5,000 steps. Split the contract.")
    return False


def _indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Indented code, unless it opens as a list or a fence does."""
    if state.sCount[start] - state.blkIndent < 4:
        return False
    line = _line(state, start)
    if re.match(_OPENS_ITEM_OR_FENCE, line) or (state.level and re.match(_LABEL, line)):
        return False
    stop = start + 1
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] - state.blkIndent >= 4):
        stop += 1
    _push(state, "code", start, stop, state.getLines(start, stop, state.blkIndent + 4, False).rstrip())
    return True


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not _line(state, start).startswith("<!--"):
        return False
    if not silent:
        source: Source = state.env["source"]
        last = next((number for number in range(start, end) if "-->" in _line(state, number)), None)
        if last is None:
            raise source.error(start, "this comment is never closed, so it hides the rest. End it with -->.")
        rest = _line(state, last).partition("-->")[2].strip()
        _push(state, "text" if rest and not rest.startswith("<!--") else "comment", start, last + 1, rest)
    return True


def _tight_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A heading with no space after its marks, such as `##Scope`."""
    found = re.fullmatch(r"(#{2,6})([^\W\d].*)", _line(state, start))
    if found and not silent:
        _push(state, "heading", start, start + 1, found[2]).meta["level"] = len(found[1])
    return bool(found)


def _text(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A paragraph, or a heading that is underlined."""
    first, stop = _line(state, start), start + 1
    below = _line(state, stop) if stop < end and not state.level else ""
    if len(below) > 1 and set(below) in ({"="}, {"-"}) and not re.match(r"[a-z]+:\s", first):
        _push(state, "heading", start, stop + 1, first).meta["level"] = 1 if "=" in below else 2
        return True
    while stop < end and not _ends_text(state, stop, end):
        stop += 1
    _push(state, "text", start, stop, "\n".join(_line(state, number) for number in range(start, stop)))
    return True


def _ends_text(state: StateBlock, number: int, end: int) -> bool:
    line = _line(state, number)
    return bool(
        state.isEmpty(number)
        or (state.level and re.match(_OPENS_ITEM_OR_FENCE, line))
        or any(starts(state, number, end, True) for starts in state.md.block.ruler.getRules("paragraph"))
        or re.match(_LABEL, line)
    )


def _push(state: StateBlock, kind: str, start: int, stop: int, content: str) -> Token:
    token = state.push(kind, "", 0)
    token.map, token.content, state.line = [start, stop], content, stop
    return token
