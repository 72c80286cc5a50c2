"""Steps that are the items of a list, or the rows of a table."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from msgspec.structs import replace

from pactrun.contract.blocks import Block
from pactrun.contract.directives import directive_of, is_run
from pactrun.contract.done_marks import row_is_done
from pactrun.contract.drafts import Draft, from_item
from pactrun.contract.sections import Section

# "[2026-03-02] talked it over" or "Note: …", with no box.
_NOTE = r"(?i)[\[(*_]*(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|(?:note|update|nb)\W{0,2}:)"
# What an issue form has people confirm.
_DECLARATION = r"I(?:['’](?:ve|m|d|ll))? [a-z]"


def is_item(block: Block) -> bool:
    is_note = not block.has_checkbox and not block.numbered and re.match(_NOTE, block.text)
    return (block.kind == "item" and not is_note) or is_run(block)


def is_task_box(block: Block) -> bool:
    return block.has_checkbox and not is_declaration(block)


def is_declaration(block: Block) -> bool:
    return block.has_checkbox and bool(re.match(_DECLARATION, block.text))


def listed(sections: Iterable[Section], starts_a_step: Callable[[Block], bool]) -> list[Draft]:
    """The items that are steps, each with what follows it unindented and belongs to it."""
    heads: list[Block] = []
    for section in sections:
        last: Block | None = None
        for block in section.blocks:
            if last and _continues(last, block):
                last.children.append(block)
                last.end = block.end
            elif starts_a_step(block):
                last = replace(block, children=list(block.children))
                heads.append(last)
            else:
                last = None
    heads.sort(key=lambda head: head.start)
    return [from_item(head) for head in heads if head.text or head.children]


def likeliest_items(sections: list[Section]) -> list[Draft]:
    """The steps of sections that also hold remarks: lists with boxes, else numbered ones, else any."""
    lists: list[list[Block]] = []
    for section in sections:
        for before, block in zip([None, *section.blocks], section.blocks, strict=False):
            if block.kind == "item":
                if before is None or before.kind != "item" or before.numbered != block.numbered:
                    lists.append([])
                lists[-1].append(block)
    chosen = (
        [items for items in lists if any(map(is_task_box, items))]
        or [items for items in lists if items[0].numbered]
        or lists
    )
    starts = {block.start for items in chosen for block in items}
    return listed(sections, lambda block: is_item(block) and (block.start in starts or is_run(block)))


def rows_of(section: Section) -> Iterator[tuple[Block, dict[str, str]]]:
    """Each row of a table in `section`, with its cells by the lower-case names of their columns."""
    names: list[str] = []
    for block, below in zip_longest(section.blocks, section.blocks[1:]):
        if not block.text.startswith("|"):
            names = []
            continue
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", block.text[1:])]
        if below and below.is_table_rule:
            names = [cell.strip("* ").lower() for cell in cells[: None if cells[-1] else -1]]
        elif names and not block.is_table_rule:
            yield block, dict(zip(names, cells, strict=False))


def table_rows(sections: list[Section]) -> list[Draft]:
    """The rows of a table that has a column for the task."""
    drafts = []
    for section in sections:
        for row, cells in rows_of(section):
            names = list(cells)
            counted = names[1:2] if names[0] in ("#", "no", "order") and section.own_topic == "steps" else []
            titles = [
                cells[name] for name in ("description", "task", "name", "step", *counted) if name in cells
            ]
            if any(titles[:1]):
                head = replace(row, text=titles[0])
                drafts.append(Draft(head, row.start, row.end, text=row.text, done=row_is_done(cells)))
    return drafts


def number_of(item: Block) -> str:
    """The "2.1" of "2.1 Build the list"."""
    found = re.match(r"[*_]{0,2}(\d{1,3}(?:\.\d{1,3})*)[.)]?[*_]{0,2}\s", item.text)
    return found[1] if found else ""


def _continues(step: Block, block: Block) -> bool:
    if block.kind == "fence":
        opener = directive_of(step.children[-1] if step.children else step)
        return opener is not None and not opener.value and not opener.block.children
    if block.kind == "item" and (parent := number_of(step)) and number_of(block).startswith(f"{parent}."):
        return True
    if not (directive := directive_of(block)):
        return False
    if directive.is_a_subject and block.kind == "item" and block.numbered == step.numbered:
        return False
    if directive.key == "run":
        return block.kind == "text" and not is_run(step) and not any(map(is_run, step.children))
    return directive.exact or block.kind == "text" or directive.value.startswith("`")
