"""Carrying a plan onto newer files, by a three-way merge of each checkpoint against the plan's real base.

A conflict is data, not an error. The result always is a whole plan, with one side kept in the places that
conflict, and it lists those places. Whether that will do is for the caller to decide.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from pactrun.core.change import Change, Entry, is_folder, parents
from pactrun.git.diff import Content, renames
from pactrun.git.merge import Side
from pactrun.journal import Blobs
from pactrun.stage.caches import is_disposable
from pactrun.stage.secrets import is_secret_path
from pactrun.stage.three_way import Outcome, ThreeWay
from pactrun.stage.view import View

States = dict[str, Entry | None]

_UNKNOWN_BASE = "you wrote it while the job ran, and the version that the job began with was not kept"
_FOLDER = Entry("folder", 0o755)
_LARGEST_RENAME = 8 << 20


class Onto(NamedTuple):
    """The newer files."""

    view: View
    added: Mapping[str, Content] = {}
    """The files that the plan's base lacked, where a change of the job's may follow one that was renamed."""


class Rebased(NamedTuple):
    merged: tuple[str, ...]
    """The paths whose changes are no longer what they were."""
    series: dict[int, tuple[Change, ...]]
    """What each checkpoint now does to them."""
    conflicts: dict[str, str]
    """For each path, words to follow it."""
    changes: list[Change]
    """The whole plan."""


def rebase(
    series: Sequence[Sequence[Change]],
    onto: Onto,
    three_way: ThreeWay,
    blobs: Blobs,
    holder: str,
    keep: Side = "mine",
    unanchored: Collection[str] = (),
) -> Rebased:
    merger = _Merger(series, onto, three_way, blobs, holder, keep, unanchored)
    jobs: States = {}
    earlier: States = {}
    conflicts: dict[str, str] = {}
    new_series: list[list[Change]] = []
    for changes in series:
        later = earlier
        if changes:
            jobs |= {change.path: change.after for change in changes}
            later, conflicts = merger.merge(jobs)
        new_series.append(list(_between(earlier, later, merger.mine) if changes else ()))
        earlier = later
    merged = {c.path for old, new in zip(series, new_series, strict=True) for c in set(old) ^ set(new)}
    merged |= set(unanchored) & jobs.keys()
    by_index = {at: tuple(c for c in changes if c.path in merged) for at, changes in enumerate(new_series)}
    return Rebased(
        tuple(sorted(merged)),
        {at: changes for at, changes in by_index.items() if changes},
        conflicts,
        list(_between({}, earlier, merger.mine)),
    )


def _between(earlier: States, later: States, mine: Callable[[str], Entry | None]) -> Iterator[Change]:
    for path in earlier | later:
        before, after = (states[path] if path in states else mine(path) for states in (earlier, later))
        if before != after:
            yield Change(path, before, after)


class _Merger:
    def __init__(
        self,
        series: Sequence[Sequence[Change]],
        onto: Onto,
        three_way: ThreeWay,
        blobs: Blobs,
        holder: str,
        keep: Side,
        unanchored: Collection[str],
    ) -> None:
        self._view, self._blobs, self._holder = onto.view, blobs, holder
        self._keep, self._unanchored = keep, unanchored
        self._base: States = {}
        final: States = {}
        for change in (change for changes in series for change in changes):
            self._base.setdefault(change.path, change.before)
            final[change.path] = change.after
        self.mine = cache(self._mine)
        self._names = cache(onto.view.names)
        self._three_way = cache(partial(three_way.merge, keep=keep))
        self._renamed_by_user, self._renamed_by_job = self._renames(final, onto.added)

    def merge(self, jobs: States) -> tuple[States, dict[str, str]]:
        """What becomes of each path, given all that the job has done up to a checkpoint."""
        outcomes = {path: self._path(path, after) for path, after in jobs.items()}
        for old in self._renamed_by_user.keys() | self._renamed_by_job.keys():
            if old in jobs:
                outcomes |= self._follow_rename(old, jobs)
        states = {path: outcome.entry for path, outcome in outcomes.items()}
        conflicts = {path: outcome.conflict for path, outcome in outcomes.items() if outcome.conflict}
        self._give_each_a_folder(states, conflicts)
        self._spare_folders_in_use(states, conflicts)
        return states, conflicts

    def _mine(self, path: str) -> Entry | None:
        """The newer state. Its content is stored, unless the plan has that already or it is a secret."""
        base, kind = self._base.get(path), self._view.outline(path)
        if kind and kind.type == "file" and is_secret_path(path):
            return base if self._view.entry(path) == base else Entry("special")
        if (found := self._view.entry(path)) == base:
            return base
        return self._view.entry(path, partial(self._blobs.put_file, holder=self._holder)) if found else None

    def _path(self, path: str, after: Entry | None) -> Outcome:
        base, mine = self._base[path], self.mine(path)
        if mine and mine.type == "special":
            return Outcome(mine)  # It is the user's, and is never read or replaced.
        if is_disposable(path):
            return Outcome(after)
        if path in self._unanchored and mine != after:
            outcome = self._three_way(path, None, mine, after)
            return Outcome(outcome.entry, outcome.conflict and _UNKNOWN_BASE)
        return self._three_way(path, base, mine, after)

    def _follow_rename(self, old: str, jobs: States) -> dict[str, Outcome]:
        """One side, or each, has the file `old` under another name."""
        mine_at = self._renamed_by_user.get(old, old)
        jobs_at = old if jobs[old] else self._renamed_by_job.get(old, old)
        if not jobs.get(jobs_at):
            if mine_at == old or self._renamed_by_job.get(old):
                return {}
            kept = self.mine(mine_at) if self._keep == "mine" else None
            return {mine_at: Outcome(kept, f"you renamed {old} to this, and the job deletes that")}
        merged = self._three_way(mine_at, self._base[old], self.mine(mine_at), jobs[jobs_at])
        place = jobs_at if mine_at == old else mine_at
        if old not in (mine_at, jobs_at):
            place = mine_at if self._keep == "mine" else jobs_at
            merged = Outcome(
                merged.entry, f"you renamed {old} to {mine_at}, and the job renames it to {jobs_at}"
            )
        return {**dict.fromkeys((old, mine_at, jobs_at), Outcome(None)), place: merged}

    def _give_each_a_folder(self, states: States, conflicts: dict[str, str]) -> None:
        """The user may have removed a folder that the job puts something in."""
        for path in sorted(states):
            if not states[path] or states[path] == self.mine(path):
                continue
            missing = [
                up for up in parents(path) if not is_folder(states[up] if up in states else self.mine(up))
            ]
            if not missing:
                continue
            conflicts.setdefault(path, f"you removed or replaced its folder, {missing[-1]}")
            if self._keep == "job" and all(self.mine(up) != Entry("special") for up in missing):
                states |= {up: self._base[up] if is_folder(self._base.get(up)) else _FOLDER for up in missing}
            else:
                states[path] = self.mine(path)

    def _spare_folders_in_use(self, states: States, conflicts: dict[str, str]) -> None:
        """The user may have put something in a folder that the job removes. No --keep deletes that."""
        for path in sorted(states, reverse=True):
            if is_folder(states[path]) or not is_folder(self.mine(path)):
                continue
            inside = (f"{path}/{name}" for name in self._names(path))
            if any(states.get(each, True) for each in inside):
                if states[path]:
                    conflicts[path] = "the job puts a file here, and you have put files in this folder"
                states[path] = self.mine(path)

    def _renames(self, final: States, added: Mapping[str, Content]) -> tuple[dict[str, str], dict[str, str]]:
        """Of the files that both sides touched, those that the user renamed, and those that the job did."""

        def content(entry: Entry | None) -> Content | None:
            is_small_file = entry and entry.blob and 0 < entry.size < _LARGEST_RENAME
            return partial(self._blobs.open, entry.blob) if entry and entry.blob and is_small_file else None

        users: dict[str, Content] = {}
        jobs: dict[str, Content] = {}
        made: dict[str, Content] = {}
        for path, after in final.items():
            base, mine = self._base[path], self.mine(path)
            if (old := content(base)) and mine != base:
                users |= {} if mine else {path: old}
                jobs |= {} if after else {path: old}
            elif (new := content(after)) and not (base or mine):
                made[path] = new
        free = {path: each for path, each in added.items() if path not in final}
        return renames(users, free), renames(jobs, made)
