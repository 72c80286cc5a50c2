"""Changes as a patch, in git's form."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from pactrun.core.change import Change, Entry, is_folder
from pactrun.core.text import size
from pactrun.git.diff import Content, binary_patches, hunks
from pactrun.journal import Blobs

_LARGEST_TEXT = 2 << 20


def diffs(changes: Iterable[Change], blobs: Blobs, *, context: int = 3, binary: bool = False) -> list[str]:
    """The patch for each change. What is not text is only named, unless the patch is to be `binary`."""
    changes = list(changes)
    parts = [list(_file_changes(change)) for change in changes]
    differing = [part for each in parts for part in each if _content_differs(part)]
    is_text = {part: _is_text(part.before, blobs) and _is_text(part.after, blobs) for part in differing}
    texts, others = ([part for part in is_text if is_text[part] == wanted] for wanted in (True, False))

    def pairs(chosen: list[Change]) -> list[tuple[Content | None, Content | None]]:
        return [(_content(part.before, blobs), _content(part.after, blobs)) for part in chosen]

    bodies = {
        part: _names(part) + body for part, body in zip(texts, hunks(pairs(texts), context), strict=True)
    }
    # A huge file lands without a copy, and can then only be named.
    encoded = [part for part in others if binary and _is_stored(part, blobs)]
    bodies |= {part: _differs(part) for part in others} | dict(
        zip(encoded, binary_patches(pairs(encoded)), strict=True)
    )
    return [
        _folder_note(change) + "".join(_header(part) + bodies.get(part, "") for part in each)
        for change, each in zip(changes, parts, strict=True)
    ]


def _file_changes(change: Change) -> Iterator[Change]:
    """A patch has no folders, and turns a file into a link by a deletion and an addition."""
    before, after = (None if is_folder(entry) else entry for entry in (change.before, change.after))
    if before and after and before.type != after.type:
        yield from (Change(change.path, before, None), Change(change.path, None, after))
    elif before or after:
        yield Change(change.path, before, after)


def _content_differs(change: Change) -> bool:
    old, new = (each and (each.target or (each.size and each.blob)) for each in (change.before, change.after))
    return (old or None) != (new or None)


def _is_text(entry: Entry | None, blobs: Blobs) -> bool:
    if entry is None or entry.blob is None:
        return True
    with suppress(UnicodeDecodeError):
        return entry.size <= _LARGEST_TEXT and "\0" not in blobs.get(entry.blob).decode()
    return False


def _is_stored(change: Change, blobs: Blobs) -> bool:
    return all(blobs.has(entry.blob) for entry in (change.before, change.after) if entry and entry.blob)


def _content(entry: Entry | None, blobs: Blobs) -> Content | None:
    if entry is None:
        return None
    return (
        partial(blobs.open, entry.blob)
        if entry.blob
        else partial(io.BytesIO, os.fsencode(entry.target or ""))
    )


def _folder_note(change: Change) -> str:
    if not (is_folder(change.before) or is_folder(change.after)):
        return ""
    mode = f" (mode {change.after.mode:o})" if change.after and is_folder(change.after) else ""
    return f"# folder {_quoted(change.path + '/')}: {change.kind}{mode}\n"


def _header(change: Change) -> str:
    before, after = change.before, change.after
    header = f"diff --git {_quoted('a/' + change.path)} {_quoted('b/' + change.path)}\n"
    if before and after:
        return header + (f"old mode {_mode(before)}\nnew mode {_mode(after)}\n") * (
            _mode(before) != _mode(after)
        )
    return f"{header}{'new' if after else 'deleted'} file mode {_mode(after or before)}\n"


def _sides(change: Change) -> tuple[str, str]:
    old, new = (_quoted(f"{side}/{change.path}") for side in "ab")
    return old if change.before else "/dev/null", new if change.after else "/dev/null"


def _names(change: Change) -> str:
    old, new = (f"{name}\t" if " " in name else name for name in _sides(change))
    return f"--- {old}\n+++ {new}\n"


def _differs(change: Change) -> str:
    sizes = " to ".join(size(entry.size) for entry in (change.before, change.after) if entry)
    return f"Binary files {' and '.join(_sides(change))} differ ({sizes})\n"


def _mode(entry: Entry | None) -> str:
    assert entry
    return "120000" if entry.type == "link" else f"100{entry.mode:03o}"


def _quoted(name: str) -> str:
    """As git writes a name that has a quote, a backslash or a character that does not print."""
    if name.isprintable() and '"' not in name and "\\" not in name:
        return name
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}"
        for byte in os.fsencode(name)
    )
    return f'"{"".join(escaped)}"'
