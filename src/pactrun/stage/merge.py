"""Moving a stale plan onto the user's new state, by a three-way merge of each path."""

import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from pactrun.core.change import Change, Entry, is_folder
from pactrun.core.errors import Unavailable
from pactrun.core.text import clip, one_line
from pactrun.git.command import GitError, git
from pactrun.journal import Blobs
from pactrun.settings.places import Project
from pactrun.stage.diff import LARGEST_TEXT
from pactrun.stage.landing import feasible
from pactrun.stage.secrets import is_secret_name
from pactrun.stage.tree import Tree

_NO_BASE = "you wrote it while the job ran, and git has no earlier version to tell whether the job kept that"
_THEIRS = ">>>>>>> job"


class MergeConflict(Exception):
    """The message completes a line that starts with the path."""


def merge(
    project: Project,
    changes: Sequence[Change],
    moved: Collection[str],
    blobs: Blobs,
    holder: str,
    keep: Literal["mine", "job"] | None,
) -> tuple[list[Change], str]:
    """The changes that differ from the old plan's, and an account of the conflicts that `keep` leaves.

    A change whose before and after are equal says that the plan no longer touches that path. The `moved`
    paths were written by the user before the job came to them, so their before state is no common base.
    """
    tree, store = Tree(str(project.root)), partial(blobs.put_file, holder=holder)
    merged, conflicts = [], []
    for change in changes:
        found = tree.entry(change.path)
        if found == change.before and change.path not in moved:
            merged.append(change)
        elif found and (found.type == "special" or is_secret_name(change.path.rpartition("/")[2])):
            merged.append(Change(change.path, change.before, change.before))  # It is the user's, and unread.
        else:
            mine = tree.entry(change.path, store)
            base = _committed(project, change, blobs, holder) if change.path in moved else change.before
            try:
                merged.append(Change(change.path, mine, three_way(base, mine, change.after, blobs, holder)))
            except MergeConflict as conflict:
                merged.append(Change(change.path, mine, change.after if keep == "job" else mine))
                cause = _NO_BASE if base is None and change.path in moved else conflict
                conflicts += [] if keep else [f"{one_line(change.path)}: {cause}\n"]

    possible = set(feasible(tree.root, [change for change in merged if change.before != change.after]))
    for at, change in enumerate(merged):
        if change.before != change.after and change not in possible:
            if change.after is None or keep == "mine":
                merged[at] = replace(change, after=change.before)
            elif not conflicts:
                conflicts.append(
                    f"{one_line(change.path)}: you changed the folder that it needs or replaces\n"
                )
    unchanged = set(changes)
    return [change for change in merged if change not in unchanged], clip("\n".join(conflicts), 8_000)


def _committed(project: Project, change: Change, blobs: Blobs, holder: str) -> Entry | None:
    """Stands in for the version that the job began with, which the user has overwritten."""
    with suppress(GitError):
        if project.git_dir and change.before and change.before.type == "file":
            data = git(project.root, "cat-file", "--filters", f"HEAD:./{change.path}")
            return replace(change.before, blob=blobs.put(data, holder), size=len(data))
    return None


def three_way(
    base: Entry | None, mine: Entry | None, jobs: Entry | None, blobs: Blobs, holder: str
) -> Entry | None:
    if mine == jobs or jobs == base or (is_folder(mine) and is_folder(jobs)):
        return mine
    if mine == base and base is not None:
        return jobs
    if mine is None or jobs is None:
        raise MergeConflict(
            "you deleted it, and the job changes it" if jobs else "you changed it, and the job deletes it"
        )
    if not (mine.blob and jobs.blob) or max(mine.size, jobs.size) > LARGEST_TEXT:
        raise MergeConflict("you and the job both changed it, and it is not a text file")
    mode = mine.mode if base and jobs.mode == base.mode else jobs.mode
    versions = blobs.get(mine.blob), blobs.get(base.blob) if base and base.blob else b"", blobs.get(jobs.blob)
    data = _merge_text(*versions)
    return Entry("file", mode, blobs.put(data, holder), len(data))


def _merge_text(mine: bytes, base: bytes, jobs: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("yours", mine), ("before", base), ("job", jobs)):
            Path(folder, name).write_bytes(data)
        try:
            return git(Path(folder), "merge-file", "-p", "yours", "before", "job")
        except GitError as error:
            if error.status is None:
                raise Unavailable(f"Merging needs git. {error}") from None
            text = error.output.decode(errors="replace")
    if _THEIRS not in text:
        raise MergeConflict("you and the job both changed it, and it is not a text file")
    disputed = text[text.find("<<<<<<< yours") : text.rfind(_THEIRS)]
    raise MergeConflict(f"you and the job changed the same lines\n{clip(disputed, 2_000)}{_THEIRS}")
