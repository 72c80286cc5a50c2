"""Which merges show whether lines of work fit together.

Each line is merged with the default branch first. Two lines are then compared as they would be on top of it,
so that neither is blamed for what it has only caught up with.

A rebase, an overlay or a handoff can bring the two sides of a break into one line, where no merge shows it.
So a line that took work in is also compared as it would be without it, and its own files stand for the merge.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from pactrun.board.work.history import earlier_fork, without_squashed
from pactrun.board.work.lines import Line
from pactrun.board.work.merger import Merge, Merger
from pactrun.board.work.repository import Changed
from pactrun.core.change import parents
from pactrun.git.command import GitError

Pair = frozenset[str]


class Meeting(NamedTuple):
    """Two commits that part at `base`, each under the name of the line that answers for it."""

    between: tuple[str, str]
    base: str
    one: str
    other: str
    merged: Callable[[], str]
    """Their merge, with any conflict settled."""
    conflicts: tuple[str, ...] = ()
    can_be_run: bool = True
    replayed: bool = False
    """`one` is its line without the work of `other`, which the line has taken in."""


class Position:
    """How one line stands to the default branch, whose last commit is `tip`."""

    def __init__(self, merger: Merger, line: Line, tip: str | None) -> None:
        self.line, self._merger, self._tip = line, merger, tip
        self.own, self.fork = line.revision, tip and merger.repository.merge_base(line.revision, tip)
        if tip and self.fork and self.fork not in (tip, self.own):
            self.own, self.fork = without_squashed(merger, self.own, self.fork, tip)

    @cached_property
    def has_work(self) -> bool:
        if not (self.fork and self._tip):
            return True
        changed = self._merger.repository.changed
        return self.own != self.fork and bool(
            changed(self.fork, self.own) and changed(self._tip, self.on_tip)
        )

    @cached_property
    def on_tip(self) -> str:
        """The line, merged with the default branch."""
        is_behind = self._tip and self.fork not in (None, self._tip)
        return self._merger.settled(self.own, self._tip, None) if is_behind else self.own

    @cached_property
    def commits(self) -> list[str]:
        """Those that the default branch lacks, newest first."""
        span = f"{self.fork}..{self.own}"
        return self._merger.repository.ask("rev-list", span).split() if self.fork and self.has_work else []


class Meetings:
    def __init__(
        self,
        merger: Merger,
        lines: Sequence[Line],
        default: Line | None,
        troubled: Collection[Pair],
        in_conflict: Collection[tuple[Pair, str | None]] = (),
    ) -> None:
        """`troubled` are the pairs that have an open finding, and `in_conflict` has each conflict's path."""
        self._in_conflict = in_conflict
        self.merger, self.repository, self.default = merger, merger.repository, default
        self.troubled, self._tip = troubled, default and default.revision
        positions = [Position(merger, line, self._tip) for line in sorted(lines, key=lambda each: each.name)]
        self.positions = {
            each.line.name: each for each in positions if not self._is_part_of_another(each, positions)
        }

    def with_default(self, name: str, since: Sequence[str] = ()) -> list[Meeting] | None:
        """None if they share no history. `since` are commits at which the line forked earlier."""
        at, default = self.positions[name], self.default
        assert default
        if not (fork := at.fork):
            return None
        if not at.has_work:
            return []
        between, tip = (name, default.name), default.revision
        found = [] if fork == tip else [self._meeting(between, fork, at.own, tip, explicit=False)]
        logged = at.line.branch and earlier_fork(self.repository, at.line.branch, fork)
        for earlier in dict.fromkeys(filter(None, (*since, logged))):
            if earlier != fork and self.repository.merge_base(earlier, fork) == earlier:
                as_it_was = self.merger.settled(at.own, earlier, fork)
                can_be_run = all(each.can_be_run for each in found)
                found.append(
                    Meeting(between, earlier, as_it_was, tip, lambda: at.on_tip, (), can_be_run, True)
                )
        return found

    def of_peers(self, first: str, second: str) -> list[Meeting] | None:
        """None if they share no history."""
        one, other = self.positions[first], self.positions[second]
        if not (one.has_work and other.has_work):
            return []
        if not (parting := self._parting(one, other)):
            return None
        base, found = self._with_shared_work(parting, one, other), []
        if all(self.repository.changed(base, each.on_tip) for each in (one, other)):
            found.append(
                self._meeting((first, second), base, one.on_tip, other.on_tip, explicit=base != parting)
            )
        for taker, giver in ((one, other), (other, one)):
            if base != parting and taker.line.kind != "plan" and self._taken(taker, giver):
                found.append(self._replayed(taker, giver, parting, base))
            elif self._tip and self._has_merged(taker, giver):
                found.append(self._replayed(taker, giver, self._tip, parting))
        return found

    def together(self, names: Collection[str]) -> str | None:
        """The merge of all these lines, unless a conflict leaves nothing that could be run."""
        merged, *others = (self.positions[name].on_tip for name in sorted(names))
        with suppress(GitError):  # They share no history.
            for commit in others:
                if not self.merger.can_be_run(self.merger.merge(merged, commit, None)):
                    return None
                merged = self.merger.settled(merged, commit, None)
            return merged
        return None

    def _meeting(
        self, between: tuple[str, str], base: str, one: str, other: str, *, explicit: bool
    ) -> Meeting:
        sides = one, other, base if explicit else None
        may_conflict = _may_conflict(*(self.repository.changed(base, each) for each in (one, other)))
        merge = self.merger.merge(*sides) if may_conflict else Merge("", {})
        merged = partial(self.merger.settled, *sides)
        # Until a file's driver has run again, what it said last stands.
        standing = (path for path in merge.undecided if (Pair(between), path) in self._in_conflict)
        conflicts = (*merge.conflicts, *standing)
        return Meeting(between, base, one, other, merged, conflicts, self.merger.can_be_run(merge))

    def _replayed(self, taker: Position, giver: Position, before: str, taken: str) -> Meeting:
        without = self.merger.settled(taker.on_tip, before, taken)
        return Meeting(
            (taker.line.name, giver.line.name), before, without, taken, lambda: taker.on_tip, replayed=True
        )

    def _parting(self, one: Position, other: Position) -> str | None:
        if not (self._tip and one.fork and other.fork):
            return self.repository.merge_base(one.on_tip, other.on_tip)
        if set(one.commits).isdisjoint(other.commits):
            return self._tip
        shared = self.repository.merge_base(one.own, other.own)
        return shared and Position(self.merger, Line("", shared), self._tip).on_tip

    def _has_merged(self, taker: Position, giver: Position) -> bool:
        """Whether `taker` has merged commits of a line that it collides with."""
        if Pair((taker.line.name, giver.line.name)) not in self.troubled:
            return False
        return not set(taker.commits).isdisjoint(giver.commits) and taker.own not in giver.commits

    def _taken(self, taker: Position, giver: Position) -> list[str]:
        ours, theirs = taker.line, giver.line
        if ours.kind == "plan":
            return list(ours.took) if ours.worktree == theirs.worktree else []
        return [each for each in ours.took if each in (*theirs.gave, *theirs.took)]

    def _with_shared_work(self, base: str, one: Position, other: Position) -> str:
        """`base`, with the uncommitted work that passed between the two, where both still have it."""
        repository, shared = self.repository, Changed()
        for revision in (*self._taken(one, other), *self._taken(other, one)):
            with suppress(GitError):  # It has been collected.
                shared |= repository.changed(base, self.merger.settled(base, revision, None))
        if not shared:
            return base
        both = repository.changed(base, one.on_tip).keys() & repository.changed(base, other.on_tip).keys()
        kept = {path: entry for path, entry in shared.items() if path in both}
        return repository.commit(repository.with_entries(base, kept), base) if kept else base

    def _is_part_of_another(self, at: Position, positions: Sequence[Position]) -> bool:
        """A branch that nobody has asked about, and that another line goes on from."""
        if at.line.kind != "branch":
            return False
        others = (each for each in positions if Pair((each.line.name, at.line.name)) not in self.troubled)
        return any(
            at.own in each.commits
            and (each.own != at.own or each.line.kind != "branch" or each.line.name < at.line.name)
            for each in others
        )


def _may_conflict(one: Changed, other: Changed) -> bool:
    """Changes to different paths always merge, unless one removes a file, which may be a folder's rename."""
    if None in one.values() or None in other.values():
        return True
    return any(
        each in theirs
        for ours, theirs in ((one, other), (other, one))
        for path in ours
        for each in (path, *parents(path))
    )
