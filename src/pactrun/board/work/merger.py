"""Merges that happen nowhere.

git merges the trees. Each file that it cannot merge then goes the way of a job's rebase, through
`git/merge.py`: to the repository's own merge driver if it has one.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from pactrun.board.findings import is_noise
from pactrun.board.work.repository import Changed, Repository
from pactrun.git.command import GitError, names, read_config
from pactrun.git.config import attribute
from pactrun.git.listing import TreeEntry
from pactrun.git.merge import merge_text

_PROSE = re.compile(r"(?i)\.(md|rst|adoc)$|(^|/)(change(log|s)|news|history|authors|readme)(\.txt)?$")

RunDriver = Callable[[str, str, bytes, bytes, bytes], bytes | None]
"""Takes a driver's name, a path and three versions. None is a conflict."""


class Versions(NamedTuple):
    base: TreeEntry | None = None
    one: TreeEntry | None = None
    other: TreeEntry | None = None


class Merge(NamedTuple):
    tree: str
    """With markers, where there is a conflict."""
    conflicts: dict[str, Versions]


class Merger:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.run_driver: RunDriver | None = None
        self.noise: Sequence[str] = ()
        self.merge = lru_cache(maxsize=512)(self._merge)
        self.settled = lru_cache(maxsize=512)(self._settled)

    def holds(self, revision: str, other: str) -> bool:
        """Whether merging `other` would change nothing."""
        with suppress(GitError):
            return self.merge(revision, other, None) == Merge(self.repository.tree_of(revision), {})
        return False

    def can_be_run(self, merge: Merge) -> bool:
        """A conflict in a changelog is no reason not to compile or test the rest."""
        return all(_PROSE.search(path) or is_noise(path, self.noise) for path in merge.conflicts)

    def _merge(self, one: str, other: str, base: str | None) -> Merge:
        """From `base`, or with None from where the two part."""
        repository = self.repository
        if base:  # git 2.39 takes no base, but finds the one parent of two commits.
            one, other = (repository.commit(f"{side}^{{tree}}", base) for side in (one, other))
        # Only with --stdin does the exit code tell a conflict from a failure.
        printed = repository.run("merge-tree", "--stdin", "--no-messages", stdin=f"{one} {other}\n".encode())
        clean, tree, *stages = names(printed)
        conflicts: dict[str, Versions] = {}
        for about, _, path in (each.partition("\t") for each in stages):
            mode, blob, stage = about.split()
            side = {Versions._fields[int(stage) - 1]: TreeEntry(mode, blob)}
            conflicts[path] = conflicts.get(path, Versions())._replace(**side)
        if not (clean == "1" or conflicts):
            return Merge(tree, {".": Versions()})
        driven = self._driven(conflicts) if conflicts and self._drivers else {}
        if driven:
            tree = repository.with_entries(tree, driven)
        return Merge(tree, {path: each for path, each in conflicts.items() if path not in driven})

    def _settled(self, one: str, other: str, base: str | None) -> str:
        """The merge as a commit. In a conflict, prose keeps both sides' lines, and anything else `one`'s."""
        tree, conflicts = self.merge(one, other, base)
        kept: Changed = {path: each.one for path, each in conflicts.items() if path != "."}
        texts = {}
        for path, versions in conflicts.items():
            contents = self._contents(versions)
            merged = contents and merge_text(*contents, "union" if _PROSE.search(path) else "mine")
            if merged and versions.one:
                texts[path] = versions.one.mode, merged.content
        if kept:
            tree = self.repository.with_entries(tree, kept | self.repository.stored(texts))
        return self.repository.commit(tree, one, other)

    def _driven(self, conflicts: dict[str, Versions]) -> Changed:
        texts = {}
        for path, driver in attribute(self.repository.folder, "merge", conflicts).items():
            one, contents = conflicts[path].one, driver in self._drivers and self._contents(conflicts[path])
            merged = self.run_driver(driver, path, *contents) if contents and self.run_driver else None
            if one and merged is not None:
                texts[path] = one.mode, merged
        return self.repository.stored(texts) if texts else {}

    def _contents(self, versions: Versions) -> tuple[bytes, bytes, bytes] | None:
        """One side's, the base's and the other's, if both sides have a regular file."""
        base, one, other = (each if each and each.mode.startswith("100") else None for each in versions)
        if not (one and other):
            return None
        read = dict(self.repository.contents(each.id for each in (base, one, other) if each))
        return read[one.id], read[base.id] if base else b"", read[other.id]

    @cached_property
    def _drivers(self) -> set[str]:
        keys = (key for _, key, value in read_config(self.repository.folder) if value)
        return {found[1] for key in keys if (found := re.fullmatch(r"merge\.(.+)\.driver", key))}
