"""Reading the files that people write, and writing Pact's own."""

import os
from pathlib import Path

from pactrun.core.errors import UsageError
from pactrun.core.text import size

TEXT_LIMIT = 1 << 20


def read_text(path: Path, limit: int = TEXT_LIMIT) -> str:
    """The text of a UTF-8 file, with plain newlines and no byte-order mark."""
    try:
        with path.open("rb") as source:
            data = source.read(limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    if len(data) > limit:
        raise UsageError(f"{path}: larger than the limit of {size(limit)}.")
    if b"\0" in data:
        raise UsageError(f"{path}: this is a binary or UTF-16 file. Save it as UTF-8 text.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: this is not UTF-8. Save the file as UTF-8 text.") from None


def write_once(path: Path, data: bytes, mode: int = 0o600) -> bytes:
    """Create `path` whole unless it exists, and return what it holds. Of racing writers, one wins."""
    if not path.exists():
        partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.link(partial, path)
        except FileExistsError:
            pass
        finally:
            partial.unlink(missing_ok=True)
    return path.read_bytes()


def write_whole(path: Path, data: bytes) -> None:
    """Create or replace `path` in one step. Only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = path.with_name(f"{os.urandom(8).hex()}.partial")
    write_once(partial, data)
    partial.replace(path)
