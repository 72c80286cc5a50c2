"""Which steps a brief says are done, and the boxes that would say so of the others."""

import re
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.blocks import Block, walk
from pactrun.contract.called_off import is_called_off
from pactrun.contract.drafts import Draft
from pactrun.contract.headings import StepName, step_name
from pactrun.contract.model import Box
from pactrun.contract.sections import Outline
from pactrun.contract.source import Source, quoted

_DONE = r"(?i:done|completed?|finished|shipped|merged|implemented)"
_SIGN = "[✅✔✓☑]"
_DONE_IN_A_TITLE = (
    rf"(?:^\W*|: ){_SIGN}|{_SIGN}\W*(?:$|{_DONE}|\(|\d)|"
    rf"[\[(](?i:already )?{_DONE}(?:[,: ][^()]*\d[^()]*)?[\])]"
    rf"|(?:[—–|]| -) \W*{_DONE}\W*$|^\W*(?:DONE|COMPLETED)\b|^\W*~~.+~~"
    # The last word is no mark in "Set the order to COMPLETE" or "NOT DONE".
    r"|^(?!.*(?i:\b(?:as|to|is|when|until|on|not|half|partly|partially|mostly))\W+\w+\W*$)"
    r".*\b(?:DONE|COMPLETED?)[^\w`]*$"
)
# "Done except for the docs" leaves work, and "done | failed" lists the values of a field.
_QUALIFIED = (
    r".*\b(?:except|but|part(?:ly|ial\w*)|mostly|remain\w*|in progress)\b|.*\w *[|/] *[a-z]+ *(?:[|/]|$)"
)
_DONE_AS_A_STATUS = rf"(?im)^\W*status(?!{_QUALIFIED})(?:\W+{_DONE}\b|[*: ]+(?:{_SIGN}|\[x\]))"
_DONE_IN_A_ROW = rf"\| *\**(?:{_SIGN}[^|]*|\[[xX]\]|{_DONE})\** *(?:\||$)"
# What may come before a step's name in a list that tracks it: a date, and a verb.
_BEFORE_A_NAME = (
    r"(?i)^(?:\W*\d{4}-\d\d-\d\d[^)\]]{0,20}?[)\]:—–-]+ )?(?:(?:complete|implement|finish)e?d?:? )?"
)


class Progress(Struct, frozen=True):
    done: bool
    boxes: tuple[Box, ...]
    trackers: list[Block]
    """The boxes and rows elsewhere in the brief that stand for this step."""


def tracked_name(block: Block) -> StepName | None:
    """The step that a box or a table's row stands for, as "[x] Milestone 1: Store" does."""
    if not (block.has_checkbox or block.text.startswith("|")):
        return None
    return step_name(re.sub(_BEFORE_A_NAME, "", block.text[:200]))


def progress_of(source: Source, outline: Outline, drafts: list[Draft]) -> list[Progress]:
    trackers = _trackers(outline, drafts)
    status = None if outline.vocabulary.strict else _done_status(source, outline, drafts)
    if status is not None:
        if any(box.has_checkbox and not box.ticked for box in walk(outline.root.all_blocks())):
            source.doubt(
                status, "this says that all is done, but some boxes are open. Pact goes by the boxes."
            )
        else:
            source.warn(status, "this says that all is done, so no step will run.")
            drafts = [replace(draft, done=True) for draft in drafts]
    return [_progress(source, outline, draft, trackers.get(draft, [])) for draft in drafts]


def _done_status(source: Source, outline: Outline, drafts: list[Draft]) -> int | None:
    """The line at the top of a brief that says "Status: Done"."""
    top = outline.title or outline.root
    sections = [each for each in top.sections if not each.is_label and not each.name.startswith("status")]
    starts = [
        *(each.heading.start for each in sections),
        *(each.start for each in drafts if not each.is_whole),
    ]
    lines = range(top.heading.start, min([*starts, top.end])) if source.is_markdown else ()
    return next((line for line in lines if re.match(_DONE_AS_A_STATUS, source.lines[line][:200])), None)


