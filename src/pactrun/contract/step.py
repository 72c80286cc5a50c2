"""One step: its title, and the `run:`, `check:` and other directives under it."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from pactrun.contract.blocks import Block, walk, whole_text
from pactrun.contract.commands import SHELLS, fence_text, warn_of_typography, without_prompt
from pactrun.contract.criteria import CriteriaReader, closing_checks, manual_criteria, section_criteria
from pactrun.contract.directives import Directive, directive_of, opening_key
from pactrun.contract.done_marks import heading_box
from pactrun.contract.drafts import Draft
from pactrun.contract.inferred_checks import closing_runs
from pactrun.contract.inline import CODE, read_line, unemphasised
from pactrun.contract.model import Criterion, Step, title_of
from pactrun.contract.programs import objection_to
from pactrun.contract.read_only import unknown_part
from pactrun.contract.sections import DIRECTIVES, Vocabulary
from pactrun.contract.source import Source, quoted
from pactrun.core.errors import UsageError
from pactrun.core.text import closest
from pactrun.settings.config import ACP_AGENTS, AGENT_CLIS, require_provider
from pactrun.settings.terms import parse_term

# `run:` in the middle of a line, or `run` without its colon.
_MISPLACED = rf"\b(run|check): ?{CODE}|^(run|check) ?{CODE}$"
_FOR_THE_WHOLE_JOB = (
    "budget",
    "attempts",
    "setup",
    "services",
    "env",
    "read",
    "hide",
    "holdout",
    "scope",
    "memory",
)
_HOW_TO_RUN = "Write run: `COMMAND`, or put a shell fence under run:."


def read_step(source: Source, draft: Draft, vocabulary: Vocabulary) -> Step:
    head, strict = draft.head, vocabulary.strict
    own = directive_of(head)
    if own and (own.is_a_subject or not (own.exact or own.key == "run" or own.value.startswith("`"))):
        own = None  # "Backend: add the endpoint" is a title.
    blocks = [replace(head, children=[]), *head.children] if own else head.children
    rest: list[Block] = []
    criteria: list[Criterion] = []
    directives = list(_directives(source, vocabulary, blocks, rest, criteria))
    fields = _fields(source, directives, has_prose=bool(rest), strict=strict)
    _warn_of_slips(source, head, rest, fields, strict=strict)
    command = fields.get("command", "")
    named = command if command and own and own.key == "run" else unemphasised(_without_box(draft))
    title = title_of(named or command or (rest[0].text if rest else ""))
    if not title:
        raise source.error(head.start, "this step is empty. Say what to do, or remove it.")
    if not command:
        criteria += _test_runs(source, head, strict=strict)
    for section in draft.proofs:
        criteria += section_criteria(source, section, vocabulary)
    return Step(title, _text(source, draft), criteria=tuple(criteria), **fields)


def _without_box(draft: Draft) -> str:
    """A step keeps its title when the box in its heading is ticked."""
    text = draft.head.text
    box = heading_box(text) if draft.section else None
    return f"{text[: box.start(1)]}{text[box.end(1) :].lstrip()}".strip() or text if box else text


def _text(source: Source, draft: Draft) -> str:
    if draft.text is not None:
        return draft.text
    if draft.section is None and draft.head.text:
        return whole_text(source, draft.head)
    return source.text(draft.start, draft.end)


def _test_runs(source: Source, head: Block, *, strict: bool) -> list[Criterion]:
    """The test runs in a step's work. In Pact's own form they are left to the agent, with a warning."""
    work = [
        block
        for block in walk([head])
        if block is head or source.role_of(block.start, block.own_end) in ("step", "done")
    ]
    if not strict:
        return closing_checks(source, work)
    for block, found in closing_runs(work):
        if not source.has_warning(block.start) and source.role_of(block.start, block.own_end) == "step":
            advice = "To have Pact run it, start a line with check:."
            source.warn(block.start, f"{quoted(found.command)} is text for the agent. {advice}")
    return []


def _fields(
    source: Source, directives: list[tuple[Directive, bool]], *, has_prose: bool, strict: bool
) -> dict[str, Any]:
    """The fields of a Step that `directives` set."""
    runs = sum(directive.key == "run" for directive, _ in directives)
    fields: dict[str, Any] = {}
    for directive, nested in directives:
        key, line = directive.key, directive.block.start
        if key == "run":
            if not directive.exact and (
                has_prose or nested or runs > 1 or not (strict or _is_fit(directive))
            ):
                if strict:
                    source.warn(line, '"Run:" is text for the agent. A command step says run:.')
                continue
            if nested or "command" in fields:
                raise source.error(line, "a step has one run:, directly under it. Give this its own step.")
            fields["command"] = _command(source, directive)
            fence = directive.block.children[:1]
            fields["bash"] = not directive.value and fence[0].language == "bash"
        elif (value := _setting(source, directive, strict=strict)) is not None:
            if key in fields and key != "network":
                raise source.error(line, f"this step sets {key} twice. Keep one.")
            fields[key] = fields.get(key, ()) + value if key == "network" else value
    return fields


def _is_fit(run: Directive) -> bool:
    """Whether another tool's "Run:" gives one command, which can run with nobody watching."""
    prose, spans = read_line(run.value)
    return prose.removesuffix(".") == CODE and not (
        objection_to(spans[0], vouched=True) or unknown_part(spans[0])
    )


