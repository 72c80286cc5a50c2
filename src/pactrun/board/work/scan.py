"""Comparing real work: by git, then by names, then by the tests."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pactrun.board.findings import RANK, Finding, Side, compare, distinct
from pactrun.board.footprint import Edit
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.repository import Repository
from pactrun.core.text import clip
from pactrun.settings.places import find_home, make_home

if TYPE_CHECKING:
    from pactrun.board.work.tester import Result


class Work(NamedTuple):
    name: str
    revision: str
    worktree: Path | None = None
    """Where its dependencies are installed."""


Tester = Callable[[str, Path], "Result"]
"""Runs the tests at a revision, over what is installed in a worktree."""


class Report(NamedTuple):
    compared: list[Work]
    findings: list[Finding]


def scan(folder: Path, environ: Mapping[str, str], test: str | None = None) -> Report:
    """Compare every pair among the worktrees around `folder` and the default branch."""
    repository = Repository.around(folder)
    if test is None:
        return _scan(repository, None)
    from pactrun.board.work.tester import tester
    from pactrun.journal import Journal

    with closing(Journal(make_home(find_home(environ)))) as journal:
        return _scan(repository, tester(test, environ, journal.blobs))


def _scan(repository: Repository, tester: Tester | None) -> Report:
    works, deriver = _all_work(repository), Deriver(repository)
    found = [each for pair in combinations(works, 2) for each in examine(deriver, *pair, tester)]
    return Report(works, sorted(found, key=lambda each: (RANK[each.kind], each.between, each.place)))


def _all_work(repository: Repository) -> list[Work]:
    worktrees = repository.worktrees()
    labels = [each.branch or each.path.name for each in worktrees]
    repeated = {label for label, times in Counter(labels).items() if times > 1}
    with ThreadPoolExecutor(4) as pool:
        revisions = list(pool.map(lambda each: Repository(each.path).snapshot(), worktrees))
    works = [
        Work(str(each.path) if label in repeated else label, revision, each.path)
        for label, revision, each in zip(labels, revisions, worktrees, strict=True)
    ]
    # A worktree on the default branch already holds all of it.
    default = repository.default_branch()
    if default and default.name not in (each.branch for each in worktrees):
        works.append(Work(default.name, default.revision))
    return works


def examine(deriver: Deriver, one: Work, other: Work, tester: Tester | None = None) -> list[Finding]:
    repository, between = deriver.repository, (one.name, other.name)
    if not (base := repository.merge_base(one.revision, other.revision)):
        return [Finding("inconclusive", between, None, None, "They share no history, so they do not merge.")]
    if base in (one.revision, other.revision):
        return []  # One holds all of the other: there is nothing to merge.
    merge = repository.merge(one.revision, other.revision)
    if merge.conflicts:
        return conflicts(between, merge.conflicts)

    def twice(edit: Edit) -> bool:
        outline = deriver.tree(merge.tree).outline(edit.path)
        merged = outline.definitions.get(edit.symbol or "") if outline else None
        return merged is not None and len(set(merged.variants)) < len(merged.variants)

    sides = [Side(each.name, deriver.footprint(base, each.revision)) for each in (one, other)]
    found = compare(sides[0], sides[1], twice)
    if tester:
        found += tested(repository, one, other, merge.tree, tester)
    return distinct(found)


def conflicts(between: tuple[str, str], paths: list[str]) -> list[Finding]:
    return [Finding("conflict", between, path, None, "git cannot merge their changes.") for path in paths]


def tested(repository: Repository, one: Work, other: Work, merged: str, tester: Tester) -> Iterator[Finding]:
    """`merged` is a tree. A new worktree has nothing installed, so the main one is tried too."""
    between, main = (one.name, other.name), [each.path for each in repository.worktrees()[:1]]
    homes = []
    for work in (one, other):
        places = list(filter(None, (work.worktree, *main, one.worktree, other.worktree)))
        if not (home := next((each for each in places if tester(work.revision, each).passed), None)):
            alone = tester(work.revision, places[0])
            detail = f"The tests fail on {work.name} alone ({alone.ending}), so the merge cannot be judged."
            yield Finding("inconclusive", between, None, None, f"{detail}\n{clip(alone.output, 600)}".strip())
            return
        homes.append(home)
    revision = repository.commit(merged, one.revision, other.revision)
    # Either side may have installed something that the merge needs.
    if not any(tester(revision, home).passed for home in homes):
        failed = tester(revision, homes[0])
        detail = f"The tests pass on each side, and fail on the merge ({failed.ending})."
        yield Finding("test", between, None, None, f"{detail}\n{clip(failed.output, 1200)}".strip())
