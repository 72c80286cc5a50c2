"""ralphex plans: each `### Task N:` or `### Iteration N:` is a step, whatever heading stands above it."""

from msgspec.structs import replace

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft, from_section
from pactrun.contract.headings import step_name
from pactrun.contract.sections import Outline, Vocabulary

_OWN_HEADINGS = {"validation commands", "development approach", "post completion", "progress tracking"}


def _is_task(block: Block) -> bool:
    name = step_name(block.text) if block.kind == "heading" and block.level in (2, 3) else None
    return name is not None and name.word in ("task", "iteration") and name.set_off


def _recognises(document: Document) -> bool:
    has_phases = any(heading.startswith("phase ") for heading in document.headings)
    return (
        not has_phases
        and bool(_OWN_HEADINGS & set(document.headings))
        and any(map(_is_task, document.blocks))
    )


def _blocks(document: Document) -> list[Block]:
    """Tasks follow "## Validation Commands" in the template, and are no part of that section."""
    return [replace(block, level=2) if _is_task(block) else block for block in document.blocks]


def _steps(document: Document, tree: Outline) -> list[Draft]:
    return [from_section(section, tree) for section in tree.root.walk() if _is_task(section.heading)]


DIALECT = Dialect(
    "ralphex",
    _recognises,
    _steps,
    Vocabulary((("log", r"development approach|progress tracking|what goes where|testing strategy"),)),
    _blocks,
)
