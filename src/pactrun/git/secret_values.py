"""What hidden files hold, so that it can be found in history under any name.

A key is often committed in the code first, and later moved to `.env`. Git sees no rename in that.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

LARGEST = 128 << 10
_MOST_FILES, _MOST_OF_A_FOLDER, _FEW_VALUES = 1000, 200, 100


def contents_of(top: Path, hidden: Iterable[str]) -> dict[str, bytes]:
    """Of the small files at or below these paths, shortest first."""
    contents = {}
    shallow_first = sorted(hidden, key=lambda path: (path.count("/"), path))
    files = (file for path in shallow_first for file in islice(_files(top / path), _MOST_OF_A_FOLDER))
    for file in islice(files, _MOST_FILES):
        with suppress(OSError):
            if file.is_file() and 0 < file.stat().st_size <= LARGEST:
                contents[str(file)] = file.read_bytes()
    return dict(sorted(contents.items(), key=lambda each: (len(each[1]), each[1])))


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
