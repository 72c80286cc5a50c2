"""The patches that carry an overlay or a handoff from one worktree to another."""

import re
from collections.abc import Sequence

from pactrun.board.work.merger import Merger
from pactrun.board.work.repository import Repository
from pactrun.core.errors import PactError, UsageError
from pactrun.core.text import some

_ALL_BINARY = {"GIT_CONFIG_PARAMETERS": "'diff.default.binary=true'"}


def as_text(repository: Repository, base: str, revision: str, patch: bytes) -> str:
    """`patch`, from `base` to `revision`, with each file that is not UTF-8 written as a binary one."""
    if _is_utf8(patch):
        return patch.decode()
    binary, parts = repository.patch(base, revision, _ALL_BINARY), []
    for plain, packed in zip(_by_file(patch), _by_file(binary), strict=True):
        part = plain if _is_utf8(plain) else packed
        if not _is_utf8(part):
            name = plain.splitlines()[0].decode(errors="replace").rpartition(" b/")[2]
            raise UsageError(f"{name} is not UTF-8, so it cannot be in a patch. Leave a handoff instead.")
        parts.append(part.decode())
    return "".join(parts)


def to_merge(
    repository: Repository, revision: str, older: Sequence[str] = (), base: str | None = None
) -> bytes:
    """The patch that brings into this worktree what `revision` adds.

    That is counted from the first of its `older` versions that the worktree holds, else from `base`, else
    from where the two part.
    """
    mine, merger = repository.snapshot(), Merger(repository)
    start = next((each for each in older if merger.holds(mine, each)), base)
    merge = merger.merge(mine, revision, start)
    if merge.conflicts:
        raise PactError(f"It conflicts with this worktree in {some(merge.conflicts)}. Nothing was changed.")
    return repository.patch(mine, merge.tree)


def _by_file(patch: bytes) -> list[bytes]:
    return re.split(rb"(?m)^(?=diff --git )", patch)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
