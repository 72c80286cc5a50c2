"""Replacing and removing a file that the user may save at any moment.

The file is moved aside in one step, and looked at afterwards. If it has changed, it goes back. macOS, NFS and
some FUSE file systems cannot swap two files. There, a file that is replaced is looked at just before.

A crash can leave the user's save aside, so only `recover` may clear that place.
"""

import errno
import os
from collections.abc import Collection

from pactrun.core.change import Entry
from pactrun.sandbox.entry.kernel import call
from pactrun.stage.tree import is_real_folder, read_entry

_AT_FDCWD, _NOREPLACE, _EXCHANGE = -100, 1, 2


class SavedMeanwhile(OSError):
    def __init__(self, path: str) -> None:
        super().__init__(0, "it was saved during the landing", path)


def create(path: str, *, source: str) -> None:
    """Rename `source` to `path`, where nothing may be."""
    if not _rename(source, path, _NOREPLACE):
        if os.path.lexists(path):
            raise SavedMeanwhile(path)
        os.rename(source, path)


def replace(path: str, expected: Collection[Entry | None], *, source: str, aside: str) -> None:
    """Rename `source` over `path`. It passes through `aside`, where a file is therefore always whole."""
    os.rename(source, aside)
    seen = _verified(path, expected)
    if not _rename(aside, path, _EXCHANGE):
        os.rename(aside, path)
    elif _stamp(aside) == seen:
        os.unlink(aside)
    else:
        _rename(aside, path, _EXCHANGE)
        raise SavedMeanwhile(path)


def delete(path: str, expected: Collection[Entry | None], *, aside: str) -> None:
    seen = _verified(path, expected)
    os.rename(path, aside)
    if _stamp(aside) != seen:
        create(path, source=aside)
        raise SavedMeanwhile(path)
    os.unlink(aside)


def recover(path: str, expected: Collection[Entry | None], *, aside: str) -> None:
    """Clear `aside`. What holds none of the `expected` contents is a save, and goes back to `path`.

    If the user has written to `path` since, both are kept.
    """

    def is_expected(file: str) -> bool:
        found = read_entry(file)
        return not found or any(e and (e.blob, e.target) == (found.blob, found.target) for e in expected)

    if not os.path.lexists(aside):
        return
    if is_expected(aside):
        os.unlink(aside)
    elif is_expected(path) and not is_real_folder(path):
        os.rename(aside, path)
    else:
        create(f"{path}.saved-{os.urandom(3).hex()}", source=aside)


def _verified(path: str, expected: Collection[Entry | None]) -> tuple[int, ...]:
    seen = _stamp(path)
    if is_real_folder(path) or read_entry(path) not in expected:
        raise SavedMeanwhile(path)
    return seen


def _stamp(path: str) -> tuple[int, ...]:
    """Without the change time, which a rename moves."""
    found = os.lstat(path)
    return found.st_ino, found.st_mtime_ns, found.st_size, found.st_mode


def _rename(source: str, target: str, flags: int) -> bool:
    """False if the system cannot do that."""
    try:
        call("renameat2", _AT_FDCWD, source, _AT_FDCWD, target, flags)
    except AttributeError:
        return False
    except OSError as error:
        if error.errno in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
            return False
        raise OSError(error.errno, os.strerror(error.errno or 0), target) from None
    return True
