"""A job's plan as a commit, which the board can merge like any other work."""

from collections.abc import Callable, Iterable

from pactrun.board.work.repository import Repository
from pactrun.core.change import Change, Entry
from pactrun.journal import Blobs


def commits_of(
    repository: Repository, start: str | None, changes: Iterable[Change], prefix: str, blobs: Blobs
) -> tuple[str, str | None]:
    """The job's own changes on `start` or else on HEAD, and any uncommitted work that they rest on."""
    staged = list(filter(is_about_a_file, changes))
    parent = start or repository.commit_at("HEAD") or repository.snapshot()

    def with_states(state: Callable[[Change], Entry | None]) -> str:
        files = {prefix + each.path: git_file(state(each), blobs) for each in staged}
        return repository.with_files(parent, files)

    revision, before = with_states(lambda each: each.after), with_states(lambda each: each.before)
    return revision, before if repository.changed(parent, before) else None


def is_about_a_file(change: Change) -> bool:
    return any(each and each.type != "folder" for each in (change.before, change.after))


def git_file(entry: Entry | None, blobs: Blobs) -> tuple[str, bytes] | None:
    """Its mode and its content, as git has them."""
    if entry and entry.blob:
        return "100755" if entry.mode & 0o100 else "100644", blobs.get(entry.blob)
    return ("120000", entry.target.encode(errors="surrogateescape")) if entry and entry.target else None
