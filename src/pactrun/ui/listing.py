"""Pages of jobs, from the journal's index. A sub-job is listed only under its parent."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pactrun.api import Pact
from pactrun.jobs.store import Listing, Store
from pactrun.models.governor import Governor

WAITING = "state = 'waiting' AND kind != 'sub'"
UNSETTLED = "state = 'running' AND kind != 'sub'"
"""Running or interrupted: the index cannot tell which."""

_MATCHES = (
    "(id LIKE ? ESCAPE '!' OR title LIKE ? ESCAPE '!' OR root LIKE ? ESCAPE '!'"
    " OR id IN (SELECT origin FROM jobs WHERE kind = 'sub'"
    " AND (id LIKE ? ESCAPE '!' OR title LIKE ? ESCAPE '!')))"
)


class Row(NamedTuple):
    listing: Listing
    cost_usd: Decimal | None
    subjobs: list[Listing]


class Page(NamedTuple):
    listings: list[Listing]
    number: int
    last: int
    total: int


def count(store: Store, where: str, parameters: Sequence[str] = ()) -> int:
    return int(store.journal.execute(f"SELECT count(*) FROM jobs WHERE {where}", parameters)[0][0])


def page_of(store: Store, where: str, parameters: Sequence[str], number: int, size: int) -> Page:
    """Newest first. Past the end, it is the last page."""
    total = count(store, where, parameters)
    last = max((total + size - 1) // size, 1)
    number = min(number, last)
    chosen = f"id IN (SELECT id FROM jobs WHERE {where} ORDER BY created DESC LIMIT ? OFFSET ?)"
    return Page(store.listings(chosen, (*parameters, size, (number - 1) * size)), number, last, total)


def search(words: Sequence[str], state: str) -> tuple[str, list[str]]:
    """The condition for jobs in `state`, if one is given, whose id, title or project has each of `words`."""
    conditions, parameters = ["kind != 'sub'"], []
    for word in words:
        literal = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        start, anywhere = f"{literal}%", f"%{literal}%"
        conditions.append(_MATCHES)
        parameters += [start, anywhere, anywhere, start, anywhere]
    if state:
        conditions.append("state = ?")
        parameters.append(state)
    return " AND ".join(conditions), parameters


def rows_of(pact: Pact, listings: Sequence[Listing]) -> list[Row]:
    governor = Governor(pact.store.journal, pact.settings)
    return [
        Row(each, governor.spend(each.job).cost_usd, subjobs_of(pact.store, each.job)) for each in listings
    ]


def subjobs_of(store: Store, job_id: str) -> list[Listing]:
    return store.listings("kind = 'sub' AND origin = ?", (job_id,))[::-1]
