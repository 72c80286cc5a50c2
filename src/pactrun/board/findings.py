"""What two pieces of work mean for each other, decided from their surfaces alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from pactrun.board.footprint import Claim, Edit, Footprint, Use, incompatibility
from pactrun.board.surfaces import Surface, parse_surface, surface_at
from pactrun.core.finding import Finding, Kind, numbered
from pactrun.core.text import some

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
_MOST_ALIKE = 20
_CLAIMED = {
    "migration": "a migration at the same place in the order",
    "key": "the same key",
    "route": "the same route",
}


class Merged(Protocol):
    """The real merge of two sides, which has the last word on what their footprints suggest."""

    def defines(self, edit: Edit) -> bool: ...

    def defines_twice(self, first: Edit, second: Edit) -> bool: ...

    def disputes(self, claim: Claim) -> bool: ...

    def uses(self, use: Use) -> bool: ...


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


def compare(one: Side, other: Side, merged: Merged | None = None, *, informed: bool = False) -> list[Finding]:
    """Findings, the gravest first, and one for each place. `informed`: one side has seen the other's work."""
    found = chain(
        _uses(one, other, merged, informed),
        _uses(other, one, merged, informed),
        added_twice(one, other, merged),
        _overlaps(one, other),
        declared(one, other),
    )
    return distinct(list(found))


def declared(one: Side, other: Side) -> list[Finding]:
    """Only what follows from the surfaces that the two have declared."""
    return distinct([*_reliance(one, other), *_reliance(other, one), *_plans(one, other)])


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """With one finding for a place that many lines of work change, in place of one for each pair."""
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        is_shared = each.kind in ("conflict", "overlap")
        groups.setdefault((each.kind, each.place) if is_shared else each, []).append(each)
    return [together(group) for group in groups.values()]


def together(findings: Sequence[Finding]) -> Finding:
    """One finding for several of one kind and place."""
    first = min(findings, key=lambda each: (not each.sites, each.between))
    names = sorted({name for each in findings for name in each.parties})
    if len(names) <= 2:
        return first
    said = "git cannot merge the changes of {}." if first.kind == "conflict" else "{} all change this."
    return replace(first, detail=said.format(some(names, 12)), among=tuple(names))


def audible(findings: Iterable[Finding], noise: Sequence[str]) -> list[Finding]:
    """Without those in the files and folders that are marked as noise."""
    return [each for each in findings if not (each.path and is_noise(each.path, noise))]


def is_noise(path: str, noise: Sequence[str]) -> bool:
    return any(parse_surface(each).covers(surface_at(path, None)) for each in noise)


def distinct(findings: list[Finding]) -> list[Finding]:
    """Without those that say nothing new beside another."""
    by_place: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: (RANK[each.kind], each.place)):
        first = by_place.setdefault(finding.place, finding)
        if first.kind == finding.kind and finding.sites:
            by_place[finding.place] = replace(first, sites=tuple(dict.fromkeys(first.sites + finding.sites)))
    detailed = {(each.kind, each.path) for each in by_place.values() if each.symbol}
    sites = {site for each in by_place.values() if each.symbol for site in each.sites}
    explained = {each.path for each in by_place.values() if each.kind == "break"}

    def is_implied(each: Finding) -> bool:
        if each.symbol is None:
            whole_file = (each.kind, each.path) in detailed and (not each.sites or each.sites[0] in sites)
            return whole_file or (each.kind in ("overlap", "dependency") and each.path in explained)
        owner = by_place.get(each.place.rpartition(".")[0])
        return "." in each.symbol and owner is not None and owner.kind == "break"

    return [each for each in by_place.values() if not is_implied(each)]


def added_twice(one: Side, other: Side, merged: Merged | None) -> list[Finding]:
    return [*_duplicates(one, other, merged), *_disputes(one, other, merged)]


def broken_within(side: Side) -> set[str]:
    """The places where its own edits break its own new uses."""
    return {each.place for each in _uses(side, side) if each.kind == "break"}


