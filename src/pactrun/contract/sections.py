"""The sections of a brief, and the role that each one's heading gives it."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.blocks import Block
from pactrun.contract.inline import words
from pactrun.contract.scope import forbids, says_only_whether

Role = Literal["scope", "never", "steps", "wishes", "criteria", "manual", "log", "context"]
"""`wishes` are steps only where no section is `steps`. `manual` criteria and a `log` are never run."""

LABEL_LEVEL = 7
"""The level of a `Label:` line that stands for a heading."""

DIRECTIVES = ("run", "check", "timeout", "backend", "network", "idempotent")

_NAMES: dict[Role, str] = {
    "never": "never, exclusions, forbidden, forbidden files, forbidden paths, excluded, excluded files,"
    " excluded paths, protected, protected files, protected paths, read only, read only files,"
    " read only paths",
    "scope": "scope, affected files, affected paths, allowed files, allowed paths, files affected,"
    " files in scope",
    "steps": "step, steps, tasks, implementation, implementation plan, implementation step,"
    " implementation steps, implementation tasks, concrete step, concrete steps, concrete tasks, task list,"
    " todo, todos, to do, to dos, tasks subtasks, tasks and subtasks",
    "wishes": "plan, plan of work, deliverables, requirements, functional requirements, user stories",
    "criteria": "done when, definition of done, criteria, acceptance criteria, success criteria,"
    " exit criteria, completion criteria, done criteria, acceptance, acceptance tests,"
    " validation acceptance, validation and acceptance",
    "log": "progress, progress log, log, decision log, decisionlog, change log, changelog, work log, worklog,"
    " open questions, post completion, example output, expected output, sample output,"
    " files you may inspect, files you may read, surprises discoveries, surprises and discoveries,"
    " outcomes retrospective, outcomes and retrospective, idempotence recovery, idempotence and recovery,"
    " clean up, cleanup, teardown, future work, implementation notes",
    "context": "context, background, overview, introduction, introduction overview, summary, description,"
    " goal, goals, purpose, motivation, problem, problem statement, note, notes, references",
}
_ROLE_BY_NAME = {name: role for role, names in _NAMES.items() for name in names.split(", ")}

# Names with too many forms to list: the role, words of which every form holds one, and the pattern.
_FAMILIES: tuple[tuple[Role, set[str], str], ...] = (
    (
        "never",
        {"scope", "non", "nongoal", "nongoals", "limits"},
        r"(explicitly |files |paths )?(out of scope|not in scope|non ?goals?|off limits)( for .*)?",
    ),
    (
        "never",
        {"not", "dont", "never"},
        r"((files|paths|what) (\w+ ){0,3})?(not|dont|never)( to| be)? (touch|modif|chang|edit)\w*( \w+){0,2}",
    ),
    (
        "scope",
        {"scope"},
        r"(in |file |write )?scope( boundaries| of work| and (boundaries|constraints|non goals))?",
    ),
    (
        "scope",
        {"files"},
        r"files (you may|you can|to) (modify|change|edit|touch|create)( (or |and )?(modify|create))?",
    ),
    (
        "criteria",
        {"checks", "validation", "verification"},
        r"(automated )?(checks|validation|verification)( commands| steps)?",
    ),
    (
        "manual",
        {"manual", "human"},
        r"(manual|human) (verification|validation|checks?|testing|tests?|qa)( steps)?",
    ),
    ("log", {"roll", "rollback"}, r"roll ?back( \w+)?"),
)

# "task 2", "phase 3b", "task t001" or "us 002", as `words` gives them.
_NAMED_STEP = r"(?:(?:task|step|phase|priority|milestone|(?:user )?story) ?t?|us ?)\d+[a-z]?\b"
# "2.", "2)", "2:" or "2.1", after any emoji, emphasis or checkbox.
_NUMBER = r"[\W_]{0,9}?(?:\[[ xX]\] )?\d{1,4}(?:(?:\.\d{1,3})+\.?|\\?[.):])[*_]{0,2}(?:\s|$)"
# **Name:**, **Name**: or **Name** alone on its line, after any emoji.
_BOLD_LABEL = r"[^\w*`]{0,4}(\*\*|__)(?P<name>[^*\n]{1,100}?)(?::\1|\1 ?:|\1(?=\n|$))"
_PLAIN_LABEL = r"(?P<name>[^\n:`]{1,40})(?::|$)"


class Section(Struct, eq=False):
    heading: Block
    blocks: list[Block] = []
    """What is in no subsection."""
    sections: list["Section"] = []
    role: Role | None = None

    @property
    def end(self) -> int:
        last: list[Block | Section] = [self.heading, *self.blocks[-1:], *self.sections[-1:]]
        return max(part.end for part in last)

    def walk(self) -> Iterator["Section"]:
        yield self
        for section in self.sections:
            yield from section.walk()


def role_of(heading: str) -> Role | None:
    text = _without_number(heading)
    if len(text) > 100 or is_named_step(text):
        return None
    if "(" not in text and "{" not in text:
        return _role_named(words(text))
    # An aside in brackets, or an {#anchor}, is no part of the name, though an aside can change the role.
    role = _role_named(words(re.sub(r"\([^()]*\)|\{#[^{}]*\}", "", text)))
    aside = words(" ".join(re.findall(r"\(([^()]*)\)", text)))
    if role == "criteria" and aside in ("manual", "human"):
        return "manual"
    return "never" if role in ("scope", None) and _role_named(aside) == "never" else role


def _role_named(name: str) -> Role | None:
    if name in _ROLE_BY_NAME:
        return _ROLE_BY_NAME[name]
    for role, cues, pattern in _FAMILIES:
        if cues.intersection(name.split()) and re.fullmatch(pattern, name):
            return role
    return None


def is_named_step(heading: str) -> bool:
    return _has_digit(heading) and bool(re.match(_NAMED_STEP, words(heading[:80]).removeprefix("x ")))


def is_numbered(heading: str) -> bool:
    return _without_number(heading) != heading


def _without_number(heading: str) -> str:
    number = re.match(_NUMBER, heading) if _has_digit(heading) else None
    return heading[number.end() :] if number else heading


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def split_label(block: Block) -> tuple[str, str] | None:
    """The label that opens `block` and what follows it. Without bold, only a known name is a label."""
    text = block.text
    bold = re.match(_BOLD_LABEL, text) if "**" in text or "__" in text else None
    found = bold or re.match(_PLAIN_LABEL, text)
    if not found or words(found["name"]) in DIRECTIVES or not (bold or role_of(found["name"])):
        return None
    return found["name"].strip(), text[found.end() :].strip()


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
            _open_label(path, block, *label, following)
    title = _title(root)
    for section in root.walk():
        if section is not title:
            for inner in section.sections:
                inner.role = _inherited(section.role, inner)
    return root, title


def _open(path: list[Section], heading: Block) -> None:
    while path[-1].heading.level >= heading.level:
        path.pop()
    section = Section(heading, role=role_of(heading.text))
    path[-1].sections.append(section)
    path.append(section)


def _open_label(path: list[Section], block: Block, name: str, rest: str, following: Block | None) -> None:
    own_line = block.text.partition("\n")[2].strip() == rest
    content = block.start + 1 if own_line else block.start
    _open(path, Block("heading", block.start, content, name, level=LABEL_LEVEL))
    if rest:
        path[-1].blocks.append(replace(block, text=rest, start=content))
    # "Scope: `src/`" is whole in one line, and what comes next belongs to the section around it.
    goes_on = own_line or rest.endswith(":") or (following is not None and following.kind == "fence")
    if not goes_on and path[-1].role in ("scope", "never", "log"):
        path.pop()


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
