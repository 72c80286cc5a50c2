"""The `run:`, `check:` and other keys that can open a line under a step."""

import re

from msgspec import Struct

from pactrun.contract.blocks import Block
from pactrun.contract.sections import DIRECTIVES

# `key:`, `**key**:` or `**key:**`, but no URL.
_KEY = r"([*_]{0,2})(?P<key>[A-Za-z]{2,12})(?P<once>(?<=[Cc]heck)[ -]once)?(?:\1 ?:|:\1)(?!//)"


class Directive(Struct, frozen=True):
    key: str
    value: str
    block: Block
    exact: bool
    """Written in lower case. Briefs for other tools say "Run:" and "Backend:" as prose."""
    once: bool = False

    @property
    def is_a_subject(self) -> bool:
        """Whether its key only says what a piece of work is about, as in "backend: add the endpoint"."""
        if self.key in ("run", "check") or self.value.lower().split() == ["with", "next"]:
            return False
        if self.key in ("model", "effort", "land"):
            return not (self.exact and self.key == "model" and re.fullmatch(r"`?[\w-]+:\S+", self.value))
        return self.block.has_checkbox or bool(re.match(r"[A-Za-z]+ \S*[A-Za-z]", self.value))


def directive_of(block: Block) -> Directive | None:
    found = opening_key(block) if block.kind in ("item", "text") else None
    if not found:
        return None
    key = found["key"].lower().replace("checks", "check")
    if key not in DIRECTIVES:
        return None
    value = block.text[found.end() :].strip()
    return Directive(key, value, block, exact=found["key"].islower(), once=bool(found["once"]))


def opening_key(block: Block) -> re.Match[str] | None:
    return re.match(_KEY, block.text.replace("\N{FULLWIDTH COLON}", ":"))


def is_run(block: Block) -> bool:
    directive = directive_of(block)
    return directive is not None and directive.key == "run" and directive.exact