def _uses(
    changer: Side, user: Side, merged: Merged | None = None, informed: bool = False
) -> Iterator[Finding]:
    between = (changer.name, user.name)
    broken: dict[Edit, list[tuple[Use, tuple[str, str]]]] = {}
    for use in user.footprint.uses:
        edit = changer.edits.get((use.path, use.symbol))
        if edit is None or edit.change == "added" or (edit.moved and use.site == use.path):
            continue
        if harm := _harm(edit, use, informed):
            if not (informed and merged and _is_mended(edit, use, user, merged)):
                broken.setdefault(edit, []).append((use, harm))
        elif use.symbol:
            detail = (
                f"{changer.name} changes {use.symbol}; {user.name} newly uses it at {use.site}:{use.line}."
            )
            yield Finding("dependency", between, use.path, use.symbol, detail)
    for edit, uses in broken.items():
        if merged and edit.change == "removed" and merged.defines(edit):
            continue  # The other side has put it back.
        use, (verb, reason) = uses[0]
        others = list(dict.fromkeys(f"{each.site}:{each.line}" for each, _ in uses))[1:]
        detail = f"{changer.name} {verb} {edit.symbol or edit.path}; {user.name} newly uses it at "
        detail += f"{use.site}:{use.line}{reason}."
        detail += f" It is now {edit.became}." if edit.became else ""
        detail += f" Also used at {some(others)}." if others else ""
        sites = numbered(each.site for each, _ in uses for _ in range(min(each.times, _MOST_ALIKE)))
        yield Finding("break", between, edit.path, edit.symbol, detail, sites)


def _is_mended(edit: Edit, use: Use, user: Side, merged: Merged) -> bool:
    """A side that has the other's work may have changed the use since, or changed again what is used."""
    return not merged.uses(use) or (edit.change != "removed" and (use.path, use.symbol) in user.edits)


def _harm(edit: Edit, use: Use, informed: bool) -> tuple[str, str] | None:
    # A use that names the class of a surviving member is a use of that class too, and breaks there.
    if edit.change == "removed" and not edit.survives:
        return "moves" if edit.moved else "removes or renames", ""
    if edit.change == "hidden" and use.site != use.path:
        return "stops exporting", ""
    if use.call and (reason := incompatibility(use.call, edit, informed=informed)):
        return "changes the signature of", f", and that call {reason}"
    return None


def _may_share_work(one: Footprint, other: Footprint) -> bool:
    """Then what both add may be something that both inherit, and only their merge can tell."""
    return bool(one.fork and one.fork == other.fork) or not set(one.shared).isdisjoint(other.shared)


def _duplicates(one: Side, other: Side, merged: Merged | None) -> Iterator[Finding]:
    if _may_share_work(one.footprint, other.footprint):
        return
    taken = {slot: edit for edit in one.footprint.edits for slot in edit.slots}
    for edit in other.footprint.edits:
        for first in (taken[slot] for slot in edit.slots if slot in taken):
            differ = (first.path, first.hash) != (edit.path, edit.hash)
            if merged.defines_twice(first, edit) if merged else differ:
                detail = f"{one.name} and {other.name} each add {edit.symbol}, so it is defined twice."
                yield Finding("break", (one.name, other.name), edit.path, edit.symbol, detail)


def _disputes(one: Side, other: Side, merged: Merged | None) -> Iterator[Finding]:
    if _may_share_work(one.footprint, other.footprint):
        return
    taken = {claim.slot: claim for claim in one.footprint.claims}
    for claim in other.footprint.claims:
        first = taken.get(claim.slot)
        if first and (merged.disputes(claim) if merged else first.path != claim.path):
            files = " and ".join(dict.fromkeys((first.path, claim.path)))
            detail = f"{one.name} and {other.name} each add {_CLAIMED[claim.kind]}: {files}."
            detail += f"\nIt is {claim.name}." if claim.name else ""
            yield Finding("break", (one.name, other.name), claim.path, None, detail, (claim.slot,))


def _reliance(changer: Side, user: Side) -> Iterator[Finding]:
    between, planned = (changer.name, user.name), [parse_surface(each) for each in changer.changes]
    for needed in map(parse_surface, user.relies):
        edit = changer.edits.get((needed.name, needed.symbol)) if needed.path else None
        if edit and edit.change == "removed":
            detail = f"{changer.name} removes or renames {needed}, which {user.name} relies on."
            detail += f" It is now {edit.became}." if edit.became else ""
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


def _plans(one: Side, other: Side) -> Iterator[Finding]:
    between = (one.name, other.name)
    for planner, peer in ((one, other), (other, one)):
        theirs = [*peer.touched, *map(parse_surface, peer.changes)] if planner.changes else []
        for planned in map(parse_surface, planner.changes):
            if met := next((each for each in theirs if planned.meets(each)), None):
                inner = met if planned.covers(met) else planned
                yield _finding("overlap", between, inner, f"Both change, or mean to change, {inner}.")


def _finding(kind: Kind, between: tuple[str, str], surface: Surface, detail: str) -> Finding:
    return Finding(kind, between, surface.path, surface.symbol if surface.path else str(surface), detail)
