"""Comparing contents that are in no repository: their hunks, and which became which."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from pactrun.git.command import NO_CONFIG, GitError, git, names

Content = Callable[[], BufferedIOBase]
"""Opens the bytes of one file."""


def file_content(path: str) -> Content:
    return lambda: open(path, "rb")


def hunks(pairs: Sequence[tuple[Content | None, Content | None]], context: int) -> list[str]:
    """The hunks between each old and new text, which must differ."""
    sections = _sections(pairs, f"--unified={context}", "--text", config={})
    return [os.fsdecode(section[section.index(b"\n@@ ") + 1 :]) for section in sections]


def binary_patches(pairs: Sequence[tuple[Content | None, Content | None]]) -> list[str]:
    """The same in git's binary form, from the `index` line on."""
    sections = _sections(pairs, "--binary", "--full-index", config={"diff.default.binary": "true"})
    bodies = (section[section.index(b"\nindex ") + 1 :].decode() for section in sections)
    return [re.sub(r"\A(index \S+) \d+", r"\1", body) for body in bodies]


def renames(gone: Mapping[str, Content], new: Mapping[str, Content]) -> dict[str, str]:
    """For each path that is gone, the new one that git takes it to have become."""
    if not (gone and new):
        return {}
    with _two_folders(gone, new) as folder:
        fields = names(_diff(folder, "-z", "--name-status", "--find-renames", "--diff-filter=R", config={}))
    return {old[2:]: new[2:] for old, new in zip(fields[1::3], fields[2::3], strict=True)}


def _sections(
    pairs: Sequence[tuple[Content | None, Content | None]], *options: str, config: Mapping[str, str]
) -> list[bytes]:
    if not pairs:
        return []
    old, new = ({f"{at:09}": pair[side] for at, pair in enumerate(pairs)} for side in (0, 1))
    with _two_folders(old, new) as folder:
        output = _diff(folder, "--no-renames", *options, config=config)
    sections = re.split(rb"(?m)^(?=diff --git )", output)[1:]
    if len(sections) != len(pairs):
        raise GitError(f"git diff gave {len(sections)} patches for {len(pairs)} changed files.")
    return sections


def _diff(folder: str, *options: str, config: Mapping[str, str]) -> bytes:
    env = {**NO_CONFIG, "GIT_DIR": os.devnull, "GIT_DIFF_OPTS": ""}
    plain = ("--no-index", "--no-color", "--no-ext-diff", "--no-textconv")
    config = {**config, "core.attributesFile": os.devnull}
    try:
        return git(folder, "diff", *plain, *options, "a", "b", env=env, config=config)
    except GitError as error:
        if error.status != 1:  # That one only says that there are differences.
            raise
        return error.output


@contextmanager
def _two_folders(*sides: Mapping[str, Content | None]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="pact-diff-") as folder:
        for name, files in zip("ab", sides, strict=True):
            Path(folder, name).mkdir()
            for path, content in files.items():
                if content:
                    (file := Path(folder, name, path)).parent.mkdir(parents=True, exist_ok=True)
                    with content() as source, file.open("wb") as copy:
                        shutil.copyfileobj(source, copy)
        yield folder
