"""Ralph's prd.json: each story is a step, in the order of its priority, and is done once it `passes`."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.done_marks import is_done_status
from pactrun.contract.drafts import Draft, from_section
from pactrun.contract.inferred_checks import is_only_a_command
from pactrun.contract.inline import with_plain_spaces
from pactrun.contract.sections import Outline
from pactrun.contract.source import Source

_STORIES = ("userStories", "user_stories", "stories", "tasks", "features")
_FLAGS = ("passes", "done", "completed")
_CHECKS = ("validation", "verification", "verify", "checks")
_CRITERIA = ("acceptanceCriteria", "acceptance_criteria", "acceptance", "criteria", *_CHECKS)


class _Member(NamedTuple):
    key: str
    value: Any
    start: int
    end: int
    """The offsets of the value."""


class _Json:
    """The standard parser gives the values. This adds where each stands."""

    def __init__(self, source: Source) -> None:
        self.text = "\n".join(source.lines)
        self._breaks = [-1, *(found.start() for found in re.finditer("\n", self.text))]
        try:
            value = json.loads(self.text)
        except json.JSONDecodeError as error:
            raise source.error(error.lineno - 1, f"this is not valid JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise source.error(None, "this JSON is nested too deeply, or holds too long a number.") from None
        root = _Member("", value, len(self.text) - len(self.text.lstrip()), len(self.text))
        self.top = self.members(root) if isinstance(value, dict) else [root._replace(key="stories")]
        lists = [each for each in self.top if each.key in _STORIES and isinstance(each.value, list)]
        if not lists or not lists[0].value:
            raise source.error(None, 'this JSON has no "userStories". Pact reads a prd.json, or Markdown.')
        self.top.remove(lists[0])
        self.stories = self.members(lists[0])
        for story in self.stories:
            if not isinstance(story.value, dict) or not _title(story.value):
                raise source.error(self.place(story.start)[0], 'this JSON story has no "title".')
            if not isinstance(story.value.get("passes", False), bool):
                raise source.error(
                    self.place(story.start)[0], '"passes" in this JSON story is not true or false.'
                )

    def members(self, outer: _Member) -> list[_Member]:
        decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,:]*")
        members, at = [], outer.start + 1
        while self.text[at := gap.match(self.text, at).end()] not in "]}":  # type: ignore[union-attr]
            key = ""
            if isinstance(outer.value, dict):
                key, at = decode(self.text, at)
                at = gap.match(self.text, at).end()  # type: ignore[union-attr]
            value, end = decode(self.text, at)
            members.append(_Member(key, value, at, end))
            at = end
        return members

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column."""
        line = bisect_left(self._breaks, offset) - 1
        return line, offset - self._breaks[line] - 1

    def block(self, kind: Any, member: _Member, text: str, **more: Any) -> Block:
        return Block(kind, self.place(member.start)[0], self.place(member.end - 1)[0] + 1, text, **more)

    def heading(self, member: _Member, text: str, level: int) -> Block:
        line = self.place(member.start)[0]
        return Block("heading", line, line + 1, text, level=level)


def _shown(value: Any) -> str:
    """JSON's escapes can spell characters that no text file holds."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return re.sub("[\0\x1b\ud800-\udfff]", "\ufffd", text)


def _title(story: dict[str, Any]) -> str:
    said = next((story[key] for key in ("title", "name", "description") if story.get(key)), "")
    return _shown(f"{story['id']}: {said}" if said and "id" in story else said).strip()


def _fields(file: _Json, members: list[_Member]) -> Iterator[Block]:
    for member in members:
        if member.key not in ("passes", *_CRITERIA) and member.value not in ("", None, []):
            yield file.block("code", member, _shown(f"{member.key}: {_shown(member.value)}"), language="json")


def _blocks(document: Document) -> list[Block]:
    file = _Json(document.source)
    names = [each for each in file.top if each.key in ("project", "name", "title") and each.value]
    blocks = [file.heading(each, _shown(each.value), 1) for each in names[:1]]
    blocks += _fields(file, [each for each in file.top if each not in names[:1]])
    for story in file.stories:
        members = file.members(story)
        blocks += [replace(file.heading(story, _title(story.value), 2), mark=" "), *_fields(file, members)]
        for member in (each for each in members if each.key in _CRITERIA and each.value):
            blocks.append(file.heading(member, "Acceptance criteria", 3))
            each_one = file.members(member) if isinstance(member.value, list) else [member]
            blocks += [_criterion(file, each, may_be_bare=member.key in _CHECKS) for each in each_one]
    return blocks


def _criterion(file: _Json, member: _Member, *, may_be_bare: bool) -> Block:
    text = with_plain_spaces(_shown(member.value))
    if may_be_bare and is_only_a_command(text):
        return file.block("fence", member, text, language="sh")
    return file.block("item", member, text)


def _steps(document: Document, tree: Outline) -> list[Draft]:
    file, ranked = _Json(document.source), []
    sections = [section for section in tree.root.walk() if section.heading.has_checkbox]
    for story, section in zip(file.stories, sections, strict=True):
        draft = from_section(section, tree)
        draft.end = file.place(story.end - 1)[0] + 1
        draft.text = "\n".join(block.text for block in section.blocks)
        flags = [each for each in file.members(story) if each.key in _FLAGS and isinstance(each.value, bool)]
        flags.sort(key=lambda flag: flag.key == "passes")
        draft.done = flags[-1].value if flags else is_done_status(f"status: {story.value.get('status')}")
        draft.boxes = tuple(
            document.source.box(*file.place(each.start), "false", "true") for each in flags[-1:]
        )
        ranked.append((_rank(story.value.get("priority")), draft))
    return [draft for _, draft in sorted(ranked, key=lambda pair: pair[0])]


def _rank(priority: Any) -> float:
    """2, "2" and "P2" are alike. A story with no such number comes last."""
    found = re.fullmatch(r"[Pp]?(-?\d{1,9}(?:\.\d+)?)", str(priority).strip())
    return float(found[1]) if found else float("inf")


def _recognises(document: Document) -> bool:
    opening = "".join(line.strip() for line in document.source.lines[:20])
    return document.source.name.lower().endswith(".json") or bool(re.match(r'\[? *\{ *"', opening))


DIALECT = Dialect(
    "Ralph's prd.json", _recognises, _steps, blocks=_blocks, is_markdown=False, siblings=("progress.txt",)
)
