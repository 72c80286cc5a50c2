"""Reading a contract, whether it was written for Pact or for another tool."""

import re
from pathlib import PurePath

from pactrun.contract.blocks import Block, read_blocks, walk
from pactrun.contract.criteria import manual_criteria, read_criteria, reads_as_a_check
from pactrun.contract.front_matter import read_front_matter
from pactrun.contract.inline import unemphasised, words
from pactrun.contract.model import NO_CRITERIA, Contract, Criterion, Step, title_of
from pactrun.contract.scope import ScopeReader, forbids_a_path
from pactrun.contract.sections import Section, outline, role_of, split_label
from pactrun.contract.source import Source, quoted
from pactrun.contract.step import directive_of
from pactrun.contract.steps import listed_steps, step_from_item, step_from_section, step_sections
from pactrun.core.scope import Scope
from pactrun.settings.terms import TERMS

_STEP_LIMIT = 5000


def parse_contract(text: str, name: str) -> Contract:
    """The contract in `text`, or a UsageError. `name` is the file's name in messages."""
    source = Source(text, name)
    _require_plain_text(source)
    front = read_front_matter(source)
    blocks = read_blocks(source, front.end)
    if not blocks:
        raise source.error(None, "the contract is empty. Say what to do, or list checks under Done when.")
    root, titled = outline(blocks)

    headed = step_sections(root, titled)
    listed = [] if headed else listed_steps(root)
    heads = [section.heading for section in headed] or listed
    if len(heads) > _STEP_LIMIT:
        raise source.error(
            heads[_STEP_LIMIT].start, f"more than the limit of {_STEP_LIMIT:,} steps. Split the contract."
        )
    steps = [step_from_section(source, section) for section in headed]
    steps += [step_from_item(source, item) for item in listed]

    in_steps = {part for section in headed for part in section.walk()}
    others = [section for section in root.walk() if section not in in_steps]
    if headed:
        _warn_of_unused_lists(source, others, headed[0])
    criteria = _criteria(source, others)
    scope, advice = _scope(source, root, in_steps)

    # What no step, criterion or pattern has taken is context.
    taken = {line for item in listed for line in range(item.start, item.end)}
    free = {
        section: [block for block in section.blocks if block.start not in taken]
        for section in others
        if section.role not in ("criteria", "manual", "scope", "never") or section in advice
    }
    prose = [block for section, loose in free.items() if section not in advice for block in loose]
    named = titled.heading.text if titled else front.title
    title = title_of(unemphasised(named)) or _first_words(steps, prose) or PurePath(name).stem
    _warn_of_strays(source, prose)

    context = _context(source, free, titled)
    if not steps:
        # A paragraph that follows the scope's list, under no heading of its own, may be the task.
        trails = any(len(section.blocks) > 1 and section.blocks[-1].kind == "text" for section in advice)
        if _is_a_task(source, root, criteria, prose=bool(prose) or trails, title=bool(named)):
            steps, context = [Step(title, source.text(front.end, len(source.lines)))], ""
    elif all(step.ticked for step in steps):
        source.warn(None, "every step is ticked already, so none will run. Untick those that are to be done.")
    if not criteria and not any(step.criteria for step in steps):
        source.warn(None, NO_CRITERIA)
    return Contract(title, tuple(steps), context, scope, tuple(criteria), front.terms, source.warnings)


def _require_plain_text(source: Source) -> None:
    for line, content in enumerate(source.lines):
        if not content.isprintable() and (found := re.search("[\0\x1b\ud800-\udfff]", content)):
            what = "a terminal's colour code" if found[0] == "\x1b" else "binary data"
            raise source.error(line, f"this line holds {what}. Save the contract as plain UTF-8 text.")


def _warn_of_unused_lists(source: Source, sections: list[Section], first_step: Section) -> None:
    where = f"the steps are the headings, such as line {first_step.heading.start + 1}"
    for section in sections:
        if section.role == "steps" and any(block.kind == "item" for block in section.blocks):
            source.warn(section.heading.start, f"this list is only context, because {where}.")


