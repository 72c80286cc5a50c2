"""Which reader takes which file. A grammar is loaded only when a file needs it."""

import posixpath

from pactrun.board.code.go import Go
from pactrun.board.code.java import Java
from pactrun.board.code.outline import Outline
from pactrun.board.code.python import Python
from pactrun.board.code.reader import Reader
from pactrun.board.code.rust import Rust
from pactrun.board.code.script import JavaScript, Tsx, TypeScript

_LARGEST_SOURCE = 1 << 20
_READERS: dict[str, type[Reader]] = {
    **dict.fromkeys((".py", ".pyi"), Python),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JavaScript),
    **dict.fromkeys((".ts", ".mts", ".cts"), TypeScript),
    ".tsx": Tsx,
    ".go": Go,
    ".rs": Rust,
    ".java": Java,
}


def reader_for(path: str) -> type[Reader] | None:
    return _READERS.get(posixpath.splitext(path)[1])


def outline_of(path: str, source: bytes) -> Outline | None:
    """None for a file that is known only by its path."""
    reader = reader_for(path)
    try:
        return reader(source).outline if reader and len(source) <= _LARGEST_SOURCE else None
    except RecursionError:
        return None