def _directives(
    source: Source,
    vocabulary: Vocabulary,
    blocks: list[Block],
    rest: list[Block],
    criteria: list[Criterion],
    nested: bool = False,
) -> Iterator[tuple[Directive, bool]]:
    """Each directive in `blocks`, and if it is nested. Criteria go to `criteria`, all else to `rest`."""
    index, keyed = 0, list(map(directive_of, blocks))
    # Beside a provider's model, `effort:` is no estimate.
    names_a_model = any(each and each.key == "model" and not each.is_a_subject for each in keyed)
    while index < len(blocks):
        block, directive, index = blocks[index], keyed[index], index + 1
        is_prose = directive and directive.is_a_subject and not (names_a_model and directive.key == "effort")
        if directive and is_prose and not vocabulary.strict:
            if directive.exact and not block.has_checkbox:
                source.warn(block.start, "this line is read as text, and sets nothing.")
            directive = None
        is_text = not directive and block.kind in ("item", "text")
        label = vocabulary.split_label(block) if is_text else None
        topic = vocabulary.topic_of(label[0]) if label else None
        value = directive.value if directive else (label[1] if label else "")
        if (directive or topic in ("criteria", "manual")) and not value and not block.children:
            first = index
            while index < len(blocks) and _is_under(block, blocks[index], directive, index == first):
                index += 1
            block = replace(block, children=blocks[first:index])
        if directive and directive.key != "check":
            yield replace(directive, block=block), nested
            inner = block.children if directive.value else block.children[1:]
            if directive.key == "run":
                yield from _directives(source, vocabulary, inner, rest, criteria, nested)
        elif directive or topic in ("criteria", "manual"):
            content = [replace(block, kind="item", text=value)]
            if topic == "manual":
                criteria += manual_criteria(source, content)
                continue
            strict = vocabulary.strict or bool(directive and directive.exact)
            if found := CriteriaReader(source, strict, explicit=bool(directive)).read(content):
                criteria += (replace(each, once=bool(directive and directive.once)) for each in found)
            elif directive and strict:
                raise source.error(block.start, "check: is empty. Write check: `COMMAND`.")
        else:
            rest.append(block)
            if topic != "log":
                yield from _directives(source, vocabulary, block.children, rest, criteria, nested=True)


def _is_under(label: Block, block: Block, directive: Directive | None, first: bool) -> bool:
    """Whether `block`, which follows a label that has no content yet, is that content."""
    if block.kind == "fence":
        return first or directive is None
    is_list = label.kind == "text" and block.kind == "item" and not directive_of(block)
    return is_list and (directive is None or directive.key == "check")


