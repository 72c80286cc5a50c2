"""The sections of a brief, and the role that each one's heading gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Literal

from pactrun.contract.blocks import Block
from pactrun.contract.inline import words
from pactrun.contract.scope import forbids, says_only_whether

Role = Literal["scope", "never", "steps", "wishes", "criteria", "manual", "log", "context"]
"""`wishes` are steps only where no section is `steps`. `manual` criteria and a `log` are never run."""

LABEL_LEVEL = 7
_NAMES: dict[Role, str] = {
    "never": r"never(?: touch| modify| change| edit)?"
    r"|(?:(?:explicitly|files|paths) )?(?:out of scope|not in scope|non ?goals?|off limits)(?: for .*)?"
    r"|(?:(?:files|paths|what) (?:\w+ ){0,3})?(?:not|dont|never)(?: to| be)?"
    r" (?:touch|modif|chang|edit)\w*(?: \w+){0,2}"
    r"|(?:forbidden|excluded|protected|read only)(?: files| paths)?|exclusions",
    "scope": r"(?:in |file |write )?scope(?: boundaries| of work| and (?:boundaries|constraints|non goals))?"
    r"|(?:affected|allowed) (?:files|paths)|files (?:affected|in scope|(?:you may|you can|to) "
    r"(?:modify|change|edit|touch|create)(?: (?:or |and )?(?:modify|create))?)",
    "steps": r"(?:(?:implementation|concrete) )?(?:steps?|tasks)|implementation(?: plan)?|task list|to ?dos?"
    r"|tasks (?:and )?subtasks",
    "wishes": r"plan(?: of work)?|deliverables|(?:functional )?requirements|user stories",
    "criteria": r"(?:(?:acceptance|success|exit|completion|done) )?criteria|done when|definition of done"
    r"|acceptance(?: tests)?|(?:automated )?(?:checks|validation|verification)(?: commands| steps)?"
    r"|validation (?:and )?acceptance",
    "manual": r"(?:manual|human) (?:verification|validation|checks?|testing|tests?|qa)(?: steps)?",
    "log": r"roll ?back(?: \w+)?|progress(?: log)?|(?:decision|change|work) ?log|log|open questions"
    r"|post completion|(?:example|expected|sample) output|files you may (?:inspect|read)"
    r"|surprises (?:and )?discoveries|outcomes (?:and )?retrospective|idempotence (?:and )?recovery"
    r"|clean ?up|teardown|future work|implementation notes",
    "context": r"context|background|overview|introduction(?: overview)?|summary|description|goals?|purpose"
    r"|motivation|problem(?: statement)?|notes?|references",
}
_NAMED_STEP = re.compile(r"(?:(?:task|step|phase|priority|milestone|(?:user )?story) ?t?|us ?)\d+[a-z]?\b")
_NUMBER = re.compile(r"[\W_]{0,9}?(?:\[[ xX]\] )?\d{1,4}(?:(?:\.\d{1,3})+\.?|\\?[.):])[*_]{0,2}(?:\s|$)")
_BOLD = re.compile(r"[^\w*`]{0,4}(\*\*|__)([^*\n]{1,100}?)(?::\1|\1 ?:|\1(?=\n|$))")
_PLAIN = re.compile(r"()([^\n:`]{1,40})(?::|$)")
DIRECTIVES = ("run", "check", "timeout", "backend", "network", "idempotent")


@dataclass(eq=False)
class Section:
    heading: Block
    blocks: list[Block] = field(default_factory=list)
    """What is in no subsection."""
    sections: list["Section"] = field(default_factory=list)
    role: Role | None = None

    @property
    def end(self) -> int:
        return max(
            self.heading.end, *(b.end for b in self.blocks[-1:]), *(s.end for s in self.sections[-1:]), 0
        )

    def walk(self) -> Iterator["Section"]:
        yield self
        for section in self.sections:
            yield from section.walk()


def role_of(heading: str) -> Role | None:
    text = heading[number.end() :] if (number := _NUMBER.match(heading)) else heading
    if len(text) > 100 or is_named_step(text):
        return None
    name = words(re.sub(r"\([^()]*\)|\{#[^{}]*\}", "", text))
    role = next((role for role, names in _NAMES.items() if re.fullmatch(names, name)), None)
    aside = words(" ".join(re.findall(r"\(([^()]*)\)", text)))
    if role == "criteria" and aside in ("manual", "human"):
        return "manual"
    return "never" if role in ("scope", None) and re.fullmatch(_NAMES["never"], aside) else role


def is_named_step(heading: str) -> bool:
    return bool(_NAMED_STEP.match(words(heading[:80]).removeprefix("x ")))


def is_numbered(heading: str) -> bool:
    return bool(_NUMBER.match(heading))


def split_label(block: Block) -> tuple[str, str] | None:
    """The label that opens `block` and what follows it. Without bold, only a known name is a label."""
    found = _BOLD.match(block.text)
    if not found and not ((found := _PLAIN.match(block.text)) and role_of(found[2])):
        return None
    return None if words(found[2]) in DIRECTIVES else (found[2].strip(), block.text[found.end() :].strip())


def outline(blocks: list[Block]) -> tuple[Section, Section | None]:
    """The whole brief as a section, and the section of its title if it has one."""
    root = Section(Block("heading", 0, 0))
    path = [root]
    for block, following in zip_longest(blocks, blocks[1:]):
        label = split_label(block) if block.kind == "text" else None
        if block.kind == "heading":
            _open(path, block)
        elif label is None or _is_remark(path[-1], *label, following):
            path[-1].blocks.append(block)
        else:
            name, rest = label
            # A label that shares its line with content has no line of its own.
            own_line = block.text.partition("\n")[2].strip() == rest
            _open(path, Block("heading", block.start, block.start + own_line, name, level=LABEL_LEVEL))
            if rest:
                path[-1].blocks.append(replace(block, text=rest, start=block.start + own_line))
            goes_on = own_line or rest.endswith(":") or (following is not None and following.kind == "fence")
            if not goes_on and path[-1].role in ("scope", "never", "log"):
                path.pop()
    title = _title(root)
    for section in root.walk():
        for inner in section.sections if section is not title else ():
            inner.role = _inherited(section.role, inner)
    return root, title


def _open(path: list[Section], heading: Block) -> None:
    while path[-1].heading.level >= heading.level:
        path.pop()
    path[-1].sections.append(section := Section(heading, role=role_of(heading.text)))
    path.append(section)


def _is_remark(current: Section, name: str, rest: str, following: Block | None) -> bool:
    """Whether a label is a part of the current section, and not the start of another."""
    role = role_of(name)
    if is_named_step(name) or is_numbered(name):
        return False
    if current.role == "scope" and role in (None, "never") and says_only_whether(name):
        return True
    list_goes_on = current.role == "steps" and following is not None and following.kind == "item"
    return list_goes_on and role in (None, "context")


def _title(root: Section) -> Section | None:
    headed = [section for section in root.sections if section.heading.level < LABEL_LEVEL]
    if not headed:
        return None
    first, level, text = headed[0], headed[0].heading.level, headed[0].heading.text
    peers = [section for section in headed[1:] if section.heading.level <= level]
    if is_named_step(text) or is_numbered(text):
        return first if level == 1 and not peers else None
    if level > 1:
        return first if first.role is None and not peers else None
    lists_code = any(block.kind == "item" and block.text.startswith(("`", "never")) for block in first.blocks)
    is_section = first.role in ("criteria", "scope", "never") and (lists_code or " " in words(text))
    if is_section or (first.role and peers):
        return None
    # "# Validation" names a piece of work, and must not make a check of every fence below it.
    if first.role not in ("steps", "wishes"):
        first.role = None
    return first


def _inherited(outer: Role | None, section: Section) -> Role | None:
    if outer == "log" and section.role != "never":
        return outer if section.role is None or section.heading.level < LABEL_LEVEL else section.role
    # An unknown heading that refuses something must not hand its paths to the writable side.
    if outer == "scope" and section.role is None and forbids(section.heading.text):
        return "never"
    if outer in ("manual", "criteria") and words(section.heading.text) in ("manual", "human"):
        return "manual"
    if (outer, section.role) in (("manual", "criteria"), ("criteria", "steps"), ("criteria", "wishes")):
        return outer
    # A remark such as "**Note:**" or "**Goal:**" does not end the section that it stands in.
    if section.role == "context" and section.heading.level == LABEL_LEVEL:
        return outer or "context"
    return section.role or (None if outer == "context" else outer)
