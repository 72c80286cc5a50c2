"""Spend by day and model, summed from the ledger's table for those who report on it.

A call without a cost is counted beside the money, never as zero dollars.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from pactrun.journal import Journal, timestamp
from pactrun.models.ledger import Ledger, add_up, midnight


class Amount(NamedTuple):
    known_usd: Decimal = Decimal(0)
    held_usd: Decimal = Decimal(0)
    """Reserved for calls that are in flight or whose cost is unknown. It counts against the cap."""
    calls: int = 0
    unknown: int = 0
    in_flight: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def counted_usd(self) -> Decimal:
        return self.known_usd + self.held_usd


class Day(NamedTuple):
    date: date
    by_model: dict[str, Amount]
    total: Amount


def sum_of(amounts: Iterable[Amount]) -> Amount:
    columns = zip(Amount(), *amounts, strict=True)
    return Amount._make(sum(column) for column in columns)


def days_of(journal: Journal, ledger: Ledger, days: int) -> list[Day]:
    """Oldest first. The sums are the database's, since a record for each call would be too slow."""
    today = date.today()
    open_calls = "SELECT DISTINCT job FROM calls WHERE at >= ? AND open"
    calling = journal.execute(open_calls, (_start_of(today - timedelta(days - 1)),))
    live = Counter(
        (call.at.astimezone().date(), call.model)
        for (job,) in calling
        for call in ledger.of_job(job)
        if call.live
    )
    return [_day(journal, today - timedelta(ago), live) for ago in reversed(range(days))]


def dearest_jobs(journal: Journal, since: date, limit: int) -> list[str]:
    query = "SELECT job FROM calls WHERE at >= ? GROUP BY job ORDER BY sum(counted_usd) DESC LIMIT ?"
    return [job for (job,) in journal.execute(query, (_start_of(since), limit))]


def _start_of(day: date) -> str:
    """Local midnight, as the journal writes a time."""
    return timestamp(midnight(day))


def _day(journal: Journal, day: date, live: Counter[tuple[date, str]]) -> Day:
    rows = journal.execute(
        "SELECT model, group_concat(cost_usd, ' '),"
        " group_concat(CASE WHEN cost_usd IS NULL THEN counted_usd END, ' '),"
        " count(*), count(*) - count(cost_usd),"
        " coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0)"
        " FROM calls WHERE at >= ? AND at < ? GROUP BY model",
        (_start_of(day), _start_of(day + timedelta(1))),
    )
    by_model = {}
    for model, known, held, calls, costless, *tokens in rows:
        in_flight = min(live[day, model], costless)
        by_model[model] = Amount(_money(known), _money(held), calls, costless - in_flight, in_flight, *tokens)
    return Day(day, by_model, sum_of(by_model.values()))


def _money(amounts: str | None) -> Decimal:
    """SQLite would add money as floats."""
    return add_up(map(Decimal, (amounts or "").split()))
