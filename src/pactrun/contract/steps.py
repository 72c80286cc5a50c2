"""Finding the steps of a brief: headings, else a steps section, else checkboxes."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pactrun.contract.blocks import Block, walk, whole_text
from pactrun.contract.criteria import manual_criteria, read_criteria
from pactrun.contract.model import Criterion, Step
from pactrun.contract.sections import LABEL_LEVEL, Section, is_named_step, is_numbered
from pactrun.contract.source import Source
from pactrun.contract.step import directive_of, read_step

_NEVER_WORK = ("criteria", "manual", "log", "scope", "never")


def step_sections(root: Section, title: Section | None) -> list[Section]:
    """The outermost sections whose headings read as steps."""
    # Where "1. Overview" is a heading, the numbers are those of chapters.
    chapters = any(
        is_numbered(section.heading.text) and section.role in ("context", "scope", "never")
        for section in root.walk()
        if section is not title and section.heading.level < LABEL_LEVEL
    )

    def find(outer: Section, *, labels: bool, numbers: bool) -> Iterator[Section]:
        for section in outer.sections:
            text, is_label = section.heading.text, section.heading.level == LABEL_LEVEL
            numbered = numbers and is_numbered(text) and not _is_chapter(section, outer, chapters)
            if section is not title and is_label == labels and (is_named_step(text) or numbered):
                yield section
            elif section.role not in _NEVER_WORK:
                yield from find(section, labels=labels, numbers=numbers)

    if chapters and (named := list(find(root, labels=False, numbers=False))):
        return named
    headed = list(find(root, labels=False, numbers=True))
    if (
        chapters
        and _listing_sections(root)
        and not any(section.role in ("steps", "wishes") for section in headed)
    ):
        return []
    labelled = list(find(root, labels=True, numbers=True))
    listed = any(
        section.role == "steps" and _has_items(section) for section in set(root.walk()) - set(labelled)
    )
    return headed or ([] if listed else labelled)


def _is_chapter(section: Section, outer: Section, chapters: bool) -> bool:
    if chapters:
        return section.role is not None and section.role != outer.role
    # Among numbered steps, "3. Verification" is work, and "3. Acceptance criteria" is not.
    plain = re.search(r"(?i)verification|validation|checks", section.heading.text)
    return section.role in _NEVER_WORK and not plain


def _listing_sections(root: Section) -> list[Section]:
    """The sections whose top-level items are the steps."""
    for role in ("steps", "wishes"):
        if sections := [section for section in root.walk() if section.role == role and _has_items(section)]:
            return sections
    return []


def _has_items(section: Section) -> bool:
    return any(block.kind == "item" or _is_run(block) for block in section.blocks)


def _is_run(block: Block) -> bool:
    directive = directive_of(block)
    return directive is not None and directive.key == "run" and directive.exact


def listed_steps(root: Section) -> list[Block]:
    """The items that are steps, each with the directives that follow it unindented."""
    sections = _listing_sections(root)
    heads: list[Block] = []
    for section in sections or [section for section in root.walk() if section.role not in _NEVER_WORK]:
        last: Block | None = None
        for block in section.blocks:
            starts_a_step = (block.kind == "item" or _is_run(block)) if sections else block.has_checkbox
            if last and _continues(last, block):
                last.children.append(block)
                last.end = block.end
            elif starts_a_step:
                last = replace(block, children=list(block.children))
                heads.append(last)
            else:
                last = None
    return [head for head in heads if head.text or head.children]


def _continues(step: Block, block: Block) -> bool:
    if block.kind == "fence":
        opener = directive_of(step.children[-1] if step.children else step)
        return opener is not None and not opener.value and not opener.block.children
    if not (directive := directive_of(block)):
        return False
    if directive.key == "run":
        return block.kind == "text" and not _is_run(step) and not any(map(_is_run, step.children))
    return directive.exact or block.kind == "text" or directive.value.startswith("`")


def step_from_item(source: Source, item: Block) -> Step:
    text = whole_text(source, item) if item.text else source.text(item.start, item.end)
    return read_step(source, item, text, [], ticked=item.ticked)


def step_from_section(source: Source, section: Section) -> Step:
    work: list[Block] = []
    criteria: list[Criterion] = []
    for part in section.walk():
        if part is not section and part.role == "criteria":
            criteria += read_criteria(source, part.blocks)
        elif part is not section and part.role == "manual":
            criteria += manual_criteria(source, part.blocks)
        elif part is section or part.role not in _NEVER_WORK:
            work += part.blocks
    heading = section.heading
    boxes = [block.ticked for block in walk(work) if block.has_checkbox]
    marked = re.search(r"\[[xX]\]", heading.text) or re.fullmatch(r"~~.*~~", heading.text)
    # "Step 2: run: `make`" is a command.
    run = re.match(r"[^`]{0,20}?\d[.:)] +(run:.*)", heading.text)
    head = replace(heading, kind="text", text=run[1] if run else heading.text, children=work)
    ticked = bool(marked) or (bool(boxes) and all(boxes))
    return read_step(source, head, source.text(heading.start, section.end), criteria, ticked=ticked)
