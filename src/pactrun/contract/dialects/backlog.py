"""A Backlog.md task. Its boxes are criteria, its plan holds the steps, and its status says if it is done."""

import re

from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft, whole
from pactrun.contract.sections import Outline, Vocabulary
from pactrun.contract.step_choice import headings_or_list
from pactrun.contract.step_lists import likeliest_items


def _recognises(document: Document) -> bool:
    keys = document.front.others.keys()
    has_marks = any(line.startswith(("<!-- AC:BEGIN", "<!-- SECTION:")) for line in document.source.lines)
    return {"id", "status"} <= keys and (
        has_marks or "created_date" in keys or "description" in document.headings
    )


def _steps(document: Document, tree: Outline) -> list[Draft]:
    items = likeliest_items(tree.about("steps"))
    drafts = headings_or_list(document.source, tree, items) or [whole(tree)]
    status = document.front.others["status"]
    if status.lower() in ("done", "completed"):
        for draft in drafts:
            draft.done = True
    # The task is done with its last step.
    for line, text in enumerate(document.source.lines[: document.front.end]):
        if found := re.match(rf"status: *['\"]?({re.escape(status)})", text) if status else None:
            drafts[-1].boxes = (document.source.box(line, found.start(1), status, "Done"),)
    return drafts


DIALECT = Dialect("Backlog.md", _recognises, _steps, Vocabulary((("log", r"final summary|notes|comments"),)))
