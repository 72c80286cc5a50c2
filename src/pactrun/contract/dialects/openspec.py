"""OpenSpec's tasks.md: `## 2. Group` over boxes `2.1`, `2.2`. Each group is a step, whatever its name."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft, from_section
from pactrun.contract.sections import Outline
from pactrun.contract.step_lists import number_of


def _group_number(block: Block) -> str:
    found = re.match(r"\W{0,4}(\d{1,3})[a-z]?[.)] ", block.text) if block.kind == "heading" else None
    return found[1] if found else ""


def _recognises(document: Document) -> bool:
    group = ""
    for block in document.blocks:
        group = _group_number(block) or group
        if group and block.has_checkbox and number_of(block).startswith(f"{group}."):
            return True
    return False


def _steps(document: Document, tree: Outline) -> list[Draft]:
    groups = [
        section for section in tree.root.walk() if _group_number(section.heading) and not section.is_label
    ]
    groups = [section for section in groups if any(block.has_checkbox for block in section.all_blocks())]
    level = min((section.heading.level for section in groups), default=0)
    return [from_section(section, tree) for section in groups if section.heading.level == level]


DIALECT = Dialect("OpenSpec", _recognises, _steps, siblings=("proposal.md", "design.md", "specs/*/spec.md"))