def _command(source: Source, run: Directive) -> str:
    line, below = run.block.start, run.block.children
    prose, spans = read_line(run.value)
    fence = below[0] if below and below[0].kind == "fence" else None
    if not run.value and fence:
        if fence.language not in ("", *SHELLS):
            raise source.error(
                fence.start, f"run: takes a shell fence, and this one is {quoted(fence.language)}."
            )
        if len(below) > 1 and below[1].kind == "fence":
            raise source.error(below[1].start, "run: takes one fence. Join the two, or make two steps.")
        command = fence_text(source, fence)
    elif prose.removesuffix(".") == CODE:
        command = without_prompt(spans[0])
    else:
        what = f"{quoted(run.value)} is not one command in backticks" if run.value else "has no command"
        raise source.error(line, f"run: {what}. {_HOW_TO_RUN}")
    if not command.strip():
        raise source.error(line, f"run: has no command. {_HOW_TO_RUN}")
    warn_of_typography(source, line, command)
    return command


def _setting(source: Source, directive: Directive, *, strict: bool) -> Any:
    key, block = directive.key, directive.block
    listed = ", ".join([directive.value, *(child.text for child in block.children)]).strip(", ")
    value = re.sub(r"[`\"'“”‘’]", "", listed).rstrip(".")
    try:
        if key == "idempotent":
            if value.lower() not in ("yes", "true", "no", "false"):
                raise UsageError(f"idempotent {quoted(value)} is not yes or no.")
            return value.lower() in ("yes", "true")
        if key == "land":
            if " ".join(value.lower().split()) != "with next":
                raise UsageError(f"land {quoted(value)} is not for one step. Write land: with next.")
            return "with next"
        if key == "network" and value.startswith("[") and value.endswith("]") and not value.startswith("[:"):
            value = value[1:-1]
        parsed = parse_term(key, value)
        if key == "model":
            require_provider(parsed)
    except UsageError as error:
        if directive.exact and strict and key not in ("model", "effort"):
            raise source.error(block.start, str(error)) from None
        if directive.exact:
            source.warn(block.start, f"this line is read as text. {error}")
        parsed = None
    unlikely = (
        key in ("model", "effort")
        or (key == "backend" and parsed not in ("builtin", *AGENT_CLIS, *ACP_AGENTS))
        or (key == "network" and not all(re.search(r"[.:]", host) for host in parsed or ()))
    )
    if not directive.exact and (parsed is None or unlikely):
        advice = f"As a setting, write {key}: in lower case."
        source.warn(block.start, f"{quoted(block.text)} is read as text. {advice}")
        return None
    return parsed


def _warn_of_slips(
    source: Source, head: Block, rest: list[Block], fields: dict[str, Any], *, strict: bool
) -> None:
    if "command" in fields:
        if any(block.has_checkbox and not block.ticked for block in walk(head.children)):
            source.warn(head.start, "this step only runs its command. No agent does the items under it.")
        if "backend" in fields:
            source.warn(head.start, "this step is a command, so its backend: is not used.")
    for block in (head, *rest):
        if block.is_code or directive_of(block):
            continue
        if strict and (found := re.search(_MISPLACED, read_line(block.text).prose)):
            key = found[1] or found[2]
            source.warn(
                block.start, f"this is text for the agent. To have Pact run it, start a line with {key}:."
            )
        elif block is not head:
            _warn_of_unknown_key(source, block)


def _warn_of_unknown_key(source: Source, block: Block) -> None:
    found = opening_key(block)
    if not found or not found["key"].islower():
        return
    key = found["key"]
    # "mode:" and "lang:" are words of their own.
    if (meant := closest(key, DIRECTIVES, 0.75)) not in (None, "model", "land"):
        source.warn(block.start, f'"{key}:" is read as text. Did you mean "{meant}:"?')
    elif key in _FOR_THE_WHOLE_JOB:
        source.warn(block.start, f'"{key}:" is read as text. It cannot be set for one step.')
