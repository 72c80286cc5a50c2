"""The caps, and the only way to spend under them: reserve the worst case, then settle.

A reservation is checked and written in one transaction, so no number of processes can pass a cap together.

The worst case is a token for each byte of the request at the dearest input rate, plus the whole output limit.
Near a cap the output limit is lowered, down to 256 tokens. A reply that reaches a lowered limit is paid for
and discarded. A call waits up to two minutes if only other calls' reservations are in its way.
"""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.record import Record
from pactrun.journal import Journal
from pactrun.models.caps import Cap, Demand, tightest
from pactrun.models.ledger import (
    Call,
    Ledger,
    Recorded,
    Released,
    Reserved,
    Settled,
    Spend,
    add_up,
    midnight,
    total,
)
from pactrun.models.rates import Usage
from pactrun.settings.config import parse_config
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings

BUDGET_STREAM = "budget"
WAIT_SECONDS = 120.0
"""How long a call waits for other calls to give back what they reserved."""
_POLL_SECONDS = 0.05
_AMPLE_OUTPUT = 16_000  # A call that is allowed this much does not wait for more.

K = TypeVar("K")


class Account(Struct, frozen=True):
    """Who pays."""

    job: str
    budget: Decimal


class Reservation(Struct, frozen=True):
    call: str
    job: str
    demand: Demand
    max_output: int
    lowered_by: Cap | None


class Report(Struct, frozen=True):
    """Days are local and newest first. Jobs and models are dearest first."""

    total: Spend
    by_day: dict[date, Spend]
    by_job: dict[str, Spend]
    by_model: dict[str, Spend]


class DailyCapSet(Record, frozen=True, tag="budget.set"):
    usd: Decimal
    config: Decimal | None
    """What the user's config said then. If it says otherwise now, that is the later choice."""


