"""ExecPlans: milestones or a plan of work say what to do, and the boxes under Progress how far it has got."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft, from_item, from_section, whole
from pactrun.contract.headings import step_name
from pactrun.contract.progress import open_box, tracked_name
from pactrun.contract.sections import Outline, Vocabulary
from pactrun.contract.step_headings import step_series
from pactrun.contract.step_lists import listed

_OWN_HEADINGS = (
    r"progress|decision log|plan of work|concrete steps|purpose big picture|context and orientation"
    r"|(surprises|outcomes|validation|idempotence)( and)? (discoveries|retrospective|acceptance|recovery)"
)
# Every plan starts out with such entries ticked, and they finish no step.
_GROUNDWORK = (
    r"(?i)\b(?:exec ?plan|th(?:is|e) plan|read\b|review|inspect|research|investigat"
    r"|survey|audit|identif|confirm"
    r"|explor|locat|trac(?:e|ing)|reproduc|draft|analy[sz]|mapp)"
)


def _recognises(document: Document) -> bool:
    own = {heading for heading in document.headings if re.fullmatch(_OWN_HEADINGS, heading)}
    return len(own) > 2 or {"progress", "plan of work"} <= own


def _planned(tree: Outline) -> list[Draft]:
    series = step_series(tree)
    if series and (series.keys or not series.is_labels):
        return [from_section(section, tree) for section in series.sections]
    for name in ("milestones", "plan of work", "concrete steps"):
        if items := listed(tree.named(name), lambda block: block.numbered):
            return items
    return []


def _steps(document: Document, tree: Outline) -> list[Draft]:
    drafts = _with_progress(document, tree)
    # Where "Concrete Steps" does not hold the steps, it holds the commands that test them.
    for section in tree.named("concrete steps"):
        if not any(section.heading.start < draft.start < section.end for draft in drafts):
            section.topic = "testing"
    return drafts


def _with_progress(document: Document, tree: Outline) -> list[Draft]:
    entries: list[Block] = [
        block for section in tree.named("progress") for block in section.all_blocks() if block.has_checkbox
    ]
    drafts = _planned(tree) or [whole(tree)]
    keys = {name.key for draft in drafts if draft.section and (name := step_name(draft.head.text))}
    tracking = [entry for entry in entries if (name := tracked_name(entry)) and name.key in keys]
    finished = [entry for entry in entries if entry.ticked and not re.search(_GROUNDWORK, entry.text[:70])]
    if finished and all(entry.ticked for entry in entries) and not (0 < len(tracking) < len(drafts)):
        for draft in drafts:
            draft.done = True
    elif finished and not tracking:
        # Work has been done, and only Progress can say which.
        return [from_item(entry) for entry in entries]
    elif drafts[0].is_whole:
        left = [open_box(document.source, entry) for entry in entries if not entry.ticked]
        drafts[0].boxes = tuple(filter(None, left))
    return drafts


DIALECT = Dialect(
    "ExecPlan",
    _recognises,
    _steps,
    Vocabulary((("log", r"artifacts( and)? notes|interfaces( and)? dependencies|revision notes?"),)),
)
