"""One file's names, in the same terms for every language."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pactrun.board.footprint import Arguments, Manner, Signature


class Reference(NamedTuple):
    """A dotted name, looked up in a module as the source spells it, or with None in the file itself."""

    module: str | None
    parts: tuple[str, ...] = ()

    def then(self, *parts: str) -> "Reference":
        return Reference(self.module, (*self.parts, *parts))


class Mention(NamedTuple):
    reference: Reference
    call: Arguments | None
    on_instance: bool
    owner: str
    """The class that it is inside."""
    within: str
    """The definition that it is inside."""
    through_self: bool = False


@dataclass
class Definition:
    hash: str = ""
    shape: str = ""
    """A hash of what follows its name, which is the same after a rename."""
    signatures: tuple[Signature, ...] = ()
    """Empty if it is not callable, or if nobody can say how."""
    manner: Manner | None = None
    """`sync` if its result is nothing to await, and None if nobody can say."""
    takes_receiver: bool = False
    bases: tuple[Reference, ...] | None = None
    """None unless it is a class or a type."""
    alias: Reference | None = None
    """What it imports."""
    gives: Reference | None = None
    """The class of a field's value, or of a function's result."""
    public: bool = True
    overrides: bool = False
    variants: list[str] = field(default_factory=list)
    """An entry for each time that it is defined, where two equal entries would be a mistake."""


@dataclass
class Outline:
    definitions: dict[str, Definition] = field(default_factory=dict)
    stars: list[Reference] = field(default_factory=list)
    """What it imports every name from."""
    mentions: list[tuple[Mention, int]] = field(default_factory=list)
    unparsed: frozenset[str] = frozenset()
    """If the file is half typed, every word in it: any of them may still be a definition."""


class Module(NamedTuple):
    files: tuple[str, ...]
    folder: str | None = None
    """Where its submodules are."""
