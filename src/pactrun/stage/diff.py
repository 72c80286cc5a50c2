"""A change as a unified diff, in git's form."""

import json
import os
import subprocess
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pactrun.core.change import Change, Entry, is_folder
from pactrun.core.text import size
from pactrun.journal import Blobs

LARGEST_TEXT = 2 << 20
_MANY_LINES = 500


def text_of(entry: Entry | None, blobs: Blobs) -> str | None:
    """The content as text. None for what is binary or too large to show."""
    if entry is None or entry.blob is None:
        return (entry.target or "") if entry else ""
    if entry.size <= LARGEST_TEXT and b"\0" not in (data := blobs.get(entry.blob)):
        with suppress(UnicodeDecodeError):
            return data.decode()
    return None


def unified_diff(change: Change, blobs: Blobs, context: int = 3) -> str:
    before, after = change.before, change.after
    old, new = _name("a", change.path), _name("b", change.path)
    if is_folder(before) or is_folder(after):
        mode = f" (mode {after.mode:o})" if after and is_folder(after) else ""
        rest = Change(change.path, *(None if is_folder(entry) else entry for entry in (before, after)))
        note = f"# folder {_name('', change.path + '/')}: {change.kind}{mode}\n"
        return note + (unified_diff(rest, blobs, context) if rest.before or rest.after else "")
    header = [f"diff --git {old} {new}"]
    if before and after:
        header += (
            [f"old mode {_mode(before)}", f"new mode {_mode(after)}"] if _mode(before) != _mode(after) else []
        )
    elif entry := before or after:
        header.append(f"{'new' if after else 'deleted'} file mode {_mode(entry)}")
    old, new = old if before else "/dev/null", new if after else "/dev/null"
    old_text, new_text = text_of(before, blobs), text_of(after, blobs)
    if old_text is not None and new_text is not None:
        hunks = _hunks(old_text, new_text, context)
        body = f"--- {old}\n+++ {new}\n{hunks}" if hunks else ""
    elif before and after and before.blob == after.blob:
        body = ""
    else:
        sizes = " to ".join(size(entry.size) for entry in (before, after) if entry)
        body = f"Binary files {old} and {new} differ ({sizes})\n"
    return "\n".join([*header, body])


def _hunks(old: str, new: str, context: int) -> str:
    old_lines, new_lines = _lines(old), _lines(new)
    if min(len(old_lines), len(new_lines)) < _MANY_LINES:
        import difflib

        lines = islice(difflib.unified_diff(old_lines, new_lines, n=context), 2, None)
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
        )
    # difflib is quadratic, and from here on a process is cheaper.
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(text.encode())
        patch = subprocess.run(
            ["diff", "-a", f"-U{context}", "old", "new"],
            cwd=folder,
            capture_output=True,
            env={"PATH": os.defpath},
        )
    return patch.stdout.decode().split("\n", 2)[-1]


def _lines(text: str) -> list[str]:
    """Split at newlines only, as git does."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _mode(entry: Entry) -> str:
    return "120000" if entry.type == "link" else f"100{entry.mode:03o}"


def _name(side: str, path: str) -> str:
    name = f"{side}/{path}" if side else path
    return name if name.isprintable() else json.dumps(name)
