"""Merging three versions of one file, as the repository's `merge` attribute says.

A job's rebase and the board's trial merges both end here, so they agree on what is a conflict.
"""

import re
import shlex
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal, NamedTuple

from pactrun.core.change import Entry
from pactrun.core.text import clip, one_line
from pactrun.git.command import NO_CONFIG, GitError, git, read_config
from pactrun.git.config import attribute
from pactrun.git.filters import Confined

Side = Literal["mine", "job"]
Versions = tuple[bytes, bytes, bytes]
"""Mine, the base's and the job's."""

_FAVOURS = {"mine": "--ours", "job": "--theirs", "union": "--union"}
_MOST_CONFLICTS = 127
_OURS, _THEIRS = "<<<<<<< yours", ">>>>>>> job"


class MergeDriver(NamedTuple):
    name: str = "text"
    command: str = ""
    """Empty for git's own: `text`, `union` and `binary`."""


class Merged(NamedTuple):
    content: bytes | None
    """None if no text can stand for both sides."""
    conflict: str | None = None
    """Words to follow the path."""


def drivers_of(top: Path, paths: Collection[str]) -> dict[str, MergeDriver]:
    config = {key: value for _, key, value in read_config(top)}
    meaning = {"set": "text", "unset": "binary", "unspecified": config.get("merge.default", "text")}
    names = {path: meaning.get(value, value) for path, value in attribute(top, "merge", paths).items()}
    return {path: MergeDriver(name, config.get(f"merge.{name}.driver", "")) for path, name in names.items()}


def merge_file(
    versions: Versions | None, keep: Side, driver: MergeDriver, run: Callable[[], bytes | None]
) -> Merged:
    """Where the sides conflict, the content is that of `keep`.

    `run` runs the driver's command, if it has one. Without `versions`, only that can merge the file.
    """
    objection = None
    if driver.command:
        if (content := run()) is not None:
            return Merged(content)
        objection = f"its merge driver, {one_line(driver.name)}, reports a conflict"
    favour = "union" if driver.name == "union" else None
    if not (versions and driver.name != "binary" and (lines := _merge_lines(versions, favour))):
        return Merged(None, "you and the job both changed it, and it cannot be merged by lines")
    if lines.clean:
        return Merged(lines.content, objection)
    text = lines.content.decode(errors="replace")
    disputed = clip(text[text.find(_OURS) : text.rfind(_THEIRS)], 2_000)
    settled = _merge_lines(versions, keep)
    return Merged(settled and settled.content, f"you and the job changed the same lines\n{disputed}{_THEIRS}")


class _Lines(NamedTuple):
    content: bytes
    """With markers, if there is a conflict."""
    clean: bool


def _merge_lines(versions: Versions, favour: str | None) -> _Lines | None:
    """`favour` settles the hunks in conflict: `mine`, `job` or `union`. None if a version is not text."""
    with tempfile.TemporaryDirectory(prefix="pact-merge-") as folder:
        for name, data in zip(("yours", "before", "job"), versions, strict=True):
            Path(folder, name).write_bytes(data)
        options = ("-p", *([_FAVOURS[favour]] if favour else []))
        try:
            return _Lines(git(folder, "merge-file", *options, "yours", "before", "job", env=NO_CONFIG), True)
        except GitError as error:
            if error.status in range(1, _MOST_CONFLICTS + 1):
                return _Lines(error.output, False)
            if any(b"\0" in data for data in versions):
                return None
            raise


class MergeDrivers:
    """A driver can be any program, so it runs in the sandbox."""

    def __init__(self, top: Path, confined: Confined) -> None:
        self._top, self._confined = top, confined

    def of(self, path: str) -> MergeDriver:
        return drivers_of(self._top, [path])[path]

    def run(self, driver: MergeDriver, path: str, mine: Entry, base: Entry, jobs: Entry) -> bytes | None:
        """None if the driver reports a conflict."""
        files = {".pact-mine": mine, ".pact-base": base, ".pact-job": jobs}
        words = {**dict(zip("AOB", files, strict=True)), "L": "7", "P": shlex.quote(path), "%": "%"}
        words |= {"X": "yours", "S": "before", "Y": "job"}
        command = re.sub(r"%(.)", lambda found: words.get(found[1], found[0]), driver.command)
        script = 'if sh -c "$1"; then cp .pact-mine "$OUT/merged"; fi'
        with self._confined(script, [command], files, {}) as out:
            return (out / "merged").read_bytes() if (out / "merged").is_file() else None
