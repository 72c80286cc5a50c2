"""The earlier names of files in a repository's history."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from pactrun.git.command import git

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff")


def earlier_versions(
    top: Path, env: Mapping[str, str], commits: Collection[str], paths: Collection[str]
) -> dict[str, str]:
    """The blobs that `paths` had before a rename among `commits`, each with the name that it had then."""

    def log(revisions: Collection[str], names: Collection[str], *options: str) -> bytes:
        wanted = os.fsencode("\n".join([*revisions, "--", *(n for n in names if "\n" not in n), ""]))
        plain = ("--full-history", "--no-renames", "--no-follow", "--no-show-signature", "--ignore-missing")
        return git(top, "log", *plain, *options, "--stdin", stdin=wanted, env=env)

    found: dict[str, str] = {}
    followed: set[tuple[str, str]] = set()
    while paths:
        adding = log(commits, paths, "--diff-filter=A", "--format=%H", "-s").decode().split()
        commits, old = [], set()
        for commit in adding:
            options = ("-r", "-M30%", "-l0", "--diff-filter=R", "--no-commit-id")
            renames = _entries(git(top, "diff-tree", *_RAW, *options, commit, env=env))
            moved = {(commit, names[0]) for _, names in renames if names[1] in paths} - followed
            followed |= moved
            commits += [commit] if moved else []
            old |= {name for _, name in moved}
        versions = _entries(log(commits, old, *_RAW, "--format=", "-m")) if old else ()
        found |= {blob: names[0] for blobs, names in versions for blob in blobs if blob.strip("0")}
        paths = old
    return found


def _entries(raw: bytes) -> Iterator[tuple[list[str], list[str]]]:
    """The two blobs of each change, and its one or two names."""
    fields = iter(os.fsdecode(raw).split("\0"))
    for field in fields:
        if len(about := field.split()) == 5:
            yield about[2:4], [next(fields) for _ in range(1 + about[4].startswith("R"))]
