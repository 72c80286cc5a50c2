"""The record of spending: each job's events, and the `calls` table that they fold into.

A reservation counts in full until a settlement says otherwise, so a crash can only overcount.
"""

import fcntl
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, Literal

from msgspec import Struct

from pactrun.core.record import Record
from pactrun.core.text import dollars
from pactrun.journal import Event, Journal, timestamp
from pactrun.models.rates import Usage
from pactrun.settings.locks import is_locked


class Reserved(Record, frozen=True, tag="call.reserved"):
    call: str
    model: str
    usd: Decimal
    tokens: int
    """What counts against the token cap: 0 for a priced model."""
    max_output: int


class Recorded(Struct, frozen=True):
    """A reply that was paid for, under the key that its caller will ask for it by."""

    key: str
    blob: str
    incomplete: Literal["length", "refusal"] | None = None


class Settled(Record, frozen=True, tag="call.settled"):
    """Without a cost the reserved dollars stay counted, and without usage the reserved tokens do."""

    call: str
    cost_usd: Decimal | None
    usage: Usage | None
    reply: Recorded | None = None


class Released(Record, frozen=True, tag="call.released"):
    """The call certainly cost nothing."""

    call: str


_RECORDS: dict[Any, type[Reserved | Settled | Released]] = {
    record.__struct_config__.tag: record for record in (Reserved, Settled, Released)
}


class Call(Struct, frozen=True):
    job: str
    model: str
    at: datetime
    live: bool
    """Still in flight. A call that is not, and has no cost, has an unknown one."""
    counted_usd: Decimal
    counted_tokens: int
    cost_usd: Decimal | None
    input_tokens: int | None
    output_tokens: int | None


class Spend(Struct, frozen=True):
    cost_usd: Decimal | None = Decimal(0)
    """None once any call's cost is unknown."""
    counted_usd: Decimal = Decimal(0)
    """What counts against caps: known costs, and reservations that are open, kept or orphaned."""
    calls: int = 0
    unpriced_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __str__(self) -> str:
        if self.cost_usd is None:
            return f"unknown ({dollars(self.counted_usd)} counted)"
        return dollars(self.counted_usd)


class Tally(Struct, frozen=True):
    """What counts against caps, and the part of it that calls in flight hold."""

    usd: Decimal
    tokens: int
    live_usd: Decimal
    live_tokens: int


def total(calls: Sequence[Call]) -> Spend:
    ended = [call for call in calls if not call.live]
    costs = [call.cost_usd for call in ended if call.cost_usd is not None]
    return Spend(
        cost_usd=add_up(costs) if len(costs) == len(ended) else None,
        counted_usd=add_up(call.counted_usd for call in calls),
        calls=len(ended),
        unpriced_calls=len(ended) - len(costs),
        input_tokens=sum(call.input_tokens or 0 for call in ended),
        output_tokens=sum(call.output_tokens or 0 for call in ended),
    )


def add_up(amounts: Iterable[Decimal]) -> Decimal:
    """The sum, with no trailing zeros."""
    return Decimal(f"{sum(amounts, Decimal(0)).normalize():f}")


def spend_stream(job: str) -> str:
    return f"spend/{job}"


