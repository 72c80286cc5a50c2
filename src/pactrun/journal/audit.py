"""Checking that the journal is what was written.

A chain shows an event that was edited, removed or moved. It cannot show that its own tail was cut
by someone who also mended the `streams` table; a head kept elsewhere, in a receipt, can.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from pactrun.core.errors import Damaged
from pactrun.journal.blobs import BlobsDeleted
from pactrun.journal.event import Event, Head
from pactrun.journal.journal import DELETIONS, Journal
from pactrun.journal.schema import TABLES
from pactrun.journal.streams import COLUMNS, Streams


class Audit(Struct, frozen=True):
    events: int
    blobs: int
    problems: tuple[str, ...]


def audit(journal: Journal) -> Audit:
    # Reading every row would still miss a damaged index.
    if (faults := [row[0] for row in journal.execute("PRAGMA integrity_check")]) != ["ok"]:
        return Audit(0, 0, tuple(f"the database is damaged: {' '.join(each.split())}" for each in faults))
    for table in TABLES:
        journal.execute(f"SELECT 1 FROM {table} LIMIT 1")
    problems: list[str] = []
    named: set[str] = set()
    events = 0
    streams = "SELECT stream FROM streams UNION SELECT stream FROM events UNION SELECT 'job/' || id FROM jobs"
    for (stream,) in journal.execute(streams):
        chain, found = audit_stream(journal, stream)
        events += len(chain)
        problems += found
        for event in chain:
            with suppress(ValueError, TypeError):
                named.update(_blobs_named(json.loads(event.data)))
    stored = {row[0] for row in journal.execute("SELECT hash FROM blobs")}
    lost = {name: problem for name in sorted(stored | named) if (problem := _blob_problem(journal, name))}
    with suppress(Damaged):
        for event in journal.read(DELETIONS):
            for name in event.decode(BlobsDeleted).hashes:
                if name in lost and not (journal.blobs.has(name) or journal.blobs.holders(name)):
                    del lost[name]
    return Audit(events, len(stored), (*problems, *lost.values()))


def audit_stream(journal: Streams, stream: str) -> tuple[list[Event], list[str]]:
    """The events of one stream, and what is wrong with its chain."""
    # The head first: a stream that grows meanwhile is then longer than its head, never shorter.
    head = journal.head(stream)
    rows = journal.execute(f"SELECT {COLUMNS}, hash FROM events WHERE stream = ? ORDER BY seq", (stream,))
    # An edit can leave bytes in any column. As text they still fail the hash.
    rows = [[repr(value) if isinstance(value, bytes) else value for value in row] for row in rows]
    chain = [(Event(*row[:-1]), row[-1]) for row in rows]
    problems = [*_chain_problems(stream, chain), *head_problems(journal, stream, head, "the journal")]
    return [event for event, _ in chain], problems


def head_problems(journal: Streams, stream: str, head: Head, witness: str) -> list[str]:
    """Whether `stream` still reaches `head`, where `witness` says that it once ended."""
    rows = journal.execute("SELECT hash FROM events WHERE stream = ? AND seq = ?", (stream, head.seq))
    if not head.seq or (rows and rows[0][0] == head.hash):
        return []
    if rows:
        return [f"{stream}: event {head.seq} is not the one that {witness} names; the chain was rewritten"]
    return [f"{stream}: the tail was cut; {witness} names event {head.seq}, which is gone"]


def _chain_problems(stream: str, chain: list[tuple[Event, str]]) -> Iterator[str]:
    if not chain:
        yield f"{stream}: every event was removed"
    seq, prev = 0, ""
    for event, stored_hash in chain:
        if event.seq != seq + 1:
            yield f"{stream}: event {seq + 1} was removed"
        elif event.prev != prev:
            yield f"{stream}: event {event.seq} is out of order, or follows one that was replaced"
        if event.hash != stored_hash:
            yield f"{stream}: event {event.seq} was edited or moved"
        seq, prev = event.seq, stored_hash


def _blobs_named(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(value.get("blob"), str):
            yield value["blob"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _blobs_named(item)


def _blob_problem(journal: Journal, name: str) -> str | None:
    try:
        with journal.blobs.open(name) as source:
            found = hashlib.file_digest(source, "sha256").hexdigest()
    except Damaged:
        return f"blob {name} is missing"
    return None if found == name else f"blob {name} is damaged"
