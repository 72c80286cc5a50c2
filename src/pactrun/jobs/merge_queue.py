"""What has landed at each destination, in order.

A job makes its entry as its commit begins, so whoever sees the commit also finds the entry. An entry whose
commit was rolled back does no harm: a peer's check that fails on the base too is not held against a job.
"""

import os
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.change import Change, accumulate
from pactrun.core.digest import digest
from pactrun.core.record import Record
from pactrun.core.text import clip
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store

_LONGEST_INTENT = 2_000
_MOST_TOLD = 3


class Entry(Record, frozen=True, tag="queue.entered"):
    job: str
    title: str
    intent: str
    """What its contract asked for, in the steps that this landing has."""
    checks: tuple[Criterion, ...]
    paths: tuple[str, ...]
    landing: int
    """How many landings the job had before this one."""


def stream_of(created: r.Created) -> str:
    destination = f"branch {created.branch}" if created.branch else f"tree {created.root}"
    if created.parent:
        return f"queue/{created.parent}"
    return f"queue/{digest(os.fsencode(f'{created.project} {destination}'))[:32]}"


def joining(store: Store, created: r.Created) -> r.Created:
    """A new job must pass the checks of whatever lands at its destination from now on."""
    return replace(created, queue_from=store.journal.head(stream_of(created)).seq)


def enter(store: Store, job: Job) -> None:
    steps = [job.contract.steps[at] for at in job.work.unlanded]
    # Also those that are not due yet, since a step that has landed may be what makes one pass.
    lasting = (check for step in job.contract.steps for check in step.criteria if check.lasts)
    checks = (*lasting, *job.contract.criteria)
    entry = Entry(
        job.id,
        job.contract.title,
        clip("\n".join(step.text for step in steps), _LONGEST_INTENT),
        tuple(dict.fromkeys(check for check in checks if check.command)),
        tuple(change.path for change in job.plan.pending),
        len(job.plan.landings),
    )
    store.journal.append(stream_of(job.created), entry)


def entries(store: Store, created: r.Created, after: int) -> dict[int, Entry]:
    """By their place in the queue."""
    return {event.seq: event.decode(Entry) for event in store.journal.read(stream_of(created), after=after)}


def others(store: Store, job: Job, after: int | None) -> dict[int, Entry]:
    """The entries of other jobs. With no `after`, the job is from before there was a queue."""
    found = {} if after is None and not job.created.parent else entries(store, job.created, after or 0)
    return {place: entry for place, entry in found.items() if entry.job != job.id}


def changes_of(store: Store, landed: Iterable[Entry]) -> dict[str, Change]:
    """For sub-jobs, which land once each."""
    net: dict[str, Change] = {}
    for entry in landed:
        accumulate(net, store.load(entry.job).plan.whole)
    return net


def since_its_first_base(store: Store, job: Job) -> list[Entry]:
    """The landings that the job's agent may not have seen."""
    return list(others(store, job, job.proof.queue_at_start).values())


def account(landed: Sequence[Entry]) -> str:
    """For an agent whose work has to fit theirs."""
    told = (f"Job {each.job}, {each.title}:\n{each.intent}" for each in landed[-_MOST_TOLD:])
    lead = "These other jobs have landed since you began. Their work must stay, so make yours fit it."
    return "\n\n".join([lead, *told]) if landed else ""


def new_peers(job: Job, news: dict[int, Entry]) -> tuple[r.Peer, ...]:
    """Each check is borrowed once, however many jobs have it."""
    known = {check for peer in job.proof.peers for check in peer.checks}
    peers = []
    for entry in news.values():
        if entry.job == job.created.origin:
            continue  # This job's contract takes the place of that one's.
        if checks := tuple(check for check in entry.checks if check not in known):
            known.update(checks)
            peers.append(r.Peer(entry.job, entry.title, checks))
    return tuple(peers)