class Governor:
    def __init__(self, journal: Journal, settings: Settings) -> None:
        self._journal = journal
        self._settings = settings
        self.ledger = Ledger(journal, settings.home)

    def daily_cap(self) -> Decimal:
        return self._daily_cap()[0]

    def daily_cap_override(self) -> str | None:
        """The variable or project file that decides the daily cap here, if `set_daily_cap` does not."""
        return self._daily_cap()[1]

    def set_daily_cap(self, usd: Decimal) -> None:
        if not usd.is_finite() or usd < 0:
            raise UsageError(f'"{usd}" is not an amount of US dollars. Write 2 or 0.50.')
        self._journal.append(BUDGET_STREAM, DailyCapSet(usd, self._users_config))

    def left_today(self) -> Decimal:
        return max(self.daily_cap() - self.today().counted_usd, Decimal(0))

    def today(self) -> Spend:
        return total(self.ledger.since(midnight(date.today())))

    def spend(self, job: str) -> Spend:
        return total(self.ledger.of_job(job))

    def report(self, days: int = 30) -> Report:
        calls = self.ledger.since(midnight(date.today() - timedelta(days=days - 1)))
        return Report(
            total(calls),
            dict(sorted(_grouped(calls, lambda call: call.at.astimezone().date()).items(), reverse=True)),
            _grouped(calls, lambda call: call.job),
            _grouped(calls, lambda call: call.model),
        )

    def has_room(self, account: Account, demand: Demand) -> bool:
        """Whether `demand` would be allowed ample output now. Only `reserve` makes a promise."""
        return tightest(self._caps(account), demand)[0] >= min(demand.max_output, _AMPLE_OUTPUT)

    def reserve(
        self, account: Account, demand: Demand, *, tick: Callable[[], None], notice: Callable[[str], None]
    ) -> Reservation:
        """Hold the worst case of `demand`, with a lower output limit if need be, or raise CapReached."""
        deadline = time.monotonic() + WAIT_SECONDS
        announced = False
        while not (reservation := self._try(account, demand, may_wait=time.monotonic() < deadline)):
            if not announced:
                notice("Waiting for other model calls to give back the money that they reserved.")
                announced = True
            tick()
            time.sleep(_POLL_SECONDS)
        return reservation

    def settle(self, reservation: Reservation, usage: Usage | None, reply: Recorded | None) -> None:
        """Count what the call cost. If that is unknown, the reservation stays counted."""
        price = reservation.demand.price
        cost = usage.reported_usd if usage else None
        if cost is None and usage and price:
            cost = price.cost(usage)
        elif cost is None and price and not reservation.demand.worst_usd(reservation.max_output):
            cost = Decimal(0)  # No usage could have made it more.
        cost = None if cost is None else add_up([cost])
        self.ledger.close(reservation.job, Settled(reservation.call, cost, usage, reply))

    def release(self, reservation: Reservation) -> None:
        """Give back the reservation of a call that certainly cost nothing."""
        self.ledger.close(reservation.job, Released(reservation.call))

    @contextmanager
    def unmetered(self, job: str, model: str, usage: Callable[[], Usage | None]) -> Iterator[None]:
        """Count the body as one call of unknown cost, which Pact does not carry and no cap can hold."""
        call = os.urandom(8).hex()
        self.ledger.open(job, Reserved(call, model, Decimal(0), 0, 0))
        try:
            yield
        finally:
            self.ledger.close(job, Settled(call, None, usage()))

    def _try(self, account: Account, demand: Demand, *, may_wait: bool) -> Reservation | None:
        with self._journal.transaction():
            caps = self._caps(account)
            output, cap = tightest(caps, demand)
            later, lasting_cap = tightest(caps, demand, patiently=True)
            if later < demand.least:
                raise lasting_cap.refusal(demand)
            if may_wait and output < min(later, _AMPLE_OUTPUT):
                return None
            if output < demand.least:
                raise cap.refusal(demand)
            call = os.urandom(8).hex()
            usd, tokens = demand.worst_usd(output), demand.worst_tokens(output)
            self.ledger.open(account.job, Reserved(call, demand.model, usd, tokens, output))
        return Reservation(call, account.job, demand, output, cap if output < demand.max_output else None)

    def _caps(self, account: Account) -> list[Cap]:
        """The daily cap is first, so that it is the one named when no job's budget would help."""
        day, job = self.ledger.tally_since(midnight(date.today())), self.ledger.tally_of_job(account.job)
        daily_cap, override = self._daily_cap()
        token_cap = self._settings.get("token_cap")
        resume = f"pact resume {account.job}"
        raise_day = f"Raise daily_cap in {override}" if override else "Raise it with pact budget set N"
        raise_tokens = f"Raise token_cap or give the model a price, then run: {resume}"
        return [
            Cap("day", daily_cap, day.usd, day.live_usd, f"{raise_day}, then run: {resume}"),
            Cap("job", account.budget, job.usd, job.live_usd, f"Raise it with: {resume} --budget N"),
            Cap("tokens", Decimal(token_cap), Decimal(job.tokens), Decimal(job.live_tokens), raise_tokens),
        ]

    def _daily_cap(self) -> tuple[Decimal, str | None]:
        """`pact budget set` stands in for the user's config, except that no project can raise it."""
        settings = self._settings
        cap: Decimal = settings.get("daily_cap")
        if settings.environ.get("PACT_DAILY_CAP"):
            return cap, "the environment (PACT_DAILY_CAP)"
        asked = self._projects_config
        latest = self._journal.read(BUDGET_STREAM, after=self._journal.head(BUDGET_STREAM).seq - 1)
        if latest and (chosen := latest[-1].decode(DailyCapSet)).config == self._users_config:
            cap = chosen.usd if asked is None else min(chosen.usd, asked)
        return cap, str(settings.project_config) if cap == asked else None

    @cached_property
    def _users_config(self) -> Decimal | None:
        path = self._settings.home / "config.toml"
        return parse_config(path, read_text(path)).get("daily_cap") if path.exists() else None

    @cached_property
    def _projects_config(self) -> Decimal | None:
        path = self._settings.project_config
        return parse_config(path, self._settings.project_text).get("daily_cap") if path else None


def _grouped(calls: Sequence[Call], by: Callable[[Call], K]) -> dict[K, Spend]:
    groups = defaultdict(list)
    for call in calls:
        groups[by(call)].append(call)
    totals = [(name, total(group)) for name, group in groups.items()]
    return dict(sorted(totals, key=lambda pair: pair[1].counted_usd, reverse=True))
