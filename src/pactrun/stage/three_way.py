"""The three-way merge of one path."""

from typing import NamedTuple

from pactrun.core.change import Entry, is_folder
from pactrun.git.merge import Merged, MergeDriver, MergeDrivers, Side, merge_file
from pactrun.journal import Blobs

_LARGEST_MERGE = 64 << 20


class Outcome(NamedTuple):
    entry: Entry | None
    conflict: str | None = None
    """Words to follow the path. `entry` then has the side to keep, in the places that conflict."""


class ThreeWay:
    def __init__(self, blobs: Blobs, holder: str, drivers: MergeDrivers | None, prefix: str) -> None:
        self._blobs, self._holder, self._drivers, self._prefix = blobs, holder, drivers, prefix

    def merge(
        self, path: str, base: Entry | None, mine: Entry | None, jobs: Entry | None, keep: Side
    ) -> Outcome:
        if mine == jobs or jobs == base:
            return Outcome(mine)
        if mine == base:
            return Outcome(jobs)
        if is_folder(mine) and is_folder(jobs):
            return Outcome(mine)
        whole = mine if keep == "mine" else jobs
        if is_folder(base) and is_folder(mine or jobs) and None in (mine, jobs):
            return Outcome(None)  # A new mode is no reason to keep a folder. What it holds may be.
        if mine is None:
            return Outcome(whole, "you deleted it, and the job changes it")
        if jobs is None:
            return Outcome(whole, "you changed it, and the job deletes it")
        if not (mine.blob and jobs.blob):
            return Outcome(whole, "you and the job both changed it, and it is not a text file")
        base = base if base and base.blob else None
        mode = jobs.mode if base and mine.mode == base.mode else mine.mode
        if (base and base.blob in (mine.blob, jobs.blob)) or mine.blob == jobs.blob:
            content = jobs if base and mine.blob == base.blob else mine
            return Outcome(Entry("file", mode, content.blob, content.size))
        data, conflict = self._contents(path, base or self._file(b"", mode), mine, jobs, keep)
        return Outcome(whole if data is None else self._file(data, mode), conflict)

    def _contents(self, path: str, base: Entry, mine: Entry, jobs: Entry, keep: Side) -> Merged:
        drivers, path = self._drivers, self._prefix + path
        driver, versions = drivers.of(path) if drivers else MergeDriver(), None
        if max(mine.size, jobs.size) <= _LARGEST_MERGE:
            ours, common, theirs = (self._blobs.get(entry.blob or "") for entry in (mine, base, jobs))
            versions = ours, common, theirs
        return merge_file(
            versions, keep, driver, lambda: drivers.run(driver, path, mine, base, jobs) if drivers else None
        )

    def _file(self, data: bytes, mode: int) -> Entry:
        return Entry("file", mode, self._blobs.put(data, self._holder), len(data))
