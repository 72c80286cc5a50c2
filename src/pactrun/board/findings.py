"""What two pieces of work mean for each other, decided from their surfaces alone."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from typing import Literal

from msgspec import Struct

from pactrun.board.footprint import Edit, Footprint, Use, incompatibility
from pactrun.board.surfaces import Surface, parse_surface, surface_at

Kind = Literal["conflict", "break", "test", "inconclusive", "dependency", "overlap"]
RANK: dict[Kind, int] = {
    "conflict": 0,
    "break": 1,
    "test": 2,
    "inconclusive": 3,
    "dependency": 4,
    "overlap": 5,
}
MOST_FINDINGS = 50
"""Of one comparison, the board keeps only so many of the gravest."""


class Finding(Struct, frozen=True):
    kind: Kind
    between: tuple[str, str]
    path: str | None
    symbol: str | None
    detail: str

    @property
    def needs_action(self) -> bool:
        return self.kind in ("conflict", "break", "test")

    @property
    def place(self) -> str:
        return "::".join(filter(None, (self.path, self.symbol)))

    @property
    def key(self) -> str:
        """The same for as long as it is the same trouble, however the lines move."""
        return f"{self.kind} {' '.join(sorted(self.between))} {self.place}"


class Side(Struct, frozen=True, dict=True):
    name: str
    footprint: Footprint = Footprint()
    changes: tuple[str, ...] = ()
    relies: tuple[str, ...] = ()

    @cached_property
    def edits(self) -> dict[tuple[str, str | None], Edit]:
        return {(edit.path, edit.symbol): edit for edit in self.footprint.edits}

    @cached_property
    def touched(self) -> list[Surface]:
        """What it has changed, as finely as that is known."""
        detailed = {path for path, symbol in self.edits if symbol}
        return [surface_at(path, symbol) for path, symbol in self.edits if symbol or path not in detailed]


def compare(one: Side, other: Side, twice: Callable[[Edit], bool] | None = None) -> list[Finding]:
    """Findings, the gravest first, and one for each place.

    `twice` tells whether the merge really holds two of a name. Without it, equal definitions count as one.
    """
    found = chain(
        _uses(one, other),
        _uses(other, one),
        _duplicates(one, other, twice),
        _reliance(one, other),
        _reliance(other, one),
        _overlaps(one, other),
    )
    return distinct(list(found))


def distinct(findings: list[Finding]) -> list[Finding]:
    """Without those that say nothing new beside another."""
    by_place: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: (RANK[each.kind], each.place)):
        by_place.setdefault(finding.place, finding)
    detailed = {(each.kind, each.path) for each in by_place.values() if each.symbol}
    explained = {each.path for each in by_place.values() if each.kind == "break"}

    def is_implied(each: Finding) -> bool:
        if each.symbol is None:
            whole_file = (each.kind, each.path) in detailed
            return whole_file or (each.kind in ("overlap", "dependency") and each.path in explained)
        owner = by_place.get(each.place.rpartition(".")[0])
        return "." in each.symbol and owner is not None and owner.kind == "break"

    return [each for each in by_place.values() if not is_implied(each)]


def broken_within(side: Side) -> set[str]:
    """The places where its own edits break its own new uses."""
    return {each.place for each in _uses(side, side) if each.kind == "break"}


def _uses(changer: Side, user: Side) -> Iterator[Finding]:
    for use in user.footprint.uses:
        edit = changer.edits.get((use.path, use.symbol))
        if edit is None or edit.change == "added" or (edit.moved and use.site == use.path):
            continue
        name, where = use.symbol or use.path, f"{use.site}:{use.line}"
        between = (changer.name, user.name)
        if harm := _harm(edit, use):
            detail = f"{changer.name} {harm[0]} {name}; {user.name} newly uses it at {where}{harm[1]}."
            yield Finding("break", between, use.path, use.symbol, detail)
        elif use.symbol:
            detail = f"{changer.name} changes {name}; {user.name} newly uses it at {where}."
            yield Finding("dependency", between, use.path, use.symbol, detail)


def _harm(edit: Edit, use: Use) -> tuple[str, str] | None:
    # A use that names the class of a surviving member is a use of that class too, and breaks there.
    if edit.change == "removed" and not edit.survives:
        return "moves" if edit.moved else "removes or renames", ""
    if edit.change == "hidden" and use.site != use.path:
        return "stops exporting", ""
    if use.call and (reason := incompatibility(use.call, edit)):
        return "changes the signature of", f", and that call {reason}"
    return None


def _duplicates(one: Side, other: Side, twice: Callable[[Edit], bool] | None) -> Iterator[Finding]:
    if one.footprint.fork and one.footprint.fork == other.footprint.fork:
        return  # A name that both add may be one that both inherit. Only their merge can tell.
    taken = {slot: edit for edit in one.footprint.edits for slot in edit.slots}
    for edit in other.footprint.edits:
        for first in (taken[slot] for slot in edit.slots if slot in taken):
            if first.path != edit.path or (twice(edit) if twice else first.hash != edit.hash):
                detail = f"{one.name} and {other.name} each add {edit.symbol}, so it is defined twice."
                yield Finding("break", (one.name, other.name), edit.path, edit.symbol, detail)


def _reliance(changer: Side, user: Side) -> Iterator[Finding]:
    between, planned = (changer.name, user.name), [parse_surface(each) for each in changer.changes]
    for needed in map(parse_surface, user.relies):
        edit = changer.edits.get((needed.name, needed.symbol)) if needed.path else None
        if edit and edit.change == "removed":
            detail = f"{changer.name} removes or renames {needed}, which {user.name} relies on."
            yield _finding("break", between, needed, detail)
        elif any(needed.meets(each) for each in (*changer.touched, *planned)):
            detail = f"{changer.name} changes {needed}, which {user.name} relies on."
            yield _finding("dependency", between, needed, detail)
    for use in user.footprint.uses if planned else ():
        used = surface_at(use.path, use.symbol)
        if use.symbol and any(each.covers(used) for each in planned):
            detail = f"{changer.name} means to change {use.symbol}; {user.name} newly uses it in {use.site}."
            yield _finding("dependency", between, used, detail)


def _overlaps(one: Side, other: Side) -> Iterator[Finding]:
    between = (one.name, other.name)
    for path, symbol in one.edits.keys() & other.edits.keys():
        if one.edits[path, symbol] != other.edits[path, symbol]:
            yield Finding("overlap", between, path, symbol, f"Both change {symbol or 'this file'}.")
    for planner, peer in ((one, other), (other, one)):
        theirs = [*peer.touched, *map(parse_surface, peer.changes)] if planner.changes else []
        for planned in map(parse_surface, planner.changes):
            if met := next((each for each in theirs if planned.meets(each)), None):
                inner = met if planned.covers(met) else planned
                yield _finding("overlap", between, inner, f"Both change, or mean to change, {inner}.")


def _finding(kind: Kind, between: tuple[str, str], surface: Surface, detail: str) -> Finding:
    return Finding(kind, between, surface.path, surface.symbol if surface.path else str(surface), detail)
