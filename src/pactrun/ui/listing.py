"""Pages of jobs, from the journal's index. A sub-job is listed only under its parent."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pactrun.api import Pact
from pactrun.jobs.store import Listing, Store
from pactrun.models.governor import Governor

WAITING = "state = 'waiting' AND kind != 'sub'"
UNSETTLED = "state = 'running' AND kind != 'sub'"
"""Running or interrupted: the index cannot tell which."""

_PROJECT_NAME = "substr(root, length(rtrim(root, replace(root, '/', ''))) + 1)"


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
        like, literal, anything = _pattern(word)
        start, anywhere = literal + anything, anything + literal + anything
        # The whole path is tried first because that is cheaper. Alone, "home" would match every job.
        project = "root" if "/" in word else _PROJECT_NAME
        conditions.append(
            f"(id {like} OR title {like} OR (root {like} AND {project} {like})"
            f" OR id IN (SELECT origin FROM jobs WHERE kind = 'sub' AND (id {like} OR title {like})))"
        )
        parameters += [start, anywhere, anywhere, anywhere, start, anywhere]
    if state:
        conditions.append("state = ?")
        parameters.append(state)
    return " AND ".join(conditions), parameters


def _pattern(word: str) -> tuple[str, str, str]:
    """An operator, `word` as its literal in either case, and its wildcard. LIKE folds only ASCII."""
    if word.isascii():
        return "LIKE ? ESCAPE '!'", re.sub("[!%_]", r"!\g<0>", word), "%"
    classes = (f"[{each}{each.swapcase()[0]}]" if each.isalpha() or each in "*?[" else each for each in word)
    return "GLOB ?", "".join(classes), "*"


def rows_of(pact: Pact, listings: Sequence[Listing]) -> list[Row]:
    governor = Governor(pact.store.journal, pact.settings)
    return [
        Row(each, governor.spend(each.job).cost_usd, subjobs_of(pact.store, each.job)) for each in listings
    ]


def subjobs_of(store: Store, job_id: str) -> list[Listing]:
    return store.listings("kind = 'sub' AND origin = ?", (job_id,))[::-1]
