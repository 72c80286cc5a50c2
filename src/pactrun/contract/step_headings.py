"""Steps that are headings: which series of headings in a brief is the work, and which only talk about it."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct

from pactrun.contract.blocks import walk
from pactrun.contract.headings import (
    MORE_FILES,
    NEVER_WORK,
    is_an_order,
    is_numbered,
    step_name,
    without_number,
)
from pactrun.contract.sections import Outline, Section


class Place(IntEnum):
    """Where a series stands, likeliest first."""

    WORK = 0  # under the title, or under a heading such as "Tasks"
    UNKNOWN = 1
    ASIDE = 2  # under "Requirements" or "Files to modify"
    CONTEXT = 3


class Form(IntEnum):
    """How its headings read, likeliest first."""

    NAMED = 0  # Task 2: Show
    COUNTED = 1  # Session 2: Show
    NUMBERED = 2  # 2. Show
    MENTIONED = 3  # Phase 2 pitfalls


class Series(Struct, eq=False):
    sections: list[Section]
    form: Form
    place: Place

    @property
    def is_labels(self) -> bool:
        return self.sections[0].is_label

    @property
    def keys(self) -> set[tuple[str, str]]:
        return {name.key for section in self.sections if (name := step_name(section.heading.text))}

    @property
    def boxes(self) -> int:
        return sum(block.has_checkbox for section in self.sections for block in walk(section.all_blocks()))

    @property
    def reads_as_work(self) -> bool:
        titles = [without_number(section.heading.text) for section in self.sections]
        return bool(self.boxes) or any(map(is_an_order, titles))


def step_series(outline: Outline) -> Series | None:
    """The headings that are likeliest to be the steps, as one series."""
    found = list(_find(outline, outline.root, Place.WORK))
    if not found:
        return None

    def rank(series: Series) -> tuple[int, ...]:
        is_weak = series.form == Form.MENTIONED or series.place == Place.CONTEXT
        return (
            series.is_labels and not (series.place == Place.WORK and series.form == Form.NAMED),
            is_weak,
            series.place,
            series.form + 4 * series.is_labels,
        )

    best = min(found, key=rank)
    equals = [series for series in found if rank(series) == rank(best)]
    if best.form == Form.NUMBERED:
        equals = [series for series in equals if series.reads_as_work] or equals
    # Tasks may be counted afresh in each part. A second "Phase 1" only says more about the first.
    chosen: list[Section] = []
    seen: set[tuple[str, str]] = set()
    for series in sorted(equals, key=lambda series: (-series.boxes, -sum(map(_length, series.sections)))):
        if not any(initial in "pm" for initial, _ in seen & series.keys):
            chosen += series.sections
            seen |= series.keys
    # "Phase 3" goes on from "Phase 2", whatever heading it stands under.
    initials = {initial for initial, _ in seen}
    for series in found:
        goes_on = series.keys and not series.keys & seen and {each for each, _ in series.keys} <= initials
        if (
            goes_on
            and (series.form, series.is_labels) == (best.form, best.is_labels)
            and series.place <= Place.UNKNOWN
        ):
            chosen += series.sections
    # Where each file to modify is a step, the files to create or delete are work as well.
    if all(section.topic == "unsure" for section in chosen):
        chosen += [each for each in outline.named(MORE_FILES) if set(each.walk()).isdisjoint(chosen)]
    return Series(sorted(chosen, key=lambda section: section.heading.start), best.form, best.place)


def _length(section: Section) -> int:
    return section.end - section.heading.start


def _find(outline: Outline, outer: Section, place: Place) -> Iterator[Series]:
    """Each outermost series below `outer`."""
    inner = [section for section in outer.sections if section is not outline.title]
    taken: set[Section] = set()
    for labels in (False, True):
        series = _series([section for section in inner if section.is_label == labels], outer, place)
        if series and not _only_groups(outline, series) and not _is_a_stray_number(outline, series, outer):
            taken.update(series.sections)
            yield series
    for section in outer.sections:
        if section is outline.title:
            yield from _find(outline, section, place)
        elif section not in taken and section.topic not in ("criteria", "manual", "log", "never", "testing"):
            yield from _find(outline, section, _place(section, place))


def _place(section: Section, outer: Place) -> Place:
    if section.own_topic in ("steps", "plan"):
        return Place.WORK
    if section.own_topic == "context" and not section.is_label:
        return Place.CONTEXT
    if section.topic in ("wishes", "scope"):
        return Place.ASIDE
    return outer if section.topic in ("steps", "plan") else max(outer, Place.UNKNOWN)


def _series(siblings: list[Section], outer: Section, place: Place) -> Series | None:
    names = {section: name for section in siblings if (name := step_name(section.heading.text))}
    numbered = _without_chapters([each for each in siblings if is_numbered(each.heading.text)], outer)
    named = [section for section, name in names.items() if name.is_certain and name.set_off]
    counted = [section for section, name in names.items() if not name.is_certain]
    mentioned = [section for section, name in names.items() if name.is_certain and not name.set_off]
    if named:
        keys = {names[section].key for section in named}
        members = [*named, *numbered, *(each for each in mentioned if names[each].key not in keys)]
        form = Form.NAMED
    elif len(counted) > 1 and any(names[section].set_off for section in counted):
        members, form = counted, Form.COUNTED
    elif numbered and place != Place.CONTEXT:
        members, form = numbered, Form.NUMBERED
    elif mentioned:
        members, form = mentioned, Form.MENTIONED
    else:
        return None
    # Under "Tasks", a heading with boxes is work even if its author did not number it.
    if outer.topic == "steps" and not members[0].is_label:
        members += [
            section
            for section in siblings
            if section.topic == "steps" and any(block.has_checkbox for block in section.blocks)
        ]
    return Series(sorted(set(members), key=lambda section: section.heading.start), form, place)


def _without_chapters(numbered: list[Section], outer: Section) -> list[Section]:
    """Where "1. Overview" is a heading, the numbers are those of chapters."""
    asides = [each for each in numbered if each.own_topic in ("context", "scope", "never", "wishes")]
    if asides and outer.topic not in ("steps", "plan"):
        has_plan = any(section.own_topic in ("steps", "plan") for section in numbered)
        if asides[0] is numbered[0] or len(asides) > 1 or has_plan:
            return []
    # "4.1" under the chapter "4. Data model" is a part of that chapter.
    if is_numbered(outer.heading.text) and outer.heading.level > 1 and outer.topic not in ("steps", "plan"):
        return []
    # Among numbered steps, "3. Verification" is work, and "3. Acceptance criteria" is not.
    return [
        section
        for section in numbered
        if section.own_topic not in NEVER_WORK
        or re.search(r"verif|validat|checks|clean ?up|changelog", section.name)
    ]


def _is_a_stray_number(outline: Outline, series: Series, outer: Section) -> bool:
    """One heading such as "2.0 rules" is no series."""
    is_lone = series.form == Form.NUMBERED and len(series.sections) == 1 and not series.reads_as_work
    return is_lone and outer.topic not in ("steps", "plan") and not outline.vocabulary.strict


def _only_groups(outline: Outline, series: Series) -> bool:
    """Whether `series` only groups the steps, as "Part 1" does "Task 1" and "Task 2"."""
    is_lone = len(series.sections) == 1 and not outline.vocabulary.strict
    if series.form != Form.COUNTED and not is_lone:
        return False
    return all(
        any(
            (name := step_name(inner.heading.text)) and name.word == "task" and not inner.is_label
            for inner in section.sections
        )
        for section in series.sections
    )
