"""Criteria: which are checks, and which are for the verifier."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.commands import (
    SHELLS,
    TRANSCRIPTS,
    fence_checks,
    fence_text,
    is_command,
    names_a_tool,
    warn_of_typography,
)
from pactrun.contract.inline import CODE, read_line, words
from pactrun.contract.model import Criterion
from pactrun.contract.source import Source, quoted

_CHECK = re.compile(
    rf"\W{{0,4}}?(?:(?:#|[a-z]{{2,3}}-?)\d+[:.)]? )?(?P<label>(?:check|run) ?: ?)?{CODE}[ :,—–-]{{0,3}}"
    r"(?P<verb>(?:must |should |still )?(?:pass(?:es)?|succeeds?"
    r"|exits?(?: with)?(?: exit)?(?: code| status)? (?P<exits>[0-9]{1,9}|zero)))?[^\w\0]{0,4}"
)
_MANUAL = re.compile(r"\W{0,4}(?:human|manual(?:ly)?)\b", re.IGNORECASE)


def read_criteria(source: Source, blocks: list[Block], *, explicit: bool = False) -> list[Criterion]:
    """The criteria in `blocks`. They are `explicit` under `check:`, where a fence needs no language."""
    criteria: list[Criterion] = []
    for index, block in enumerate(blocks):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        before = blocks[index - 1] if index and blocks[index - 1].kind == "text" else None
        if block.kind in ("fence", "code"):
            lead = words(before.text) if before else ""
            if before and (_MANUAL.match(lead) or re.search(r"(?:output|prints|expect\w*)$", lead)):
                criteria.append(Criterion(block.text))
            else:
                criteria += _from_code(source, block, explicit or lead == "check")
        elif block.mark == "human" or _MANUAL.match(block.text):
            criteria.append(Criterion(_whole(source, block)))
        elif block.kind == "item":
            criteria += _from_item(source, block, explicit)
        elif not _is_furniture(block, following):
            criteria += _from_paragraph(source, block, explicit)
    return [criterion for criterion in criteria if criterion.text.strip()]


def manual_criteria(source: Source, blocks: list[Block]) -> list[Criterion]:
    """What a person was to try by hand. None of it runs: it may start a server and never end."""
    return [Criterion(text) for block in blocks if (text := _whole(source, block)).strip()]


def _whole(source: Source, block: Block) -> str:
    below = source.text(block.children[0].start, block.end) if block.children else ""
    return f"{block.text}\n{below}".strip()


def _is_furniture(block: Block, following: Block | None) -> bool:
    """A table's header, or words that only introduce what follows."""
    if block.kind == "heading" or _is_table_rule(block):
        return True
    return following is not None and (_is_table_rule(following) or _only_introduces(block.text))


def _is_table_rule(block: Block) -> bool:
    return block.text.startswith("|") and not block.text.strip("|:- ")


def _only_introduces(text: str) -> bool:
    said = words(text)
    vague = said.count(" ") < 3 or re.search(
        r"\b(?:following|these|commands?|(?:done|complete) when)\b", said
    )
    return text.rstrip("*_ ").endswith(":") and "`" not in text and bool(vague)


def _from_item(source: Source, item: Block, explicit: bool) -> list[Criterion]:
    inner = read_criteria(source, item.children, explicit=explicit or words(item.text) == "check")
    checks = [criterion for criterion in inner if criterion.command]
    details = [criterion.text for criterion in inner if not criterion.command]
    if not item.text or (inner and not details and _only_introduces(item.text)):
        return inner
    own = _from_text(source, item.start, item.text, explicit)
    if own.command:
        return [own, *inner]
    return [Criterion("\n- ".join([own.text, *details])), *checks]


def _from_paragraph(source: Source, block: Block, explicit: bool) -> list[Criterion]:
    lines = block.text.split("\n")
    # Lines without bullets are a list only if each is a check by itself.
    if not all(line.startswith("`") and _CHECK.fullmatch(_said(line)) for line in lines):
        lines = [block.text]
    return [_from_text(source, block.start + index, line, explicit) for index, line in enumerate(lines)]


def _said(text: str) -> str:
    return re.sub(r"[*_]", "", read_line(text).prose).lower()


def _from_text(source: Source, line: int, text: str, explicit: bool) -> Criterion:
    spans, shown = read_line(text).spans, text.replace("\n", " ")
    found = _CHECK.fullmatch(_said(text))
    if found and is_command(spans[0], expected=explicit or bool(found["label"] or found["verb"])):
        exits = int(found["exits"]) if (found["exits"] or "").isdigit() else 0
        if exits > 255:
            raise source.error(line, f"no command exits {exits}. Exit codes run from 0 to 255.")
        warn_of_typography(source, line, spans[0])
        return Criterion(shown, spans[0], exits)
    if found:
        source.warn(
            line, f"{quoted(spans[0])} is a path or a symbol, so it is not run. The verifier judges it."
        )
    elif names_a_tool(text) or any(map(names_a_tool, spans)) or (explicit and text.startswith("`")):
        source.warn(
            line, f"{quoted(text)} is for the verifier, and is not run. A check reads: `COMMAND` passes."
        )
    return Criterion(shown)


def _from_code(source: Source, block: Block, explicit: bool) -> list[Criterion]:
    if block.language in (*SHELLS, *TRANSCRIPTS) or (
        explicit and block.kind == "fence" and not block.language
    ):
        commands = fence_checks(fence_text(source, block))
        if not commands:
            source.warn(block.start, "this fence holds no command.")
        for command in commands:
            warn_of_typography(source, block.start, command)
        return [Criterion(command, command) for command in commands]
    if explicit or not block.language:
        source.warn(block.start, "this code is not run. To make it a check, put it in a fence marked sh.")
    return [Criterion(block.text)]