def _criteria(source: Source, sections: list[Section]) -> list[Criterion]:
    criteria = []
    for section in sections:
        if section.role == "criteria":
            criteria += read_criteria(source, section.blocks)
        elif section.role == "manual":
            criteria += manual_criteria(source, section.blocks)
    return criteria


def _scope(source: Source, root: Section, in_steps: set[Section]) -> tuple[Scope, set[Section]]:
    """The scope, and the sections of it that say more than its patterns do."""
    reader, advice = ScopeReader(source), set()
    for section in root.walk():
        line = section.heading.start
        if section.role == "scope" and section in in_steps:
            source.warn(
                line, "a scope inside a step is only advice. Pact enforces one scope for the whole job."
            )
        elif section.role in ("scope", "never"):
            if reader.read(section.blocks, never=section.role == "never"):
                advice.add(section)
            if section in in_steps:
                source.warn(line, "a path that one step must not touch is forbidden for the whole job.")
        else:
            for block in filter(_reads_as_never, walk(section.blocks)):
                source.warn(
                    block.start, f"{quoted(block.text)} is only advice. To enforce it, move it to Scope."
                )
    return reader.scope, advice


def _reads_as_never(block: Block) -> bool:
    if block.kind not in ("item", "text"):
        return False
    label = split_label(block)
    return forbids_a_path(block.text) or (label is not None and role_of(label[0]) == "never")


def _first_words(steps: list[Step], prose: list[Block]) -> str:
    if prose and not steps:
        return title_of(unemphasised(prose[0].text))
    return steps[0].title if len(steps) == 1 else ""


def _warn_of_strays(source: Source, prose: list[Block]) -> None:
    """Directives and terms that stand where they mean nothing."""
    for block in walk(prose):
        directive = directive_of(block)
        term = re.match(r"([a-z]+): ", block.text) if block.kind == "text" else None
        if directive and directive.exact and directive.key == "run":
            raise source.error(block.start, "this run: belongs to no step. Put it in a list under Steps.")
        if directive and directive.exact and directive.key == "check":
            source.warn(block.start, "this check: belongs to no step, and is not run. Move it to Done when.")
        elif block.kind == "item" and not directive and reads_as_a_check(block.text):
            source.warn(block.start, f"{quoted(block.text)} is not run here. Move it to Done when.")
        elif block.kind == "text" and re.match(r"\d{1,3}[.)][A-Za-z`]", block.text):
            source.warn(block.start, "this is not read as a list of steps. Put a space after each number.")
        elif term and term[1] in TERMS:
            source.warn(
                block.start, f"{term[1]}: is read as text. Terms go first in the file, between --- lines."
            )


def _context(source: Source, free: dict[Section, list[Block]], titled: Section | None) -> str:
    pieces: list[str] = []
    for section, blocks in free.items():
        heading = section.heading
        is_plain = section is titled or (not pieces and words(heading.text) == "context")
        holds_more = any(free.get(inner) for inner in section.sections)
        spans = [(heading.start, heading.end)] if (blocks or holds_more) and not is_plain else []
        for block in blocks:
            if spans and spans[-1][1] >= block.start:
                spans[-1] = (spans[-1][0], block.end)
            else:
                spans.append((block.start, block.end))
        pieces += ["\n".join(source.lines[start:end]).rstrip() for start, end in spans if end > start]
    return "\n\n".join(pieces)


def _is_a_task(source: Source, root: Section, criteria: list[Criterion], *, prose: bool, title: bool) -> bool:
    """Whether a brief without steps asks for work, and not only for its checks to be run."""
    if not prose and criteria and all(criterion.command for criterion in criteria):
        source.warn(None, "there are no steps and no description of a task, so only the checks will run.")
        return False
    empty = next((s for s in root.walk() if s.role == "steps" and not s.blocks and not s.sections), None)
    if not (prose or criteria or (title and not empty)):
        line = empty.heading.start if empty else None
        raise source.error(line, "there is nothing to do. Add a step, describe the task, or list checks.")
    if empty:
        source.warn(empty.heading.start, "this section lists no steps, so the whole brief is one step.")
    return True
