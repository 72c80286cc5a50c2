"""Criteria: which are checks, and which are for the verifier."""

import re

from msgspec import Struct

from pactrun.contract.blocks import Block, whole_text
from pactrun.contract.commands import (
    SHELLS,
    TRANSCRIPTS,
    fence_checks,
    fence_text,
    is_command,
    names_a_tool,
    warn_of_typography,
    without_prompt,
)
from pactrun.contract.inline import CODE, read_line, words
from pactrun.contract.model import Criterion
from pactrun.contract.source import Source, quoted

# Before a check's command: a sign, a number such as `AC-2:`, and `check:` or `run:`. Each is optional.
_LEAD = r"\W{0,4}?(?:(?:#|[a-z]{2,3}-?)\d+[:.)]? )?(?:(?:check|run) ?: ?)?"
_EXITS = r"exits?(?: with)?(?: exit)?(?: code| status)? ([0-9]{1,9}|zero)"
_PASSES = ("pass", "passes", "succeed", "succeeds")


class _Wording(Struct, frozen=True):
    """What the words around one code span expect of it."""

    exits: int
    says_it_runs: bool


def read_criteria(source: Source, blocks: list[Block], *, explicit: bool = False) -> list[Criterion]:
    """The criteria in `blocks`. They are `explicit` under `check:`, where a fence needs no language."""
    criteria: list[Criterion] = []
    for index, block in enumerate(blocks):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        before = blocks[index - 1] if index and blocks[index - 1].kind == "text" else None
        if block.is_code:
            lead = words(before.text) if before else ""
            if before and (_is_manual(lead) or re.search(r"(?:output|prints|expect\w*)$", lead)):
                criteria.append(Criterion(block.text))
            else:
                criteria += _from_code(source, block, explicit or lead == "check")
        elif block.mark == "human" or _is_manual(block.text):
            criteria.append(Criterion(whole_text(source, block)))
        elif block.kind == "item":
            criteria += _from_item(source, block, explicit)
        elif not _is_furniture(block, following):
            criteria += _from_paragraph(source, block, explicit)
    return [criterion for criterion in criteria if criterion.text.strip()]


def manual_criteria(source: Source, blocks: list[Block]) -> list[Criterion]:
    """What a person was to try by hand. None of it runs: it may start a server and never end."""
    return [Criterion(text) for block in blocks if (text := whole_text(source, block)).strip()]


def reads_as_a_check(text: str) -> bool:
    """Whether `text` says in words that a command must pass."""
    wording = _check_wording(text)
    return bool(wording and wording.says_it_runs and is_command(read_line(text).spans[0], expected=True))


def _is_manual(text: str) -> bool:
    return bool(re.match(r"\W{0,4}(?:human|manual(?:ly)?)\b", text.lower()))


def _is_furniture(block: Block, following: Block | None) -> bool:
    """A table's header, or words that only introduce what follows."""
    if block.kind == "heading" or block.is_table_rule:
        return True
    return following is not None and (following.is_table_rule or _only_introduces(block))


def _only_introduces(block: Block) -> bool:
    if not block.ends_in_colon or "`" in block.text:
        return False
    said = words(block.text)
    points_on = re.search(r"\b(?:following|these|commands?|(?:done|complete) when)\b", said)
    return len(said.split()) <= 3 or bool(points_on)


def _from_item(source: Source, item: Block, explicit: bool) -> list[Criterion]:
    inner = read_criteria(source, item.children, explicit=explicit or words(item.text) == "check")
    checks = [criterion for criterion in inner if criterion.command]
    details = [criterion.text for criterion in inner if not criterion.command]
    if not item.text or (inner and not details and _only_introduces(item)):
        return inner
    own = _from_text(source, item.start, item.text, explicit)
    if own.command:
        return [own, *inner]
    return [Criterion("\n- ".join([own.text, *details])), *checks]


def _from_paragraph(source: Source, block: Block, explicit: bool) -> list[Criterion]:
    lines = block.text.split("\n")
    # Lines without bullets are a list only if each is a check by itself.
    if not all(line.startswith("`") and _check_wording(line) for line in lines):
        lines = [block.text]
    return [_from_text(source, block.start + index, line, explicit) for index, line in enumerate(lines)]


def _check_wording(text: str) -> _Wording | None:
    """None unless `text` is one code span: alone, or with words that say how it must exit."""
    prose = read_line(text).prose.lower().replace("*", "").replace("_", "")
    if prose.count(CODE) != 1:
        return None
    lead, _, rest = prose.partition(CODE)
    if lead and not re.fullmatch(_LEAD, lead):
        return None
    verb = re.sub(r"\W{1,4}$", "", rest.lstrip(" :,—–-"))
    if not verb:
        return _Wording(0, says_it_runs="check" in lead or "run" in lead)
    verb = re.sub(r"^(?:must|should|still) ", "", verb)
    if verb in _PASSES:
        return _Wording(0, says_it_runs=True)
    if found := re.fullmatch(_EXITS, verb):
        return _Wording(0 if found[1] == "zero" else int(found[1]), says_it_runs=True)
    return None


def _from_text(source: Source, line: int, text: str, explicit: bool) -> Criterion:
    spans, shown = list(map(without_prompt, read_line(text).spans)), text.replace("\n", " ")
    wording = _check_wording(text)
    if wording and is_command(spans[0], expected=explicit or wording.says_it_runs):
        if wording.exits > 255:
            raise source.error(line, f"no command exits {wording.exits}. Exit codes run from 0 to 255.")
        warn_of_typography(source, line, spans[0])
        return Criterion(shown, spans[0], wording.exits)
    if wording:
        source.warn(
            line, f"{quoted(spans[0])} is a path or a symbol, so it is not run. The verifier judges it."
        )
    elif len(spans) > 1 and words(read_line(text).prose).removeprefix("and ") in _PASSES:
        source.warn(line, f"{quoted(text)} is not run. Give each command a line of its own.")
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
