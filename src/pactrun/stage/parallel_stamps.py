"""Taking the stamps of a large tree on several cores. That needs processes: threads would take turns."""

import marshal
import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from pactrun.stage import stamps
from pactrun.stage.stamps import Stamp, packed_stamps, stamps_in

FOLDERS_FOR_A_PROCESS = 500
_MOST_PROCESSES = 8


class ParallelStamps:
    """Looks at once at the folders that a walk of `top` is expected to reach."""

    def __init__(self, top: str, expected: Iterable[str]) -> None:
        self._top = top
        self._packed: dict[str, bytes] = {}
        folders = [f"{top}/{folder}" for folder in expected]
        shares = min(len(folders) // FOLDERS_FOR_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
        if shares > 1:
            with ThreadPoolExecutor(shares - 1) as pool:
                others = pool.map(_in_a_process, [folders[n::shares] for n in range(1, shares)])
                self._packed = packed_stamps(folders[::shares])
                for found in others:
                    self._packed |= found

    def found(self, folder: str, encoded: bytes) -> bool:
        """Whether these were the folder's stamps. That is much quicker than unpacking them."""
        return self._packed.get(f"{self._top}/{folder}") == encoded

    def stamps(self, folder: str) -> dict[str, Stamp]:
        packed = self._packed.pop(full := f"{self._top}/{folder}", None)
        return marshal.loads(packed) if packed else stamps_in(full)


def _in_a_process(folders: list[str]) -> dict[str, bytes]:
    argv = [sys.executable, "-IS", f"-Xutf8={sys.flags.utf8_mode}", stamps.__file__]
    done = subprocess.run(argv, input=marshal.dumps(folders), capture_output=True, check=False)
    return {} if done.returncode else marshal.loads(done.stdout)
