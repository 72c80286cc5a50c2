"""A step as a dialect finds it: where it stands in the tree, before anything in it is read."""

import re

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.blocks import Block, walk
from pactrun.contract.headings import NEVER_WORK
from pactrun.contract.model import Box
from pactrun.contract.sections import Outline, Section


class Draft(Struct, eq=False):
    head: Block
    """Its text is the step's title, and its children are the work."""
    start: int
    end: int
    section: Section | None = None
    """None for an item of a list."""
    text: str | None = None
    """What the agent is told, where that is not simply the step's lines."""
    done: bool | None = None
    """What the dialect knows, beyond the step's own boxes."""
    boxes: tuple[Box, ...] = ()
    """What to change when it is done, beyond Markdown's checkboxes."""
    is_whole: bool = False
    """The whole brief is this one step."""

    @property
    def proofs(self) -> list[Section]:
        """The sections inside it that hold its criteria."""
        inner = list(self.section.walk())[1:] if self.section else []
        return [section for section in inner if _is_proof(section, self.section)]

    @property
    def task_boxes(self) -> list[Block]:
        return [block for block in walk(self.head.children) if block.has_checkbox]


def _is_proof(inner: Section, step: Section | None) -> bool:
    """A step that stands under "Validation" does not make criteria of all its parts."""
    inherited = step is not None and inner.topic == step.topic and inner.own_topic != inner.topic
    return inner.topic in ("criteria", "manual") and not inherited


def from_item(item: Block) -> Draft:
    return Draft(item, item.start, item.end)


def from_section(section: Section, outline: Outline) -> Draft:
    strict, work = outline.vocabulary.strict, list(section.blocks)
    for part in list(section.walk())[1:]:
        if not (part.topic in NEVER_WORK if strict else _is_proof(part, section)):
            work += part.blocks if strict else [part.heading, *part.blocks]
    heading = section.heading
    # "Step 2: run: `make`" is a command.
    run = re.match(r"[^`]{0,20}?\d[.:)] +(run:.*)", heading.text)
    work.sort(key=lambda block: block.start)
    head = replace(heading, kind="text", text=run[1] if run else heading.text, children=work)
    return Draft(head, heading.start, section.end, section)


def whole(outline: Outline) -> Draft:
    return Draft(Block("text", 0, 0), 0, outline.root.end, is_whole=True)
