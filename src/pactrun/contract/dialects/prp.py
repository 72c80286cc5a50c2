"""PRPs (product requirement prompts): tasks in a YAML fence, and checks in a validation loop."""

import re
from collections.abc import Iterator

from pactrun.contract.blocks import Block
from pactrun.contract.document import Dialect, Document
from pactrun.contract.drafts import Draft
from pactrun.contract.sections import Outline, Vocabulary
from pactrun.contract.source import Source
from pactrun.contract.step_choice import likeliest_steps

_TASK = r"(?:#+ |- )?((?i:task)[ _]?\d+(?:\.\d+)?[a-z]?(?: ?\([^()]*\))?(?::| [-—–]).*)"


def _recognises(document: Document) -> bool:
    own = r"implementation blueprint|validation (loop|gates)|all needed context"
    return any(re.search(own, heading) for heading in document.headings)


def _blocks(document: Document) -> list[Block]:
    """The tree, with a heading for each task of a fence."""
    blocks: list[Block] = []
    above = Block("heading", 0, 0, level=1)
    for block in document.blocks:
        above = block if block.kind == "heading" else above
        lists_tasks = re.search(r"(?i)task|blueprint|implementation", above.text) and not re.search(
            rf"(?i)pseudo|per.task|^{_TASK}", above.text
        )
        is_list = block.kind == "fence" and block.language in ("yaml", "yml", "text", "") and lists_tasks
        tasks = list(_tasks(document.source, block, min(above.level + 1, 6))) if is_list else []
        blocks += tasks or [block]
    return blocks


def _tasks(source: Source, fence: Block, level: int) -> Iterator[Block]:
    last = fence.end - fence.closed
    titles = {
        n: found[1] for n in range(fence.start, last) if (found := re.match(_TASK, source.lines[n].lstrip()))
    }
    starts = list(titles)
    if starts:
        yield Block("code", fence.start, starts[0], source.text(fence.start + 1, starts[0]), language="yaml")
    for start, end in zip(starts, [*starts[1:], last], strict=False):
        body = source.text(start + 1, end)
        title = titles[start].strip()
        if title.endswith(":"):
            first = next((line for line in body.split("\n") if not re.match(r"\W*STATUS", line)), "")
            title = f"{title} {first.strip(' -:')}"
        yield Block("heading", start, start + 1, title.strip(), level=level)
        if body:
            yield Block("code", start + 1, end, body, language="yaml")


def _steps(document: Document, tree: Outline) -> list[Draft]:
    source = document.source
    drafts = likeliest_steps(source, tree)
    for draft in drafts:
        lines = range(draft.start, draft.end)
        found = [
            (line, box) for line in lines if (box := re.search(r"STATUS:? (\[ ?\])", source.lines[line]))
        ]
        draft.boxes = tuple(source.box(line, box.start(1), box[1], "[DONE]") for line, box in found)
        if found:
            draft.done = False
    return drafts


DIALECT = Dialect(
    "PRP",
    _recognises,
    _steps,
    Vocabulary(
        (
            ("steps", r"(list of |implementation )?tasks?( list| to be completed.*| in .*order.*)?"),
            ("plan", r"implementation blueprint"),
            (
                "log",
                r".*pseudo ?code.*|integration points|all needed context|core principles|data models.*"
                r"|implementation patterns.*|confidence score.*",
            ),
        )
    ),
    _blocks,
)
