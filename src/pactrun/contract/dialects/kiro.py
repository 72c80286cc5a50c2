"""Kiro's tasks.md: numbered boxes. "2.1" belongs to "2.", whether or not it is indented."""

from pactrun.contract.blocks import Block, walk
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.sections import Outline
from pactrun.contract.step_choice import headings_or_list
from pactrun.contract.step_lists import listed, number_of


def _is_task(block: Block) -> bool:
    return block.has_checkbox and bool(number_of(block))


def _recognises(document: Document) -> bool:
    cites = any(
        block.text.startswith(("_Requirements:", "*Requirements:")) for block in walk(document.blocks)
    )
    is_titled = any(heading.startswith("implementation plan") for heading in document.headings[:1])
    return (cites or is_titled) and any(map(_is_task, document.blocks))


def _steps(document: Document, tree: Outline) -> list[Draft]:
    tasks: list[Draft] = []
    for task in listed(tree.root.walk(), _is_task):
        # Kiro sometimes ticks a task by writing a ticked copy of its line above it.
        if tasks and tasks[-1].head.ticked and tasks[-1].head.text == task.head.text:
            tasks[-1].end = task.end
        else:
            tasks.append(task)
    for task in tasks:
        # Kiro leaves a parent open while an optional part is, and often after that too.
        parts = [box for box in task.task_boxes if number_of(box) and not box.optional]
        if parts and all(part.ticked for part in parts):
            task.done = True
    phases = headings_or_list(document.source, tree, [])
    covered = {line for phase in phases for line in range(phase.start, phase.end)}
    return phases if all(task.start in covered for task in tasks) else tasks


DIALECT = Dialect("Kiro", _recognises, _steps, siblings=("requirements.md", "bugfix.md", "design.md"))
