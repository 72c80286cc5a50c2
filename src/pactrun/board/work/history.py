"""What git's graph does not say about a line of work: that it was squashed in, or where it forked before."""

from contextlib import suppress
from itertools import pairwise

from pactrun.board.work.merger import Merger
from pactrun.board.work.repository import Changed, Repository
from pactrun.git.command import GitError

_MOST_OWN = 30
_MOST_MERGED = 500
_MOST_TRIED = 4


def without_squashed(merger: Merger, revision: str, fork: str, tip: str) -> tuple[str, str]:
    """A line's revision and fork, as if it had been rebased past what a squash or a rebase merged of it."""
    repository = merger.repository
    if repository.changed(fork, revision).keys().isdisjoint(repository.changed(fork, tip)):
        return revision, fork
    if found := _squash(repository, revision, fork, tip):
        own, squash = found
        rest = merger.merge(revision, squash, own)
        if not rest.conflicts:
            return repository.commit(rest.tree, squash), squash
    return revision, fork


def earlier_fork(repository: Repository, branch: str, fork: str) -> str | None:
    """Where a branch left the default one before it last caught up, by its reflog."""
    with suppress(GitError):
        shown = ("--no-show-signature", "-n30", "--format=%H %gs")
        entries = repository.ask("log", "-g", *shown, "--end-of-options", branch, "--").split("\n")
        moves = (
            before
            for after, before in pairwise(entries)
            if not after.partition(" ")[2].startswith(("commit:", "commit (amend)"))
        )
        for before, _ in zip(moves, range(_MOST_TRIED), strict=False):
            if (earlier := repository.merge_base(before.partition(" ")[0], fork)) != fork:
                return earlier
    return None


def _squash(repository: Repository, revision: str, fork: str, tip: str) -> tuple[str, str] | None:
    """The line's latest commit whose work the default branch has, and the commit by which it had it all."""
    own = repository.ask("rev-list", "--first-parent", f"-n{_MOST_OWN}", f"{fork}..{revision}").split()
    merged = repository.ask("rev-list", "--first-parent", "--reverse", f"{fork}..{tip}").split()
    parent_of = {commit: parent for parent, commit in pairwise([fork, *merged[:_MOST_MERGED]])}
    steps = repository.each_changed((parent, commit) for commit, parent in parent_of.items())
    works = repository.each_changed((fork, each) for each in own)
    # Where the default branch changed the same files meanwhile, only the changed lines are the same.
    alike = [
        commit for commit, step in steps.items() if any(step.keys() == each.keys() for each in works.values())
    ]
    spans = [*((parent_of[each], each) for each in alike), *((fork, each) for each in works)]
    patches = repository.patch_ids(spans) if alike else {}
    for commit, work in works.items():
        so_far: Changed = {}
        for candidate, step in steps.items():
            so_far |= {path: step[path] for path in step.keys() & work.keys()}
            if so_far == work or (candidate in patches and patches[candidate] == patches.get(commit)):
                return commit, candidate
    return None
