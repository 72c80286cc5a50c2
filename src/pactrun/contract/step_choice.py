"""Choosing the steps of a brief that has no template: among its headings, its lists and its boxes."""

import re

from pactrun.contract.drafts import Draft, from_section
from pactrun.contract.headings import NEVER_WORK, Topic, is_an_order, is_named_step, step_name
from pactrun.contract.sections import Outline, Section
from pactrun.contract.source import Source
from pactrun.contract.step_headings import Form, Place, Series, step_series
from pactrun.contract.step_lists import is_task_box, likeliest_items, listed, table_rows


def likeliest_steps(source: Source, tree: Outline) -> list[Draft]:
    sections = list(filter(_may_hold_work, tree.root.walk()))
    # Boxes under "Constraints" or "Prerequisites" are the work only where there is no plan.
    has_work_boxes = any(
        is_task_box(box) for each in sections if each.topic != "context" for box in each.blocks
    )
    return (
        headings_or_list(source, tree, _under(tree, "steps"))
        or _misplaced_tasks(tree)
        or ([] if has_work_boxes else _under(tree, "plan"))
        or listed(sections, is_task_box)
        or _numbered_orders(tree)
        or likeliest_items(tree.about("wishes"))
    )


def headings_or_list(source: Source, tree: Outline, items: list[Draft]) -> list[Draft]:
    """A series of headings, unless the `items` of a steps section are likelier. Says what was passed over."""
    series = step_series(tree)
    if series is None:
        return items
    headed = [from_section(section, tree) for section in series.sections]
    inside = {line for draft in headed for line in range(draft.start, draft.end)}
    apart = [item for item in items if item.start not in inside]
    if not apart:
        if _may_be_chapters(series, tree):
            source.doubt(
                headed[0].start,
                "these numbered headings are read as steps, but none says what to do, so they may be"
                ' chapters. If they are steps, put them under "Steps".',
            )
        return headed
    holder = max(
        (section for section in tree.about("steps") if section.heading.start <= apart[0].start),
        key=lambda section: section.heading.start,
    )
    line, first = holder.heading.start, headed[0].start + 1
    surrounds = holder.heading.start < headed[0].start < holder.end
    # A list with an item for each heading is their summary.
    differs = len(apart) != len(headed) and not all(step_name(item.head.text) for item in apart)
    is_weak = series.is_labels or series.form == Form.MENTIONED or series.place >= Place.ASIDE
    if not surrounds and (is_weak or (series.place == Place.UNKNOWN and series.form == Form.NUMBERED)):
        if series.form in (Form.NAMED, Form.MENTIONED):
            source.warn(line, f"these are the steps, so headings such as line {first} are only context.")
        return items
    if differs or tree.vocabulary.strict:
        is_a_plan = apart[0].head.numbered or tree.vocabulary.strict
        say = source.doubt if differs and is_a_plan and not surrounds else source.warn
        say(line, f"this list is only context, because the steps are the headings, such as line {first}.")
    return headed


def _may_be_chapters(series: Series, tree: Outline) -> bool:
    """Whether `series` is only numbered, in a file that nowhere calls itself a plan."""
    top = tree.title or tree.root
    is_a_plan = re.search(r"(?i)plan|task|to.?do|step|fix|change", top.heading.text) or tree.about("criteria")
    is_loose = series.form == Form.NUMBERED and series.sections[0] in top.sections
    return is_loose and not (is_a_plan or series.reads_as_work or tree.vocabulary.strict)


def _under(tree: Outline, topic: Topic) -> list[Draft]:
    """The steps in the sections about `topic`: their subsections, their items, or the rows of a table."""
    sections = tree.about(topic)
    has_boxes = any(is_task_box(block) for section in sections for block in section.blocks)
    for section in sections:
        parts = [each for each in section.sections if not each.is_label and each.topic in (topic, "testing")]
        is_listed = has_boxes or any(block.numbered for block in section.blocks)
        if section.own_topic == topic and section is not tree.title and len(parts) > 1 and not is_listed:
            return [from_section(part, tree) for part in parts]
    items = likeliest_items(sections)
    if topic == "plan":
        # Under "Approach" or "Solution", bullets mostly describe, and a numbered list is what to do.
        plans = [
            each for each in sections if re.search(r"\b(plan|changes|steps|phases|milestones)\b", each.name)
        ]
        items = items if items and items[0].head.numbered else likeliest_items(plans)
    return items or table_rows(sections)


def _may_hold_work(section: Section) -> bool:
    """In a checklist, "Tests" and "Cleanup" are more to do."""
    if section.topic in (*NEVER_WORK, "testing"):
        return section.name in ("tests", "testing", "cleanup", "clean up")
    return True


def _misplaced_tasks(tree: Outline) -> list[Draft]:
    """ "### Task 1:" is work even where its author left it under the heading before."""
    return [
        from_section(section, tree)
        for section in tree.about("criteria", "testing", "never")
        if (name := step_name(section.heading.text)) and name.word == "task" and name.set_off
    ]


def _numbered_orders(tree: Outline) -> list[Draft]:
    """The one list, under no known heading, whose items are "Phase 1", "Phase 2" or numbered orders."""
    found = []
    for section in tree.root.walk():
        items = listed([section], lambda block: block.kind == "item") if section.topic is None else []
        orders = [
            item
            for item in items
            if is_named_step(item.head.text) or (item.head.numbered and is_an_order(item.head.text))
        ]
        if len(orders) > 1 and 2 * len(orders) > len(items):
            found.append(items)
    return found[0] if len(found) == 1 else []
