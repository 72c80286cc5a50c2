"""Merging three versions of one file, as the repository's `merge` attribute says."""

import re
import shlex
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from pactrun.core.change import Entry
from pactrun.git.command import NO_CONFIG, GitError, git, read_config
from pactrun.git.config import attribute
from pactrun.git.filters import Confined

Side = Literal["mine", "job"]

_FAVOURS = {"mine": "--ours", "job": "--theirs", "union": "--union"}
_MOST_CONFLICTS = 127


class Merged(NamedTuple):
    content: bytes
    """With markers, if there is a conflict."""
    clean: bool


def merge_text(mine: bytes, base: bytes, jobs: bytes, favour: str | None) -> Merged | None:
    """`favour` settles the hunks in conflict: `mine`, `job` or `union`. None if a version is not text."""
    with tempfile.TemporaryDirectory(prefix="pact-merge-") as folder:
        for name, data in (("yours", mine), ("before", base), ("job", jobs)):
            Path(folder, name).write_bytes(data)
        options = ("-p", *([_FAVOURS[favour]] if favour else []))
        try:
            return Merged(git(folder, "merge-file", *options, "yours", "before", "job", env=NO_CONFIG), True)
        except GitError as error:
            if error.status in range(1, _MOST_CONFLICTS + 1):
                return Merged(error.output, False)
            if any(b"\0" in data for data in (mine, base, jobs)):
                return None
            raise


class MergeDrivers:
    """A driver can be any program, so it runs in the sandbox."""

    def __init__(self, top: Path, confined: Confined) -> None:
        self._top, self._confined = top, confined

    def name(self, path: str) -> str:
        """`union`, `binary`, `text`, or a driver that the repository has set up."""
        value = attribute(self._top, "merge", [path])[path]
        if value in ("union", "binary") or self._command(value):
            return value
        return "binary" if value == "unset" else "text"

    def run(self, name: str, path: str, mine: Entry, base: Entry, jobs: Entry) -> bytes | None:
        """None if the driver reports a conflict."""
        files = {".pact-mine": mine, ".pact-base": base, ".pact-job": jobs}
        words = {**dict(zip("AOB", files, strict=True)), "L": "7", "P": shlex.quote(path), "%": "%"}
        words |= {"X": "yours", "S": "before", "Y": "job"}
        command = re.sub(r"%(.)", lambda found: words.get(found[1], found[0]), self._command(name))
        script = 'if sh -c "$1"; then cp .pact-mine "$OUT/merged"; fi'
        with self._confined(script, [command], files, {}) as out:
            return (out / "merged").read_bytes() if (out / "merged").is_file() else None

    def _command(self, name: str) -> str:
        return {key: value for _, key, value in read_config(self._top)}.get(f"merge.{name}.driver", "")