def _trackers(outline: Outline, drafts: list[Draft]) -> dict[Draft, list[Block]]:
    named = defaultdict(list)
    for draft in drafts:
        if draft.section and (name := step_name(draft.head.text)):
            named[name.key].append(draft)
    inside = {part for draft in drafts if draft.section for part in draft.section.walk()}
    found = defaultdict(list)
    for section in outline.root.walk() if named else ():
        if section not in inside and section.topic not in ("criteria", "manual", "testing"):
            for block in section.blocks:
                steps = named.get(name.key, []) if (name := tracked_name(block)) else []
                if len(steps) == 1 and (block.has_checkbox or re.search(_DONE_IN_A_ROW, block.text)):
                    found[steps[0]].append(block)
    return found


def _progress(source: Source, outline: Outline, draft: Draft, trackers: list[Block]) -> Progress:
    strict, head = outline.vocabulary.strict, draft.head
    tasks = [box for box in draft.task_boxes if strict or not is_called_off(box)]
    proofs = [
        block
        for section in (outline.about("criteria") if draft.is_whole else draft.proofs)
        for block in walk(section.blocks)
        if section.topic == "criteria" and block.has_checkbox
    ]
    left = [box for box in tasks if not box.ticked and not box.optional]
    tracked = bool(trackers) and all(each.ticked or not each.has_checkbox for each in trackers)
    if draft.done is not None:
        done = draft.done
    elif draft.section is None:
        done = head.ticked or (not strict and not head.has_checkbox and _item_says_done(draft))
    else:
        marked = bool(re.search(r"\[[xX]\]", head.text) or re.fullmatch(r"~~.*~~", head.text))
        inferred = tracked or _section_says_done(source, draft) or (not tasks and _all_ticked(proofs))
        done = marked or _all_ticked(tasks) or (inferred and not strict and not left)
        if inferred and not done:
            say = source.warn if strict else source.doubt
            say(head.start, f"{quoted(head.text)} is said to be done, but is not ticked, so it will run.")
    if done and left:
        say = source.warn if strict else source.doubt
        say(left[0].start, f"{quoted(left[0].text)} is open, but its step is ticked, so it will not be done.")
    own = (
        [head] if source.is_markdown and (head.has_checkbox or (draft.section and "[ ]" in head.text)) else []
    )
    others = [box for box in (*tasks, *proofs, *trackers) if box.has_checkbox and not box.optional]
    boxes = [box for block in (*own, *others) if not block.ticked and (box := open_box(source, block))]
    return Progress(done, () if done else (*draft.boxes, *boxes), trackers)


def _all_ticked(boxes: list[Block]) -> bool:
    return any(box.ticked for box in boxes) and all(box.ticked or box.optional for box in boxes)


def _item_says_done(draft: Draft) -> bool:
    if draft.text is not None:
        return bool(re.search(_DONE_IN_A_ROW, draft.text))
    return _all_ticked(draft.task_boxes) or bool(re.search(_DONE_IN_A_TITLE, draft.head.text[:300]))


def _section_says_done(source: Source, draft: Draft) -> bool:
    """By its heading, or by a status line that comes before any other heading."""
    below = (block.start for block in draft.head.children if block.kind == "heading" and block.level < 7)
    opening = "\n".join(source.lines[draft.start + 1 : next(below, draft.end)][:200])
    return bool(re.search(_DONE_IN_A_TITLE, draft.head.text[:300]) or re.search(_DONE_AS_A_STATUS, opening))


def open_box(source: Source, block: Block) -> Box | None:
    found = re.search(r"\[[ \u00a0~/-]?\]|☐", source.lines[block.start])
    if not found:
        return None
    return source.box(block.start, found.start(), found[0], "☑" if found[0] == "☐" else "[x]")
