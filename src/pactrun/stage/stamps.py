"""Stamps: what `lstat` says of a file, which spares reading it again while that stays the same.

A stamp holds the inode's change time, which no process can set. It is only ever compared for equality.
This file also runs as a program, for `parallel_stamps`, so it imports nothing of Pact's.
"""

import marshal
import os
import stat
import sys
import time
from collections.abc import Mapping

Stamp = tuple[int, ...]
"""The mode first. For a folder that is all; for anything else the change time is next."""

_COARSEST_CLOCK_NS = 2_000_000_000
_REPEATABLE = 2  # The last version of marshal in which equal values give equal bytes.


def stamp_of(found: os.stat_result) -> Stamp:
    if stat.S_ISDIR(found.st_mode):
        return (found.st_mode & 0o40777,)
    return (found.st_mode, found.st_ctime_ns, found.st_mtime_ns, found.st_ino, found.st_size)


def stamps_in(folder: str) -> dict[str, Stamp]:
    """This is most of a job's own time in a large project, so `stamp_of` is written out."""
    stamps: dict[str, Stamp] = {}
    descriptor, lstat, is_folder = os.open(folder, os.O_RDONLY | os.O_DIRECTORY), os.lstat, stat.S_ISDIR
    try:
        for name in os.listdir(descriptor):
            try:
                found = lstat(name, dir_fd=descriptor)
            except FileNotFoundError:
                continue
            if is_folder(mode := found.st_mode):
                stamps[name] = stamp_of(found)
            else:
                stamps[name] = (mode, found.st_ctime_ns, found.st_mtime_ns, found.st_ino, found.st_size)
    finally:
        os.close(descriptor)
    return stamps


def encode(value: Mapping[str, tuple[object, ...]]) -> bytes:
    return marshal.dumps(value, _REPEATABLE)  # type: ignore[arg-type]


def packed_stamps(folders: list[str]) -> dict[str, bytes]:
    """Of those folders that can be listed."""
    found = {}
    for folder in folders:
        try:
            found[folder] = encode(stamps_in(folder))
        except OSError:
            continue
    return found


def settled_before() -> int:
    """File times advance in ticks, so a file changed after this could change again and keep its stamp."""
    return time.time_ns() - _COARSEST_CLOCK_NS


if __name__ == "__main__":
    sys.stdout.buffer.write(marshal.dumps(packed_stamps(marshal.loads(sys.stdin.buffer.read()))))
