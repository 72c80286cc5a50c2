"""Pact's own form, known by "Done when" or by a directive such as `run:`. Nothing in it is inferred."""

import re

from msgspec.structs import replace

from pactrun.contract.blocks import walk
from pactrun.contract.directives import directive_of
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.headings import NEVER_WORK, is_named_step
from pactrun.contract.inline import words
from pactrun.contract.sections import Outline, Vocabulary, outline
from pactrun.contract.step_choice import headings_or_list
from pactrun.contract.step_lists import is_item, is_task_box, listed
from pactrun.settings.terms import Terms

_VOCABULARY = Vocabulary(strict=True)


def _recognises(document: Document) -> bool:
    tree = outline(document.blocks, _VOCABULARY)
    directives = [found for block in walk(document.blocks) if (found := directive_of(block))]
    # Other tools use these words too, and `land: steps` must not change how their briefs are read.
    has_terms = replace(document.front.terms, effort=None, land=None, after=None) != Terms()
    has_directives = not all(each.is_a_subject for each in directives)
    if any(each.exact and each.key in ("run", "check") for each in directives):
        return True
    if any(section.blocks for section in tree.named("steps")) and (has_directives or has_terms):
        return True
    under_steps = [block for section in tree.named("steps") for block in walk(section.blocks)]
    headings = [block for block in document.blocks if block.kind == "heading"]
    if any(re.search(r"\b(?:run|check): ?`", block.text) for block in (*headings, *under_steps)):
        return True
    # Other tools' plans say "Done when" too, but inside each task.
    steps = [each for each in tree.root.walk() if each is not tree.title and is_named_step(each.heading.text)]
    inside = {inner for step in steps for inner in step.walk()}
    said = [each for each in tree.about("criteria") if words(each.heading.text) == "done when"]
    return len(said) == 1 and said[0] not in inside


def _steps(document: Document, tree: Outline) -> list[Draft]:
    anywhere = [section for section in tree.root.walk() if section.topic not in NEVER_WORK]
    return (
        headings_or_list(document.source, tree, listed(tree.about("steps"), is_item))
        or listed(tree.about("plan", "wishes"), is_item)
        or listed(anywhere, is_task_box)
    )


DIALECT = Dialect("a Pact contract", _recognises, _steps, _VOCABULARY, fallback=1)
