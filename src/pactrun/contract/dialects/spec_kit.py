"""spec-kit's tasks.md: boxes numbered T001, T002 and so on. Each phase that holds some is a step."""

import re
from collections.abc import Iterator

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft, from_section
from pactrun.contract.headings import is_named_step
from pactrun.contract.sections import Outline, Section, Vocabulary
from pactrun.contract.step_lists import listed


def _is_task(block: Block) -> bool:
    return block.has_checkbox and bool(re.match(r"[*\[]{0,2}T\d{3}", block.text))


def _phases(outer: Section, tree: Outline) -> Iterator[Section]:
    for section in outer.sections:
        if section.is_label or not any(map(_is_task, section.all_blocks())):
            continue
        text = section.heading.text
        holds_phases = any(
            is_named_step(each.heading.text) and not each.is_label for each in section.sections
        )
        if (
            section is tree.title
            or section.own_topic == "steps"
            or (holds_phases and not is_named_step(text))
        ):
            yield from _phases(section, tree)
        elif section.topic != "log" or is_named_step(text) or section.own_topic:
            yield section


def _steps(document: Document, tree: Outline) -> list[Draft]:
    phases = list(_phases(tree.root, tree))
    inside = {part for phase in phases for part in phase.walk()}
    others = [section for section in tree.root.walk() if section not in inside and section.topic != "log"]
    drafts = [*(from_section(phase, tree) for phase in phases), *listed(others, _is_task)]
    return sorted(drafts, key=lambda draft: draft.start)


DIALECT = Dialect(
    "spec-kit",
    lambda document: any(map(_is_task, document.boxes)),
    _steps,
    # Its "Validation Checklist" is about the list of tasks, and not about the work.
    Vocabulary(
        (
            (
                "log",
                r"(validation|task completeness) checklist|parallel .*|dependencies( and)? execution order"
                r"|implementation strategy|execution flow|task generation rules|format .*|path conventions",
            ),
        )
    ),
    siblings=(
        "spec.md",
        "plan.md",
        "data-model.md",
        "research.md",
        "quickstart.md",
        "contracts/*.md",
        "contracts/*.yaml",
    ),
)
