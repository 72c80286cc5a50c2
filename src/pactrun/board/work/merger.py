"""Merges that happen nowhere.

git merges the trees. A file that it cannot merge, or that has a merge driver, is merged as in a job's rebase.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from pactrun.board.findings import is_noise
from pactrun.board.work.repository import Changed, Repository
from pactrun.board.work.result import NotRun
from pactrun.git.command import GitError, names
from pactrun.git.listing import TreeEntry
from pactrun.git.merge import Merged, MergeDriver, Versions, drivers_of, merge_file

_PROSE = re.compile(r"(?i)\.(md|rst|adoc)$|(^|/)(change(log|s)|news|history|authors|readme)(\.txt)?$")

RunDriver = Callable[[MergeDriver, str, Versions], bytes | None]
"""Takes a path and its versions. None is a conflict. It may raise NotRun."""


class Stages(NamedTuple):
    base: TreeEntry | None = None
    one: TreeEntry | None = None
    other: TreeEntry | None = None


class Merge(NamedTuple):
    tree: str
    """With markers, where there is a conflict."""
    conflicts: dict[str, Stages]
    undecided: tuple[str, ...] = ()
    """The files whose driver was not run. They are merged by lines, and are not among the conflicts."""


class Merger:
    def __init__(self, repository: Repository) -> None:
        """Until it is told to `use` merge drivers, it merges their files by lines."""
        self.repository = repository
        self._run_driver: RunDriver | None = None
        self._noise: Sequence[str] = ()
        self._has_guessed = False
        self.merge = lru_cache(maxsize=512)(self._merge)
        self.settled = lru_cache(maxsize=512)(self._settled)

    def use(self, run_driver: RunDriver, noise: Sequence[str]) -> None:
        """For the next comparison, which may know what a driver makes of a file though the last did not."""
        if self._has_guessed:
            self.merge.cache_clear()
            self.settled.cache_clear()
        self._run_driver, self._noise, self._has_guessed = run_driver, noise, False

    def holds(self, revision: str, other: str) -> bool:
        """Whether merging `other` would change nothing."""
        with suppress(GitError):
            return self.merge(revision, other, None) == Merge(self.repository.tree_of(revision), {})
        return False

    def can_be_run(self, merge: Merge) -> bool:
        """A conflict in a changelog is no reason not to compile or test the rest."""
        return all(_PROSE.search(path) or is_noise(path, self._noise) for path in merge.conflicts)

    def _merge(self, one: str, other: str, base: str | None) -> Merge:
        """From `base`, or with None from where the two part."""
        repository = self.repository
        if base:  # git 2.39 takes no base, but finds the one parent of two commits.
            one, other = (repository.commit(f"{side}^{{tree}}", base) for side in (one, other))
        # Only with --stdin does the exit code tell a conflict from a failure.
        printed = repository.run("merge-tree", "--stdin", "--no-messages", stdin=f"{one} {other}\n".encode())
        clean, tree, *stages = names(printed)
        conflicts: dict[str, Stages] = {}
        for about, _, path in (each.partition("\t") for each in stages):
            mode, blob, stage = about.split()
            side = {Stages._fields[int(stage) - 1]: TreeEntry(mode, blob)}
            conflicts[path] = conflicts.get(path, Stages())._replace(**side)
        if not (clean == "1" or conflicts):
            return Merge(tree, {".": Stages()})
        return self._driven(tree, conflicts) if conflicts else Merge(tree, {})

    def _settled(self, one: str, other: str, base: str | None) -> str:
        """The merge as a commit. In a conflict, prose keeps both sides' lines, and anything else `one`'s."""
        tree, conflicts, _ = self.merge(one, other, base)
        kept: Changed = {path: each.one for path, each in conflicts.items() if path != "."}
        texts = {
            path: self._file(path, each, MergeDriver("union" if _PROSE.search(path) else "text")).content
            for path, each in conflicts.items()
        }
        if kept:
            tree = self.repository.with_entries(tree, kept | self._stored(texts, conflicts))
        return self.repository.commit(tree, one, other)

    def _driven(self, tree: str, conflicts: dict[str, Stages]) -> Merge:
        """git reports a conflict in each file that has a driver, and that both sides change."""
        texts, undecided = {}, []
        for path, driver in drivers_of(self.repository.folder, conflicts).items():
            if driver.command:
                try:
                    merged = self._file(path, conflicts[path], driver if self._run_driver else MergeDriver())
                except NotRun:
                    merged = Merged(self._file(path, conflicts[path], MergeDriver()).content)
                    undecided.append(path)
                    self._has_guessed = True
                if not merged.conflict:
                    texts[path] = merged.content
        tree = self.repository.with_entries(tree, self._stored(texts, conflicts)) if texts else tree
        left = {path: each for path, each in conflicts.items() if path not in texts}
        return Merge(tree, left, tuple(undecided))

    def _file(self, path: str, stages: Stages, driver: MergeDriver) -> Merged:
        base, one, other = (each if each and each.mode.startswith("100") else None for each in stages)
        if not (one and other):
            return Merged(None, "it is no regular file on one side")
        read, run = dict(self.repository.contents(e.id for e in (base, one, other) if e)), self._run_driver
        versions = read[one.id], read[base.id] if base else b"", read[other.id]
        return merge_file(versions, "mine", driver, lambda: run(driver, path, versions) if run else None)

    def _stored(self, texts: Mapping[str, bytes | None], stages: Mapping[str, Stages]) -> Changed:
        files = {
            path: (one.mode, text)
            for path, text in texts.items()
            if text is not None and (one := stages[path].one)
        }
        return self.repository.stored(files) if files else {}
