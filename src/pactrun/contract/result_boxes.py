"""Boxes that say what will be true, and not what to do. They are criteria, whatever heading they have."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.headings import is_an_order, is_numbered, step_name
from pactrun.contract.sections import LABEL_LEVEL, Section

_STATEMENT = (
    r"(?i)(?:the|an?|no|all|every|each) |`[^`]+` (?:must|should|[a-z]+s)\b"
    r"|(?!verify|ensure|check|confirm|make|t?\d)[^:;—(]*? (?:is|are|still|no longer) "
)
# A list of bugs is made of statements too. A list of results has a command that passes, or says what it is.
_PASSES = r"`[^`]+` (?:still )?(?:pass|passes|succeeds)\b"
_NAMES_RESULTS = r"\b(?:expected|results?|outcomes?|completion)\b"


def set_results_apart(section: Section, title: Section | None) -> None:
    """Give each list of results in and below `section` a section of criteria."""
    for inner in section.sections:
        is_a_step = inner is not title and (step_name(inner.heading.text) or is_numbered(inner.heading.text))
        if inner.topic in (None, "context") and not is_a_step:
            set_results_apart(inner, title)
    boxes = [block for block in section.blocks if block.has_checkbox]
    said = [box.text[:300] for box in boxes]
    statements = sum(bool(re.match(_STATEMENT, each)) and not is_an_order(each) for each in said)
    are_results = re.search(_NAMES_RESULTS, section.name) or any(re.match(_PASSES, each) for each in said)
    if are_results and 2 * statements > len(boxes) and not any(map(is_an_order, said)):
        heading = Block("heading", boxes[0].start, boxes[0].start, level=LABEL_LEVEL)
        section.blocks = [block for block in section.blocks if not block.has_checkbox]
        section.sections.insert(0, Section(heading, boxes, topic="criteria", own_topic="criteria"))
