"""What a change does to a project's names, without any of its source."""

from functools import cached_property
from typing import Literal

from msgspec import Struct


class Arguments(Struct, frozen=True, omit_defaults=True):
    """The shape of one call."""

    positional: int = 0
    keywords: tuple[str, ...] = ()
    spread: bool = False
    """It passes more than can be counted."""
    awaited: bool | None = None
    """False if the result is dropped or used on the spot, and None if it may be awaited elsewhere."""


class Parameter(Struct, frozen=True, omit_defaults=True):
    name: str
    passed: Literal["position", "keyword", "either"] = "position"
    optional: bool = False
    rest: bool = False


Signature = tuple[Parameter, ...]
Manner = Literal["async", "sync"]


class Edit(Struct, frozen=True, omit_defaults=True):
    """What happened to a file, or with `symbol` to one name in it. A `hidden` name is no longer exported."""

    path: str
    change: Literal["added", "edited", "hidden", "removed"]
    symbol: str | None = None
    hash: str = ""
    before: tuple[Signature, ...] = ()
    after: tuple[Signature, ...] = ()
    """One signature for each overload. Both are empty unless they are known, and differ."""
    slots: tuple[str, ...] = ()
    """The places that it newly fills, each of which holds only one definition."""
    moved: bool = False
    """It went with its file, which was renamed, so git will carry uses inside that file along."""
    becomes: Manner | None = None
    survives: bool = False
    """It went with its class, and a new class has a member of this name, which `after` then describes."""
    became: str | None = None
    """The new name of what was removed, as `name`, or as `path::name` if it is now in another file."""


class Claim(Struct, frozen=True, omit_defaults=True):
    """A place that no compiler knows of, and that only one thing may take: a migration's parent, say."""

    kind: Literal["migration", "key", "route"]
    path: str
    slot: str
    """A hash, which is equal for two claims on one place."""
    name: str = ""
    """The place in words. It is a literal of the source, so it does not go to a team."""


class Use(Struct, frozen=True, omit_defaults=True):
    """A new use, at `site` and `line`, of what `path` defines."""

    path: str
    site: str
    line: int
    symbol: str | None = None
    call: Arguments | None = None
    times: int = 1
    """How many such uses `site` has. `line` is that of the first."""


class Footprint(Struct, frozen=True, omit_defaults=True, dict=True):
    edits: tuple[Edit, ...] = ()
    uses: tuple[Use, ...] = ()
    fork: str = ""
    """Its first commit off the default branch. Footprints with the same one hold some of the same work."""
    claims: tuple[Claim, ...] = ()
    shared: tuple[str, ...] = ()
    """The published revisions that it has given or taken."""
    clone: str = ""
    """A label of the repository. Work in one repository is compared there, by its real merge."""

    @cached_property
    def places(self) -> frozenset[str]:
        """Every path and slot that it names. Two footprints with none in common cannot collide."""
        slots = (slot for edit in self.edits for slot in edit.slots)
        paths = (*(edit.path for edit in self.edits), *(use.path for use in self.uses))
        return frozenset((*paths, *slots, *(claim.slot for claim in self.claims)))


def mismatch(call: Arguments, signature: Signature) -> str | None:
    """Why `signature` does not take `call`, as words to follow "the call", or None if it does."""
    places = _places(signature)
    rests = {each.passed for each in signature if each.rest}
    named = {each.name for each in signature if each.passed != "position" and not each.rest}
    filled = places[: call.positional]
    if call.positional > len(places) and "position" not in rests:
        return f"passes {call.positional} by position, and it takes {len(places)}"
    for keyword in call.keywords:
        if keyword not in named and "keyword" not in rests:
            return f"passes {keyword}, which it does not take"
        if any(each.name == keyword and each.passed == "either" for each in filled):
            return f"passes {keyword} twice"
    unfilled = [*places[call.positional :], *(each for each in signature if each.passed == "keyword")]
    for each in () if call.spread else unfilled:
        if not (each.optional or each.rest or (each.name in named and each.name in call.keywords)):
            return f"does not pass {each.name or 'every argument'}"
    return None


def incompatibility(call: Arguments, edit: Edit, *, informed: bool = False) -> str | None:
    """How `edit` breaks a call that used to fit, or None if it does not.

    An `informed` call may have been written after the edit, so its order of arguments proves nothing.
    """
    if edit.becomes == "async" and call.awaited is False:
        return "is not awaited"
    if edit.becomes == "sync" and call.awaited:
        return "is awaited"
    fitted = [signature for signature in edit.before if mismatch(call, signature) is None]
    if not (fitted and edit.after):
        return None
    reasons = [
        mismatch(call, after) or (None if informed else _displaced(call, fitted[0], after))
        for after in edit.after
    ]
    return reasons[0] if all(reasons) else None


def _displaced(call: Arguments, before: Signature, after: Signature) -> str | None:
    names = [each.name for each in _places(after)]
    for at, each in enumerate(_places(before)[: call.positional]):
        if each.name.strip("_") and each.name in names and names.index(each.name) != at:
            return f"passes {each.name} in its old position"
    return None


def _places(signature: Signature) -> list[Parameter]:
    return [each for each in signature if each.passed != "keyword" and not each.rest]
