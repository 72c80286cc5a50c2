"""Any other Markdown: a plan that an agent wrote, a PRD, a checklist, or a few sentences."""

from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.sections import Outline
from pactrun.contract.step_choice import likeliest_steps


def _steps(document: Document, tree: Outline) -> list[Draft]:
    return likeliest_steps(document.source, tree)


DIALECT = Dialect("plain Markdown", lambda _: True, _steps, fallback=3)
