"""Judging a meeting by git and by the names in its code. It is quick, and runs nothing."""

import posixpath
from functools import cached_property

from pactrun.board.code.claims import is_disputed
from pactrun.board.code.outline import Definition, Outline, Reference
from pactrun.board.code.resolve import Trail
from pactrun.board.findings import Side, added_twice, broken_within, compare
from pactrun.board.footprint import Claim, Edit, Use
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.meetings import Meeting
from pactrun.board.work.tree import Tree
from pactrun.core.finding import Finding

_OPEN, _CLOSE = "\ue000", "\ue001"


def mention(name: str) -> str:
    """A line's name inside a finding's text. A scan and the board call some lines by different names."""
    return f"{_OPEN}{name}{_CLOSE}"


def worded(text: str, shown: dict[str, str]) -> str:
    """`text`, with each mention replaced by what is `shown` for that name, or else by the name."""
    first, *rest = text.split(_OPEN)
    return first + "".join(
        shown.get(name, name) + after for name, _, after in (each.partition(_CLOSE) for each in rest)
    )


def examine(deriver: Deriver, meeting: Meeting) -> list[Finding]:
    between = meeting.between
    ours = deriver.footprint(meeting.base, meeting.one)
    theirs = deriver.footprint(meeting.base, meeting.other, *([ours] if meeting.replayed else []))
    sides = Side(mention(between[0]), ours), Side(mention(between[1]), theirs)
    found = [
        Finding(
            each.kind,
            (worded(each.between[0], {}), worded(each.between[1], {})),
            each.path,
            each.symbol,
            each.detail,
            each.sites,
        )
        for each in compare(*sides, _Merged(deriver, meeting), informed=meeting.replayed)
        # What the names say about a file in conflict depends on how that is resolved.
        if (each.needs_action or not meeting.replayed) and not each.files <= {*meeting.conflicts}
    ]
    conflicts = (
        Finding("conflict", between, path, None, "git cannot merge their changes.")
        for path in meeting.conflicts
    )
    return [*conflicts, *found]


def still_broken(deriver: Deriver, meeting: Meeting) -> set[str]:
    """The places that are broken in `meeting.merged()`, which here is real work that has both sides."""
    one, other, whole = (
        Side("", deriver.footprint(meeting.base, each))
        for each in (meeting.one, meeting.other, meeting.merged())
    )
    return broken_within(whole) | {each.place for each in added_twice(one, other, _Merged(deriver, meeting))}


class _Merged:
    """It is made only if a footprint suggests a break."""

    def __init__(self, deriver: Deriver, meeting: Meeting) -> None:
        self._deriver, self._meeting = deriver, meeting

    def defines(self, edit: Edit) -> bool:
        if edit.path not in self._tree or not edit.symbol:
            return edit.path in self._tree
        return Trail(self._tree).follow(edit.path, Reference(None, tuple(edit.symbol.split(".")))) is not None

    def defines_twice(self, first: Edit, second: Edit) -> bool:
        def repeats(tree: Tree) -> int:
            outlines = (tree.outline(path) or Outline() for path in {first.path, second.path})
            found = (each.definitions.get(first.symbol or "", Definition()) for each in outlines)
            variants = [variant for each in found for variant in each.variants]
            return len(variants) - len(set(variants))

        sides = map(self._deriver.tree, (self._meeting.one, self._meeting.other))
        return repeats(self._tree) > max(map(repeats, sides))

    def disputes(self, claim: Claim) -> bool:
        beside = [claim.path] if claim.kind == "key" else self._tree.inside(posixpath.dirname(claim.path))
        paths = [path for path in beside if path in self._tree]
        self._deriver.load(self._tree.blobs[path] for path in paths)
        return is_disputed(claim, paths, self._tree.source)

    def uses(self, use: Use) -> bool:
        still = self._deriver.new_uses(self._meeting.base, self._meeting.merged(), use.site)
        return (use.path, use.symbol, use.call) in {(each.path, each.symbol, each.call) for each in still}

    @cached_property
    def _tree(self) -> Tree:
        return self._deriver.tree(self._meeting.merged())
