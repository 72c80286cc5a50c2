"""Criteria: which are checks, and which are for the verifier."""

import re

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract import inferred_checks, programs
from pactrun.contract.blocks import Block, walk, whole_text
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
from pactrun.contract.inferred_checks import Found
from pactrun.contract.inline import CODE, read_line, words
from pactrun.contract.model import Criterion
from pactrun.contract.sections import Section, Vocabulary
from pactrun.contract.source import Source, quoted

# Before a check's command: a sign, a number such as `AC-2:`, and `check:` or `run:`. Each is optional.
_LEAD = r"\W{0,4}?(?:(?:#|[a-z]{2,3}-?)\d+[:.)]? )?(?:(?:check|run) ?: ?)?"
_EXITS = r"exits?(?: with)?(?: exit)?(?: code| status)? ([0-9]{1,9}|zero)"
_TOLERANT = r"(?:ha(?:s|ve)|shows?|reports?|gives?|(?:passes )?with) no new (?:test )?failures?"
_PASSES = ("pass", "passes", "succeed", "succeeds")


class _Wording(Struct, frozen=True):
    """What the words around one code span expect of it."""

    exits: int
    says_it_runs: bool
    tolerant: bool = False


def section_criteria(source: Source, section: Section, vocabulary: Vocabulary) -> list[Criterion]:
    """The criteria among the blocks of `section`, which has none unless its topic says so."""
    if section.topic == "testing":
        reader = CriteriaReader(source, strict=False)
        boxes = [block for block in section.blocks if block.has_checkbox]
        rest = [block for block in section.blocks if not block.has_checkbox]
        return reader.read(boxes) + closing_checks(source, [section.heading, *walk(rest)], all_code=True)
    if section.topic not in ("criteria", "manual"):
        return []
    source.claim(section.heading.start, section.heading.end, "criterion")
    if section.topic == "manual":
        return manual_criteria(source, section.blocks)
    # "Done when" means the same wherever it is added.
    strict = vocabulary.strict or (section.name == "done when" and not section.is_label)
    in_place = bool(re.fullmatch(vocabulary.place_for_checks, words(section.heading.text.partition("(")[0])))
    return CriteriaReader(source, strict=strict, in_place=in_place).read(section.blocks)


def closing_checks(source: Source, blocks: list[Block], *, all_code: bool = False) -> list[Criterion]:
    """The test runs that stand among work or advice, and are meant to pass."""
    criteria = []
    for block, run in inferred_checks.closing_runs(blocks, all_code=all_code):
        found = inferred_checks.unless_excused(source, run)
        if found.objection:
            source.warn(block.start, f"{quoted(found.command)} is not run: {found.objection}.")
            continue
        source.claim(block.start, block.own_end, "check")
        criteria.append(Criterion(found.command, found.command, found.exits))
    return criteria


def manual_criteria(source: Source, blocks: list[Block]) -> list[Criterion]:
    """What a person was to try by hand. None of it runs: it may start a server and never end."""
    for block in blocks:
        source.claim(block.start, block.end, "criterion")
    return [Criterion(text) for block in blocks if (text := whole_text(source, block)).strip()]


