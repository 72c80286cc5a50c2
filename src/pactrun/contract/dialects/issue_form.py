"""A GitHub issue, as a form or a template lays it out. It is one step, unless it lists tasks.

Its boxes are what the reporter confirmed, and its steps and commands show the fault.
"""

import re

from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.inline import words
from pactrun.contract.sections import Outline, Vocabulary
from pactrun.contract.step_lists import is_declaration, likeliest_items

_FIELDS = (
    r"describe the (bug|problem|feature|solution.*)|what (happened|did you expect.*)"
    r"|is your feature request.*"
    r"|is there an existing issue.*|before (you (file|submit|open)|submitting).*|code of conduct"
)


def _recognises(document: Document) -> bool:
    texts = [block.text for block in document.blocks if block.kind in ("heading", "text")]
    labels = [words(text.partition("\n")[0][:80]) for text in texts]
    has_fields = "no response" in labels or any(re.fullmatch(_FIELDS, label) for label in labels)
    levels = {block.level for block in document.blocks[1:] if block.kind == "heading"}
    reports = levels == {3} and any(
        re.fullmatch(r"(expected|actual) (behaviou?r|results?)", each) for each in labels
    )
    return has_fields or reports or (levels == {3} and any(map(is_declaration, document.boxes)))


def _steps(document: Document, tree: Outline) -> list[Draft]:
    for section in tree.root.walk():
        # An empty field is no criterion.
        if [words(block.text[:40]) for block in section.blocks] == ["no response"]:
            section.topic = "log"
    return likeliest_items(tree.about("steps"))


DIALECT = Dialect(
    "GitHub issue",
    _recognises,
    _steps,
    Vocabulary(
        (
            ("criteria", r"(\w+ )?acceptance criteria"),
            ("log", rf"{_FIELDS}|steps|.*reproduc.*|validations?|verification|checks|checklist|requirements"),
        )
    ),
    fallback=2,
)