class Ledger:
    def __init__(self, journal: Journal, home: Path) -> None:
        self._journal = journal
        # A call in flight holds a lock here. The kernel drops it with the process, which tells an orphan.
        self._in_flight = home / "calls"
        self._locks: dict[str, IO[bytes]] = {}

    def open(self, job: str, reserved: Reserved) -> None:
        self._in_flight.mkdir(exist_ok=True)
        self._locks[reserved.call] = lock = (self._in_flight / reserved.call).open("wb")
        fcntl.flock(lock, fcntl.LOCK_EX)
        self._append(job, reserved)

    def close(self, job: str, record: Settled | Released) -> None:
        try:
            self._append(job, record)
        finally:
            (self._in_flight / record.call).unlink(missing_ok=True)
            self._locks.pop(record.call).close()

    def of_job(self, job: str) -> list[Call]:
        return self._calls("job = ?", job)

    def since(self, moment: datetime) -> list[Call]:
        return self._calls("at >= ?", timestamp(moment))

    def tally_of_job(self, job: str) -> Tally:
        return self._tally("job = ?", job)

    def tally_since(self, moment: datetime) -> Tally:
        return self._tally("at >= ?", timestamp(moment))

    def recorded(self, job: str, key: str) -> tuple[Call, Recorded] | None:
        rows = self._journal.execute(
            "SELECT id, blob, incomplete FROM calls WHERE job = ? AND key = ? ORDER BY at LIMIT 1", (job, key)
        )
        return (self._calls("id = ?", rows[0][0])[0], Recorded(key, *rows[0][1:])) if rows else None

    def rebuild(self) -> None:
        """Make the table again from the events."""
        with self._journal.transaction():
            self._journal.execute("DELETE FROM calls")
            for (stream,) in self._journal.execute("SELECT stream FROM streams WHERE stream LIKE 'spend/%'"):
                for event in self._journal.read(stream):
                    self._apply(event, event.decode(_RECORDS[event.type]))

    def _append(self, job: str, record: Reserved | Settled | Released) -> None:
        with self._journal.transaction():
            [event] = self._journal.append(spend_stream(job), record)
            self._apply(event, record)

    def _apply(self, event: Event, record: Record) -> None:
        execute = self._journal.execute
        match record:
            case Reserved():
                job = event.stream.partition("/")[2]
                execute(
                    "INSERT INTO calls (id, job, model, at, open, counted_usd, counted_tokens)"
                    " VALUES (?, ?, ?, ?, 1, ?, ?)",
                    (record.call, job, record.model, event.at, str(record.usd), record.tokens),
                )
            case Released():
                execute("DELETE FROM calls WHERE id = ?", (record.call,))
            case Settled(usage=usage, reply=reply):
                execute(
                    "UPDATE calls SET open = 0, cost_usd = ?2, counted_usd = coalesce(?2, counted_usd),"
                    " input_tokens = ?3, output_tokens = ?4, key = ?5, blob = ?6, incomplete = ?7,"
                    " counted_tokens = CASE counted_tokens WHEN 0 THEN 0"
                    " ELSE coalesce(?3 + ?4, counted_tokens) END WHERE id = ?1",
                    (
                        record.call,
                        None if record.cost_usd is None else str(record.cost_usd),
                        *((usage.input_tokens, usage.output_tokens) if usage else (None, None)),
                        *((reply.key, reply.blob, reply.incomplete) if reply else (None, None, None)),
                    ),
                )

    def _calls(self, condition: str, value: str) -> list[Call]:
        rows = self._journal.execute(
            "SELECT id, job, model, at, open, counted_usd, counted_tokens, cost_usd, input_tokens,"
            f" output_tokens FROM calls WHERE {condition} ORDER BY at",
            (value,),
        )
        return [
            Call(
                job,
                model,
                datetime.fromisoformat(at),
                bool(is_open) and not self._orphaned(call),
                Decimal(usd),
                tokens,
                None if cost is None else Decimal(cost),
                inputs,
                outputs,
            )
            for call, job, model, at, is_open, usd, tokens, cost, inputs, outputs in rows
        ]

    def _tally(self, condition: str, value: str) -> Tally:
        """This runs before every call, so it builds a record only for the few that are open."""
        # SQLite would add money as floats.
        [(amounts, tokens)] = self._journal.execute(
            f"SELECT group_concat(counted_usd, ' '), sum(counted_tokens) FROM calls WHERE {condition}",
            (value,),
        )
        live = [call for call in self._calls(f"open AND {condition}", value) if call.live]
        return Tally(
            add_up(map(Decimal, (amounts or "").split())),
            tokens or 0,
            add_up(call.counted_usd for call in live),
            sum(call.counted_tokens for call in live),
        )

    def _orphaned(self, call: str) -> bool:
        if self._journal.in_flight_elsewhere(call) or is_locked(self._in_flight / call):
            return False
        (self._in_flight / call).unlink(missing_ok=True)
        # The lock is also gone when the call has ended since its row was read.
        return bool(self._journal.execute("SELECT 1 FROM calls WHERE id = ? AND open", (call,)))


def midnight(day: date) -> datetime:
    """The start of a local day, which is when a day's spending begins."""
    return datetime.combine(day, time()).astimezone()
