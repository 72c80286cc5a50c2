"""What hidden files hold, so that it can be found in history under any name.

A key is often committed in the code first, and later moved to `.env`. Git sees no rename in that.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pactrun.core.secret_names import SECRET_NAME

LARGEST = 128 << 10
_MOST_FILES, _MOST_OF_A_FOLDER, _FEW_VALUES = 1000, 200, 100
_VALUE = (
    f"(?im){SECRET_NAME}".encode() + rb"""\w{0,30}["']?[ \t]*[=:][ \t]*["']?([^\s"',;]{12,})"""
    rb"|\bpassword\s+(\S{12,})"
    rb"|://[^/\s:@]*:([^/\s@]{8,})@"
    rb"|PRIVATE KEY-----\s+(?:\S{64,}\s+){2}(\S{40,})"  # The first lines are alike in all keys of a kind.
    rb"|PRIVATE KEY-----\s+(?:\S{64}\s+)?(\S{40,64})\s"
)
_A_PLACE = re.compile(rb"://|^[./~$<]|\.[a-z]{2,4}$")


def contents_of(top: Path, hidden: Iterable[str]) -> list[bytes]:
    """Of the small files at or below these paths, shortest first."""
    contents = []
    shallow_first = sorted(hidden, key=lambda path: (path.count("/"), path))
    files = (file for path in shallow_first for file in islice(_files(top / path), _MOST_OF_A_FOLDER))
    for file in islice(files, _MOST_FILES):
        with suppress(OSError):
            if file.is_file() and 0 < file.stat().st_size <= LARGEST:
                contents.append(file.read_bytes())
    return sorted(contents, key=lambda content: (len(content), content))


def values_in(contents: Iterable[bytes]) -> set[bytes]:
    """Tokens and passwords. One without both a letter and a digit could be in any file by chance."""
    found = (match[match.lastindex or 0] for content in contents for match in re.finditer(_VALUE, content))
    telling = (v for v in found if re.search(rb"\d", v) and re.search(rb"(?i)[a-z]", v))
    return {value for value in telling if not _A_PLACE.search(value)}


def present_in(text: bytes, values: Collection[bytes]) -> list[bytes]:
    """Terraform's state has thousands. A search for each would take too long, so words are compared first."""
    if len(values) > _FEW_VALUES:
        to_spaces = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
        words = set(text.translate(to_spaces).split())
        values = [value for value in values if words.issuperset(value.translate(to_spaces).split())]
    return [value for value in values if value in text]


def _files(path: Path) -> Iterator[Path]:
    yield path
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(set(inner) - {".git"})
        yield from (Path(folder, name) for name in sorted(names))
