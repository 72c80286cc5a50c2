"""One step: its title, and the `run:`, `check:` and other directives under it."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.blocks import Block, walk
from pactrun.contract.commands import SHELLS, fence_text, warn_of_typography, without_prompt
from pactrun.contract.criteria import manual_criteria, read_criteria
from pactrun.contract.inline import CODE, read_line, unemphasised
from pactrun.contract.model import Criterion, Step, title_of
from pactrun.contract.sections import DIRECTIVES, role_of, split_label
from pactrun.contract.source import Source, quoted
from pactrun.core.errors import UsageError
from pactrun.core.text import closest
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.terms import parse_term

# `key:`, `**key**:` or `**key:**`, but no URL.
_KEY = r"([*_]{0,2})(?P<key>[A-Za-z]{2,12})(?:\1 ?:|:\1)(?!//)"
# `run:` in the middle of a line, or `run` without its colon.
_MISPLACED = rf"\b(run|check): ?{CODE}|^(run|check) ?{CODE}$"
_FOR_THE_WHOLE_JOB = ("budget", "attempts", "setup", "env", "read", "scope", "memory")
_HOW_TO_RUN = "Write run: `COMMAND`, or put a shell fence under run:."


class Directive(Struct, frozen=True):
    key: str
    value: str
    block: Block
    exact: bool
    """Written in lower case. Briefs for other tools say "Run:" and "Backend:" as prose."""


def directive_of(block: Block) -> Directive | None:
    found = _opening_key(block) if block.kind in ("item", "text") else None
    if not found:
        return None
    key = found["key"].lower().replace("checks", "check")
    if key not in DIRECTIVES:
        return None
    return Directive(key, block.text[found.end() :].strip(), block, exact=found["key"].islower())


def _opening_key(block: Block) -> re.Match[str] | None:
    return re.match(_KEY, block.text.replace("\N{FULLWIDTH COLON}", ":"))


def read_step(source: Source, head: Block, text: str, criteria: list[Criterion], *, ticked: bool) -> Step:
    """The step whose title is the text of `head`, and whose content is its children."""
    own = directive_of(head)
    if own and not (own.exact or own.key == "run" or own.value.startswith("`")):
        own = None  # "Backend: add the endpoint" is a title.
    blocks = [replace(head, children=[]), *head.children] if own else head.children
    rest: list[Block] = []
    found: list[Criterion] = []
    directives = list(_directives(source, blocks, rest, found))
    fields = _fields(source, directives, has_prose=bool(rest))
    _warn_of_slips(source, head, rest, fields)
    command = fields.get("command", "")
    named = command if command and own and own.key == "run" else unemphasised(head.text)
    title = title_of(named or command or (rest[0].text if rest else ""))
    if not title:
        raise source.error(head.start, "this step is empty. Say what to do, or remove it.")
    return Step(title, text, criteria=(*found, *criteria), ticked=ticked, **fields)


def _fields(source: Source, directives: list[tuple[Directive, bool]], *, has_prose: bool) -> dict[str, Any]:
    """The fields of a Step that `directives` set."""
    runs = sum(directive.key == "run" for directive, _ in directives)
    fields: dict[str, Any] = {}
    for directive, nested in directives:
        key, line = directive.key, directive.block.start
        if key == "run":
            if not directive.exact and (has_prose or nested or runs > 1):
                source.warn(line, '"Run:" is text for the agent. A command step says run:.')
                continue
            if nested or "command" in fields:
                raise source.error(line, "a step has one run:, directly under it. Give this its own step.")
            fields["command"] = _command(source, directive)
        elif (value := _setting(source, directive)) is not None:
            if key in fields and key != "network":
                raise source.error(line, f"this step sets {key} twice. Keep one.")
            fields[key] = fields.get(key, ()) + value if key == "network" else value
    return fields


def _directives(
    source: Source, blocks: list[Block], rest: list[Block], criteria: list[Criterion], nested: bool = False
) -> Iterator[tuple[Directive, bool]]:
    """Each directive in `blocks`, and if it is nested. Criteria go to `criteria`, all else to `rest`."""
    index = 0
    while index < len(blocks):
        block, index = blocks[index], index + 1
        directive = directive_of(block)
        label = None if directive or block.is_code else split_label(block)
        role = role_of(label[0]) if label else None
        value = directive.value if directive else (label[1] if label else "")
        if (directive or role in ("criteria", "manual")) and not value and not block.children:
            first = index
            while index < len(blocks) and _is_under(block, blocks[index], directive, index == first):
                index += 1
            block = replace(block, children=blocks[first:index])
        if directive and directive.key != "check":
            yield replace(directive, block=block), nested
            inner = block.children if directive.value else block.children[1:]
            if directive.key == "run":
                yield from _directives(source, inner, rest, criteria, nested)
        elif directive or role in ("criteria", "manual"):
            content = [replace(block, kind="item", text=value)]
            if role == "manual":
                criteria += manual_criteria(source, content)
            elif found := read_criteria(source, content, explicit=bool(directive)):
                criteria += found
            elif directive:
                raise source.error(block.start, "check: is empty. Write check: `COMMAND`.")
        else:
            rest.append(block)
            if role != "log":
                yield from _directives(source, block.children, rest, criteria, nested=True)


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


def _setting(source: Source, directive: Directive) -> Any:
    key, block = directive.key, directive.block
    listed = ", ".join([directive.value, *(child.text for child in block.children)]).strip(", ")
    value = re.sub(r"[`\"'“”‘’]", "", listed).rstrip(".")
    try:
        if key == "idempotent":
            if value.lower() not in ("yes", "true", "no", "false"):
                raise UsageError(f"idempotent {quoted(value)} is not yes or no.")
            return value.lower() in ("yes", "true")
        if key == "network" and value.startswith("[") and value.endswith("]") and not value.startswith("[:"):
            value = value[1:-1]
        parsed = parse_term(key, value)
    except UsageError as error:
        if directive.exact:
            raise source.error(block.start, str(error)) from None
        parsed = None
    unlikely = (key == "backend" and parsed not in ("builtin", *AGENT_CLIS)) or (
        key == "network" and not all(re.search(r"[.:]", host) for host in parsed or ())
    )
    if not directive.exact and (parsed is None or unlikely):
        source.warn(
            block.start, f"{quoted(block.text)} is read as text. As a setting, write {key}: in lower case."
        )
        return None
    return parsed


def _warn_of_slips(source: Source, head: Block, rest: list[Block], fields: dict[str, Any]) -> None:
    if "command" in fields:
        if any(block.has_checkbox and not block.ticked for block in walk(head.children)):
            source.warn(head.start, "this step only runs its command. No agent does the items under it.")
        if "backend" in fields:
            source.warn(head.start, "this step is a command, so its backend: is not used.")
    for block in (head, *rest):
        if block.is_code or directive_of(block):
            continue
        if found := re.search(_MISPLACED, read_line(block.text).prose):
            key = found[1] or found[2]
            source.warn(
                block.start, f"this is text for the agent. To have Pact run it, start a line with {key}:."
            )
        elif block is not head:
            _warn_of_unknown_key(source, block)


def _warn_of_unknown_key(source: Source, block: Block) -> None:
    found = _opening_key(block)
    if not found or not found["key"].islower():
        return
    key = found["key"]
    if meant := closest(key, DIRECTIVES, 0.75):
        source.warn(block.start, f'"{key}:" is read as text. Did you mean "{meant}:"?')
    elif key in _FOR_THE_WHOLE_JOB:
        source.warn(block.start, f'"{key}:" is read as text. It cannot be set for one step.')
