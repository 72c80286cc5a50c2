"""The sections of a brief, each with the topic that its heading gives it."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.blocks import Block
from pactrun.contract.headings import (
    ASIDES,
    USUAL,
    Names,
    Topic,
    is_named_step,
    is_numbered,
    step_name,
    topic_of,
)
from pactrun.contract.inline import words
from pactrun.contract.scope import forbids, grants, says_only_whether

LABEL_LEVEL = 7
"""The level of a `Label:` line that stands for a heading."""

DIRECTIVES = ("run", "check", "timeout", "backend", "network", "idempotent", "model", "effort", "land")

# **Name:**, **Name**:, **Name** (a remark): or **Name** alone on its line, after any emoji.
_BOLD_LABEL = (
    r"[^\w*`]{0,4}(\*\*|__)(?P<name>[^*\n]{1,100}?)"
    r"(?::\1|\1(?: ?\([^()\n]{1,100}\)(?: ?:|(?=\n|$))| ?:|(?=\n|$)))"
)
_PLAIN_LABEL = r"(?P<name>[^\n:`]{1,40})(?::|$)"


class Vocabulary(Struct, frozen=True):
    """How the words of one dialect are read."""

    names: Names = ()
    strict: bool = False
    """Only what the manual lists makes a step, a check or a tick. Nothing is inferred from wording."""
    place_for_checks: str = r"(?:validation|verification) (?:commands?|gates?)"
    """The name of a section in which a command is a check, whatever its program."""

    def topic_of(self, heading: str) -> Topic | None:
        return topic_of(heading, self.names, ASIDES if self.strict else USUAL)

    def split_label(self, block: Block) -> tuple[str, str] | None:
        """The label that opens `block` and what follows it. Without bold, only a known name is a label."""
        text = block.text
        bold = re.match(_BOLD_LABEL, text) if "**" in text or "__" in text else None
        found = bold or re.match(_PLAIN_LABEL, text)
        if not found or words(found["name"]) in DIRECTIVES:
            return None
        name = found["name"].strip()
        if bold or topic_of(name) or (found[0][-1] == ":" and self.topic_of(name) in ("criteria", "manual")):
            return name, text[found.end() :].strip()
        return None


class Section(Struct, eq=False):
    heading: Block
    blocks: list[Block] = []
    """What is in no subsection."""
    sections: list["Section"] = []
    topic: Topic | None = None
    """Its own, or that of a section around it."""
    own_topic: Topic | None = None

    @property
    def end(self) -> int:
        last: list[Block | Section] = [self.heading, *self.blocks[-1:], *self.sections[-1:]]
        return max(part.end for part in last)

    @property
    def is_label(self) -> bool:
        return self.heading.level == LABEL_LEVEL

    @property
    def name(self) -> str:
        return words(self.heading.text[:200])

    def walk(self) -> Iterator["Section"]:
        yield self
        for section in self.sections:
            yield from section.walk()

    def all_blocks(self) -> list[Block]:
        return [block for section in self.walk() for block in section.blocks]


class Outline(Struct, frozen=True):
    root: Section
    title: Section | None
    vocabulary: Vocabulary

    def about(self, *topics: Topic) -> list[Section]:
        return [section for section in self.root.walk() if section.topic in topics]

    def named(self, pattern: str) -> list[Section]:
        return [section for section in self.root.walk() if re.fullmatch(pattern, section.name)]


def outline(blocks: list[Block], vocabulary: Vocabulary) -> Outline:
    root = Section(Block("heading", 0, 0))
    path = [root]
    for block, following in zip_longest(blocks, blocks[1:]):
        label = vocabulary.split_label(block) if block.kind == "text" else None
        if block.kind == "heading":
            _open(path, block, vocabulary)
        elif label is None or _is_remark(path[-1], label[0], vocabulary, following):
            path[-1].blocks.append(block)
        else:
            _open_label(path, block, label, vocabulary, following)
    title = _title(root)
    for section in root.walk():
        if section is not title:
            for inner in section.sections:
                inner.topic = _inherited(section.topic, inner, vocabulary)
    return Outline(root, title, vocabulary)


def _open(path: list[Section], heading: Block, vocabulary: Vocabulary) -> None:
    while path[-1].heading.level >= heading.level:
        path.pop()
    # What a format marks as a task is one, even if it is called "Cleanup".
    topic = None if heading.has_checkbox else vocabulary.topic_of(heading.text)
    section = Section(heading, topic=topic, own_topic=topic)
    path[-1].sections.append(section)
    path.append(section)


def _open_label(
    path: list[Section], block: Block, label: tuple[str, str], vocabulary: Vocabulary, following: Block | None
) -> None:
    name, rest = label
    own_line = block.text.partition("\n")[2].strip() == rest
    content = block.start + 1 if own_line else block.start
    _open(path, Block("heading", block.start, content, name, level=LABEL_LEVEL), vocabulary)
    if rest:
        path[-1].blocks.append(replace(block, text=rest, start=content))
    # "Scope: `src/`" is whole in one line, and what comes next belongs to the section around it.
    if own_line or rest.endswith(":") or (following is not None and following.kind == "fence"):
        return
    list_follows = following is not None and following.kind == "item" and not following.has_checkbox
    inferred = not vocabulary.strict and not list_follows and path[-1].topic in ("criteria", "manual")
    if inferred or path[-1].topic in ("scope", "never", "log"):
        path.pop()


def _is_remark(current: Section, name: str, vocabulary: Vocabulary, following: Block | None) -> bool:
    """Whether a label is a part of the current section, and not the start of another."""
    topic = vocabulary.topic_of(name)
    if is_named_step(name) or is_numbered(name):
        return False
    if current.topic == "scope" and topic in (None, "never") and says_only_whether(name):
        return True
    list_goes_on = current.topic == "steps" and following is not None and following.kind == "item"
    return list_goes_on and topic in (None, "context")


def _title(root: Section) -> Section | None:
    headed = [section for section in root.sections if not section.is_label]
    if not headed:
        return None
    first, level, text = headed[0], headed[0].heading.level, headed[0].heading.text
    peers = [section for section in headed[1:] if section.heading.level <= level]
    if is_named_step(text) or is_numbered(text) or (peers and step_name(text)):
        return first if level == 1 and not peers else None
    # A title may be about anything, so only the names of Pact's own form make a section of it.
    topic = topic_of(text)
    if level > 1 and (topic or peers or (root.blocks and first.own_topic)):
        return None
    lists_code = any(block.kind == "item" and block.text.startswith(("`", "never")) for block in first.blocks)
    is_section = topic in ("criteria", "scope", "never") and (lists_code or " " in words(text))
    if is_section or (topic and peers):
        return None
    # "# Validation" names a piece of work, and must not make a check of every fence below it.
    first.topic = first.own_topic = topic if topic in ("steps", "plan", "wishes") else None
    return first


def _inherited(outer: Topic | None, section: Section, vocabulary: Vocabulary) -> Topic | None:
    own, text = section.topic, section.heading.text
    is_pacts = topic_of(text) is not None
    if outer == "log" and own != "never":
        ends_the_log = section.is_label and is_pacts and (vocabulary.strict or own != "manual")
        return own if ends_the_log else outer
    if outer in ("scope", "unsure") and not is_pacts and own not in ("criteria", "manual"):
        # "Keep as is" must not hand its paths to the writable side, and nor must any other unknown heading.
        return "never" if forbids(text) else outer if grants(text) else "unsure"
    if outer in ("scope", "unsure") and own == "context" and section.is_label:
        return "unsure"
    if outer in ("manual", "criteria", "testing") and re.search(r"\b(manual(ly)?|human)\b", section.name):
        return "manual"
    if outer == "manual" and own == "criteria":
        return outer
    if outer in ("criteria", "manual", "testing") and own in ("steps", "plan", "wishes", "testing"):
        return outer
    # A remark such as "**Note:**" does not end the section that it stands in, and nor does "### Examples".
    if own == "context" and (section.is_label or not is_pacts):
        return outer or "context"
    return own or (None if outer == "context" else outer)
