"""Any other Markdown: a plan that an agent wrote, a PRD, a checklist, or a few sentences."""

import re

from pactrun.contract.criteria import reads_as_a_check
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.sections import Outline, Section
from pactrun.contract.step_choice import likeliest_steps


def _lists_results(section: Section) -> bool:
    """Whether every item says what some code does, and one of them that a command passes."""
    items = [block.text for block in section.blocks if block.kind == "item"]
    are_results = all(re.match(r"`[^`]+` (?:still|must|should|[a-z]+s)\b", item) for item in items)
    return bool(section.heading.text) and are_results and any(map(reads_as_a_check, items))


def _steps(document: Document, tree: Outline) -> list[Draft]:
    for section in tree.root.walk():
        if section.topic is None and section is not tree.title and _lists_results(section):
            section.topic = "criteria"
    return likeliest_steps(document.source, tree)


DIALECT = Dialect("plain Markdown", lambda _: True, _steps, fallback=3)
