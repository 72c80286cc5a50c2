"""The one role of each block, and the warnings for what looks like work or a check and is neither."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pactrun.contract import inferred_checks, programs
from pactrun.contract.blocks import Block, walk
from pactrun.contract.commands import SHELLS, TRANSCRIPTS
from pactrun.contract.criteria import reads_as_a_check
from pactrun.contract.directives import directive_of
from pactrun.contract.sections import Section
from pactrun.contract.source import Role, Source, quoted
from pactrun.contract.step_lists import is_declaration
from pactrun.settings.terms import TERMS


class Part(Struct, frozen=True):
    """A heading, a paragraph, a piece of code, or an item without what is under it."""

    line: int
    end: int
    """Its first and last line, counted from 1."""
    role: Role
    step: int | None
    """The step that it belongs to, counted from 1."""
    depth: int
    """How many items it stands under."""
    text: str


def parts_of(source: Source, blocks: list[Block], depth: int = 0) -> Iterator[Part]:
    for block in blocks:
        end = max(block.own_end, block.start + 1)
        if text := source.text(block.start, end) if source.is_markdown else block.text:
            role, step = source.role_of(block.start, end), source.steps.get(block.start)
            # In JSON or between tags, several blocks can share the line of one check.
            if role == "check" and not source.is_markdown and not _holds_a_command(block):
                role = "step" if block.kind == "code" and block.language in ("json", "xml") else "criterion"
            yield Part(block.start + 1, source.span(block.start, end)[1], role, step, depth, text)
        yield from parts_of(source, block.children, depth + 1)


def _holds_a_command(block: Block) -> bool:
    if block.kind == "heading" or block.language in ("json", "xml"):
        return False
    return block.is_code or "`" in inferred_checks.with_backticks(block.text)


def warn_of_unclaimed(source: Source, free: dict[Section, list[Block]], *, is_whole: bool) -> None:
    """`free` is what no step, criterion or pattern has taken. If the brief `is_whole`, an agent gets it."""
    for section, blocks in free.items():
        for block in walk(blocks):
            if source.role_of(block.start, block.own_end) not in ("context", "step"):
                continue
            _warn_of_stray(source, block)
            if source.has_warning(block.start):
                continue
            if block.has_checkbox and not block.ticked and not is_declaration(block):
                if not is_whole and block.start not in source.steps:
                    _warn_of_open_box(source, section, block)
            elif section.topic not in ("log", "context", "never") and (
                command := _command_in(block, is_whole)
            ):
                source.warn(
                    block.start, f"{quoted(command)} is not run. If it is a check, move it to Done when."
                )


def _warn_of_open_box(source: Source, section: Section, box: Block) -> None:
    """Under "Open questions" it is surely no work. Under a heading that Pact does not know, it may be."""
    say = source.doubt if section.topic in (None, "steps", "plan") else source.warn
    say(box.start, f"{quoted(box.text)} is an open box in no step, so it will not be done.")


def _command_in(block: Block, only_tests: bool) -> str | None:
    if block.is_code:
        found = [each.command for each in inferred_checks.in_code(block)]
        if block.language in (*SHELLS, *TRANSCRIPTS) and not only_tests:
            return next(iter(found), None)
        return next(filter(programs.is_test, found), None)
    found = [
        each.command
        for each in inferred_checks.in_text(block.text, among_work=only_tests)
        if not each.objection
    ]
    return next(iter(found), None)


def _warn_of_stray(source: Source, block: Block) -> None:
    """A directive or a term that stands where it means nothing."""
    directive = directive_of(block)
    term = re.match(r"([a-z]+): ", block.text) if block.kind == "text" else None
    if directive and directive.exact and directive.key == "run":
        raise source.error(block.start, "this run: belongs to no step. Put it in a list under Steps.")
    if directive and directive.exact and directive.key == "check":
        source.warn(block.start, "this check: belongs to no step, and is not run. Move it to Done when.")
    elif block.kind == "item" and not directive and reads_as_a_check(block.text):
        if not source.has_warning(block.start):
            source.warn(block.start, f"{quoted(block.text)} is not run here. Move it to Done when.")
    elif block.kind == "text" and re.match(r"\d{1,3}[.)][A-Za-z`]", block.text):
        source.warn(block.start, "this is not read as a list of steps. Put a space after each number.")
    elif term and term[1] in TERMS:
        source.warn(
            block.start, f"{term[1]}: is read as text. Terms go first in the file, between --- lines."
        )