class CriteriaReader(Struct, frozen=True):
    source: Source
    strict: bool
    """Whether a check must be worded as the manual says."""
    explicit: bool = False
    """Under `check:`, where a fence needs no language."""
    nested: bool = False
    in_place: bool = False
    """Where the format keeps its checks, so that a program need not be known."""

    def read(self, blocks: list[Block]) -> list[Criterion]:
        criteria: list[Criterion] = []
        lead, is_warned_off = 0, False
        for index, block in enumerate(blocks):
            if block.kind != "item":
                # "Do not run these:" holds for the whole list below it.
                introduces = not self.strict and block.ends_in_colon
                lead, is_warned_off = index, introduces and bool(inferred_checks.objection_in(block.text))
            following = blocks[index + 1] if index + 1 < len(blocks) else None
            before = blocks[index - 1] if index and blocks[index - 1].kind == "text" else None
            self.source.claim(block.start, block.end, "criterion")
            if block.is_code:
                criteria += self._from_code(block, before, following)
            elif block.mark == "human" or _is_manual(block.text):
                criteria.append(Criterion(whole_text(self.source, block)))
            elif block.kind == "item" and is_warned_off:
                criteria.append(Criterion(f"{blocks[lead].text} {whole_text(self.source, block)}"))
            elif block.kind == "item":
                criteria += self._from_item(block)
            elif not _is_furniture(block, following):
                criteria += self._from_paragraph(block)
        return [criterion for criterion in criteria if criterion.text.strip()]

    def _from_item(self, item: Block) -> list[Criterion]:
        if not self.strict and item.children and _rules_out_a_run(item.text):
            return [Criterion(whole_text(self.source, item))]
        explicit = self.explicit or words(item.text) == "check"
        inner = replace(self, explicit=explicit, nested=bool(item.text)).read(item.children)
        checks = [criterion for criterion in inner if criterion.command]
        details = [criterion.text for criterion in inner if not criterion.command]
        if not item.text or (inner and not details and _only_introduces(item)):
            return inner
        own = self._from_text(item.start, item.own_end, item.text)
        if not own or own[-1].command:
            return [*own, *inner]
        return [*own[:-1], Criterion("\n- ".join([own[-1].text, *details])), *checks]

    def _from_paragraph(self, block: Block) -> list[Criterion]:
        lines = block.text.split("\n")
        # Lines without bullets are a list only if each is a check by itself.
        if not all(line.startswith("`") and _check_wording(line) for line in lines):
            return self._from_text(block.start, block.end, block.text)
        return [
            each for at, line in enumerate(lines, block.start) for each in self._from_text(at, at + 1, line)
        ]

    def _from_text(self, line: int, end: int, text: str) -> list[Criterion]:
        source, shown = self.source, text.replace("\n", " ")
        if not self.strict and re.match(r"~~[^~]*~~(?! ?[\w`])", shown):
            source.claim(line, end, "context")
            source.warn(line, f"{quoted(shown)} is struck out, so it is ignored.")
            return []
        spans, wording = list(map(without_prompt, read_line(text).spans)), _check_wording(text)
        found: list[Found] = []
        marked = text
        if wording and is_command(spans[0], expected=self.explicit or wording.says_it_runs):
            if wording.exits > 255:
                raise source.error(line, f"no command exits {wording.exits}. Exit codes run from 0 to 255.")
            found = self._worded(spans[0], wording)
        elif not self.strict:
            marked = inferred_checks.with_backticks(text)
            found = inferred_checks.in_text(marked, among_work=False)
        if not found:
            _warn_of_near_miss(source, line, text, explicit=self.explicit)
            return [Criterion(shown)]
        says_more = not wording and inferred_checks.says_more(marked)
        checks = self._taken(line, end, found)
        if len(found) == len(checks) == 1 and not says_more:
            return [replace(checks[0], text=shown, tolerant=bool(wording and wording.tolerant))]
        if not checks and not wording:
            source.claim(line, end, "criterion")
        return [*checks, Criterion(shown)] if says_more or not (checks or wording) else checks

    def _worded(self, command: str, wording: _Wording) -> list[Found]:
        if self.strict:
            return [Found(command, wording.exits)]
        # Under "The reply holds:", a bare `name` is a field.
        if self.nested and not wording.says_it_runs and not programs.is_known(command):
            return []
        objection = programs.objection_to(command, vouched=wording.says_it_runs)
        return [Found(command, wording.exits, objection, wording.says_it_runs)]

    def _from_code(self, block: Block, before: Block | None, following: Block | None) -> list[Criterion]:
        source, lead = self.source, words(before.text) if before else ""
        if _is_manual(lead) or re.search(r"(?:output|prints|expect\w*)$", lead):
            return [Criterion(block.text)]
        explicit = self.explicit or lead == "check"
        is_shell = block.language in (*SHELLS, *TRANSCRIPTS) or (
            explicit and block.kind == "fence" and not block.language
        )
        script = fence_text(source, block) if is_shell else ""
        if not self.strict:
            below = (
                following.text if following and re.match(r"(?i)\W*(expect|should)", following.text) else ""
            )
            if inferred_checks.expects_failure(below or lead.rpartition(" then ")[2]):
                return [Criterion(block.text)]
            found = inferred_checks.in_code(
                replace(block, language="sh") if is_shell else block, below, lead[-80:]
            )
            if objection := inferred_checks.objection_in(before.text if before else ""):
                found = [each._replace(objection=objection) for each in found]
            return _in_its_shell(block, self._taken(block.start, block.end, found))
        if not is_shell:
            if explicit or not block.language:
                source.warn(
                    block.start, "this code is not run. To make it a check, put it in a fence marked sh."
                )
            return [Criterion(block.text)]
        if not (commands := fence_checks(script)):
            source.warn(block.start, "this fence holds no command.")
        return _in_its_shell(block, self._taken(block.start, block.end, list(map(Found, commands))))

    def _taken(self, line: int, end: int, found: list[Found]) -> list[Criterion]:
        """The checks among `found`. Lines that give none are context."""
        if not self.strict:
            in_place = self.in_place or self.explicit
            found = [inferred_checks.on_evidence(each, in_place=in_place) for each in found]
            found = [inferred_checks.unless_excused(self.source, each) for each in found]
        checks = [Criterion(each.command, each.command, each.exits) for each in found if not each.objection]
        self.source.claim(line, end, "check" if checks else "context")
        for each in found:
            if each.objection:
                self.source.warn(line, f"{quoted(each.command)} is not run: {each.objection}.")
            else:
                warn_of_typography(self.source, line, each.command)
        return checks


def reads_as_a_check(text: str) -> bool:
    """Whether `text` says in words that a command must pass."""
    wording = _check_wording(text)
    return bool(wording and wording.says_it_runs and is_command(read_line(text).spans[0], expected=True))


def _rules_out_a_run(text: str) -> bool:
    return inferred_checks.expects_failure(text) or bool(inferred_checks.objection_in(text))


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
    verb = re.sub(r"^(?:(?:must|should|still|all|both) )+", "", verb)
    if verb in _PASSES:
        return _Wording(0, says_it_runs=True)
    if re.fullmatch(_TOLERANT, verb):
        return _Wording(0, says_it_runs=True, tolerant=True)
    if found := re.fullmatch(_EXITS, verb):
        return _Wording(0 if found[1] == "zero" else int(found[1]), says_it_runs=True)
    return None


def _warn_of_near_miss(source: Source, line: int, text: str, *, explicit: bool) -> None:
    prose, spans = read_line(text)
    if _check_wording(text):
        source.warn(
            line, f"{quoted(spans[0])} is a path or a symbol, so it is not run. The verifier judges it."
        )
    elif len(spans) > 1 and words(prose).removeprefix("and ") in _PASSES:
        source.warn(line, f"{quoted(text)} is not run. Give each command a line of its own.")
    elif (
        names_a_tool(text)
        or any(map(names_a_tool, map(without_prompt, spans)))
        or (explicit and text.startswith("`"))
    ):
        source.warn(
            line, f"{quoted(text)} is for the verifier, and is not run. A check reads: `COMMAND` passes."
        )


def _in_its_shell(fence: Block, criteria: list[Criterion]) -> list[Criterion]:
    return [replace(each, bash=bool(each.command) and fence.language == "bash") for each in criteria]
