"""Refs that keep published revisions from git's garbage collection, for a time."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pactrun.board.work.repository import Repository
from pactrun.git.command import GitError

_PINS = "refs/pact/pins"
_KEPT_DAYS = 14


def pin(repository: Repository, revision: str) -> str:
    """The ref that holds `revision`. Its name has today's date, since a snapshot's own is fixed."""
    ref = f"{_PINS}/{_day(0)}-{revision}"
    repository.keep(revision).ask("update-ref", ref, revision)
    return ref


def old_pins(repository: Repository) -> list[str]:
    refs = repository.ask("for-each-ref", "--format=%(refname)", _PINS).split()
    oldest_kept = f"{_PINS}/{_day(_KEPT_DAYS)}"
    return [ref for ref in refs if ref < oldest_kept]


def unpin(repository: Repository, refs: list[str], needed: Collection[str]) -> None:
    """Delete `refs`, except those of `needed` revisions."""
    orders = "".join(f"delete {ref}\n" for ref in refs if ref.rpartition("-")[2] not in needed)
    with suppress(GitError):  # A peer is deleting them too.
        repository.ask("update-ref", "--stdin", stdin=orders.encode())


def _day(days_ago: int) -> str:
    return (datetime.now(UTC) - timedelta(days_ago)).date().isoformat()
