"""Jobs that were refused or failed. Each stays in the inbox until somebody dismisses it."""

from contextlib import suppress

from pactrun.core.record import Record
from pactrun.jobs.index import DISMISSED, Which
from pactrun.jobs.store import Store
from pactrun.journal import Conflict

UNREAD = Which(states=("refused", "failed"), unread=True)


class Dismissed(Record, frozen=True, tag="job.dismissed"):
    pass


def dismiss(store: Store, job_id: str, *, and_older: bool = False) -> None:
    """`and_older` takes in those that ended before it, and so none that the page did not count."""
    unread = store.listings(UNREAD)
    for named in (each for each in unread if each.job == job_id):
        with suppress(Conflict), store.journal.transaction():
            for each in unread if and_older else [named]:
                if each.updated <= named.updated:
                    store.journal.append(DISMISSED + each.job, Dismissed(), after=0)
