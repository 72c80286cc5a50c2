"""A file on its way to being read, and what a dialect has to say about it."""

from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from pactrun.contract.blocks import Block, read_blocks, walk
from pactrun.contract.drafts import Draft
from pactrun.contract.front_matter import read_front_matter
from pactrun.contract.inline import words
from pactrun.contract.sections import Outline, Vocabulary
from pactrun.contract.source import Source


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.front = read_front_matter(source)

    @cached_property
    def blocks(self) -> list[Block]:
        return read_blocks(self.source, self.front.end)

    @cached_property
    def headings(self) -> list[str]:
        """The `words` of each."""
        return [words(block.text[:200]) for block in self.blocks if block.kind == "heading"]

    @cached_property
    def boxes(self) -> list[Block]:
        return [block for block in walk(self.blocks) if block.has_checkbox]


class Dialect(Struct, frozen=True):
    """The way in which one tool writes its briefs."""

    name: str
    recognises: Callable[[Document], bool]
    steps: Callable[[Document, Outline], list[Draft]]
    """With none, the whole brief is one step."""
    vocabulary: Vocabulary = Vocabulary()
    blocks: Callable[[Document], list[Block]] = lambda document: document.blocks
    """The tree, for a dialect that keeps its tasks in something other than Markdown."""
    is_markdown: bool = True
    siblings: tuple[str, ...] = ()
    """Globs for the files beside the brief that belong to it."""
    fallback: int = 0
    """Above 0, it reads only what no dialect with a lower number recognises."""
