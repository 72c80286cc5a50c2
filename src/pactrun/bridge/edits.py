"""Which files a tool call is about to change, and whether a peer's exclusive lease forbids that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pactrun.board.protocol import Lease
from pactrun.board.surfaces import Surface, parse_surface, surface_at

_PATCHED = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$", re.MULTILINE)
_EDITORS = {"Edit", "MultiEdit", "Write", "NotebookEdit"}


class Intent(NamedTuple):
    """One file's new content, or the replacements to make in it. With neither, it changes somehow."""

    path: str
    content: str | None = None
    replacements: Sequence[tuple[str, str]] = ()

    def result(self, before: str) -> str | None:
        """The file after the edit, if that can be told."""
        if not self.replacements:
            return self.content
        for old, new in self.replacements:
            if not old or old not in before:
                return None
            before = before.replace(old, new)
        return before


def intents(tool: str, given: Mapping[str, Any]) -> Iterator[Intent]:
    """Claude Code names a file. Codex gives a patch, to its own tool or inside a shell command."""
    if tool in _EDITORS:
        pairs = [(each.get("old_string"), each.get("new_string")) for each in given.get("edits") or [given]]
        path = given.get("file_path") or given.get("notebook_path")
        yield Intent(str(path), given.get("content"), [pair for pair in pairs if None not in pair])
    elif "*** Begin Patch" in (patch := str(given.get("command", ""))):
        _, *sections = _PATCHED.split(patch)
        for verb, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
            hunks = re.split(r"^@@.*$", body, flags=re.MULTILINE) if verb == "Update File" else []
            yield Intent(path, None, [(_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks if hunk.strip()])


def blocking(intent: Intent, cwd: Path, top: Path, leases: Sequence[Lease]) -> Lease | None:
    file = (cwd / intent.path).resolve()
    if not file.is_relative_to(top):
        return None
    touched = surface_at(file.relative_to(top).as_posix(), None)
    for lease in leases:
        leased = parse_surface(lease.surface)
        if leased.meets(touched) and (leased.kind == "file" or _alters(intent, file, leased)):
            return lease
    return None


def _alters(intent: Intent, file: Path, leased: Surface) -> bool:
    """Whether the edit changes the leased symbol. In doubt, it does."""
    from pactrun.board.code.languages import alters

    before = file.read_text(errors="replace") if file.is_file() else ""
    after = intent.result(before)
    return after is None or alters(leased, before.encode(errors="replace"), after.encode(errors="replace"))


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n") if line.startswith((" ", sign)))
