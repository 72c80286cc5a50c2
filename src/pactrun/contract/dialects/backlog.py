"""A Backlog.md task. Its boxes are criteria, its plan holds the steps, and its status says if it is done."""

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
    if document.front.others["status"].lower() in ("done", "completed"):
        for draft in drafts:
            draft.done = True
    return drafts


DIALECT = Dialect("Backlog.md", _recognises, _steps, Vocabulary((("log", r"final summary|notes|comments"),)))
