"""Keeping PACT_HOME within bounds. Events and receipts stay; stages and blobs of ended jobs can go."""

import os
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import Unavailable
from pactrun.core.text import some
from pactrun.jobs.index import Listing, Which
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Busy, Store
from pactrun.journal import timestamp
from pactrun.settings.locks import try_lock
from pactrun.settings.sources import Settings
from pactrun.stage.caches import is_disposable
from pactrun.stage.leftovers import LEFTOVER_PARTS
from pactrun.stage.tree import remove

_LOOK_EVERY = 3600
_LARGE = 64 << 20
_ABANDONED = 24 * 3600


class Collected(Struct, frozen=True):
    freed: int
    kept: int
    no_undo: list[Listing]
    """Jobs whose file contents are gone: they cannot be undone, landed, diffed or reused."""
    no_scratch: list[Listing]
    """Jobs whose left scratch is gone."""


def tidy_after(store: Store, job: Job, settings: Settings, observer: Observer) -> None:
    """Drop an ended job's stage, unless `pact land --with` could want its scratch. Now and then, collect."""
    with suppress(OSError, Unavailable):
        for sub in job.work.delegated:
            remove(str(store.folder(sub)))
        folder = store.folder(job.id)
        has_scratch = not all(map(is_disposable, job.plan.left))
        for part in folder.iterdir() if has_scratch else [folder]:
            if part.name not in LEFTOVER_PARTS:
                remove(str(part))
        stamp = store.home / "collected"
        grew = sum(change.after.size for change in job.plan.changes.values() if change.after) > _LARGE
        if grew or has_scratch or not stamp.exists() or time.time() - stamp.stat().st_mtime > _LOOK_EVERY:
            stamp.touch()
            if gone := collect(store, settings.get("storage"), spare=job.id).no_undo:
                observer.notice(
                    f"To keep storage bounded, old jobs lost their undo: {some(each.job for each in gone)}."
                )


def collect(
    store: Store, limit: int, *, older_than: timedelta | None = None, dry_run: bool = False, spare: str = ""
) -> Collected:
    """Free space until `limit` holds, cheapest loss first: mirrors, then scratch, then file contents.

    What open jobs and `spare` hold does not count: no loss of others' undo could make up for it.
    """
    cutoff = timestamp(datetime.now(UTC) - older_than) if older_than is not None else ""
    busy = [spare, *(job.job for job in store.listings(Which(ended=False, with_subjobs=True)))]
    stages = {path.name: _disk_use(path) for path in store.home.glob("stages/*") if path.name not in busy}
    mirrors = {path: _disk_use(path) for path in store.home.glob("mirrors/*") if path.is_dir()}
    stored = int(store.journal.execute("SELECT coalesce(sum(size), 0) FROM blobs")[0][0])
    in_use = dict(blob for job_id in busy for blob in _held(store, f"job/{job_id}"))
    used = start = stored - sum(in_use.values()) + sum(stages.values()) + sum(mirrors.values())
    no_undo: list[Listing] = []
    no_scratch: list[Listing] = []
    if not dry_run:
        _remove_leftovers(store)
    if used <= limit and not cutoff:
        return Collected(0, used, no_undo, no_scratch)

    for mirror, size in mirrors.items():
        if lock := try_lock(f"{mirror}.lock"):
            with lock:
                used -= size
                if not dry_run:
                    remove(str(mirror))
    oldest_first = [
        job for job in reversed(store.listings(Which(ended=True, with_subjobs=True))) if job.job != spare
    ]
    for job in oldest_first:
        if job.job in stages and (used > limit or job.updated < cutoff):
            with suppress(Busy), store.own(job.job, patience=0):
                used -= stages[job.job]
                no_scratch.append(job)
                if not dry_run:
                    remove(str(store.folder(job.job)))
    released: set[str] = set()
    for job in oldest_first:
        if (used > limit or job.updated < cutoff) and (held := _held(store, holder := f"job/{job.job}")):
            released.add(holder)
            used -= sum(size for name, size in held if released.issuperset(store.journal.blobs.holders(name)))
            no_undo.append(job)
            if not dry_run:
                store.journal.release(holder, "collected")
    if released and not dry_run:
        store.journal.execute("PRAGMA incremental_vacuum")
    return Collected(start - used, used, no_undo, no_scratch)


def _held(store: Store, holder: str) -> list[tuple[str, int]]:
    return store.journal.execute(
        "SELECT hash, size FROM holds JOIN blobs USING (hash) WHERE holder = ?", (holder,)
    )


def _remove_leftovers(store: Store) -> None:
    """What crashes leave behind: half-written blobs, and files of blobs that never got or have lost a row."""
    blobs = store.journal.blobs
    for path in blobs.folder.glob("*"):
        if not path.name.startswith("partial-"):
            blobs.sweep([path.name])
        elif time.time() - path.lstat().st_ctime > _ABANDONED:
            remove(str(path))


def _disk_use(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(f"{parent}/{name}").st_blocks * 512
    return total
