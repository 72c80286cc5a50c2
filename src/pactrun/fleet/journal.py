"""The fleet's journal, which also knows whose turn each job is in, and what its steps print."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from pactrun.core.errors import PactError, UsageError
from pactrun.fleet.schema import migrate
from pactrun.journal import Journal
from pactrun.settings.places import make_home
from pactrun.settings.sources import Settings


class Fenced(PactError):
    """The turn is over for good. It is no Conflict, which a caller may answer by reading and trying again."""

    code = "fenced"


class _Turn(NamedTuple):
    job: str
    epoch: int
    patience: float


class Output(NamedTuple):
    position: int
    seq: int
    """Of the event that it follows."""
    data: bytes


class FleetJournal(Journal):
    def __init__(self, settings: Settings) -> None:
        if not (url := settings.get("fleet_database")):
            raise UsageError(
                "No fleet is configured. Set PACT_FLEET_DATABASE, or fleet_database in"
                f" {settings.home / 'config.toml'}, to postgresql://user@host/database."
            )
        # A folder of its own: a journal deletes the blob files that it does not know.
        super().__init__(make_home(settings.home) / "fleet", url=url)
        self._turn: _Turn | None = None
        try:
            migrate(self)
        except PactError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """In a turn, every write is fenced: to the job, to its sub-jobs and to its spending alike."""
        with super().transaction():
            self.require_turn()
            yield

    def require_turn(self) -> None:
        """Raise Fenced if this journal had a turn, and a later one has begun."""
        if not self._turn:
            return
        job, epoch, patience = self._turn
        # Whoever freezes in this transaction holds up all writers, so the server ends it after `patience`.
        [(current, _)] = self.execute(
            "SELECT epoch, set_config('idle_in_transaction_session_timeout', ?, true)"
            " FROM fleet_turns WHERE job = ?",
            (f"{patience * 1000:.0f}", job),
        )
        if current != epoch:
            raise Fenced(f"Another worker has taken job {job}.")

    def begin_turn(self, job: str, epoch: int, dispatched: datetime, patience: float) -> None:
        """Call it in the transaction that starts `epoch`. A worker that slept on its dispatch is refused."""
        begun = self.execute(
            "INSERT INTO fleet_turns VALUES (?1, ?2, ?3, clock_timestamp() + make_interval(secs => ?4),"
            " ARRAY(SELECT id FROM calls WHERE job = ?1 AND open = 1))"
            " ON CONFLICT (job) DO UPDATE SET epoch = excluded.epoch, dispatched = excluded.dispatched,"
            " until = excluded.until, orphans = excluded.orphans"
            " WHERE fleet_turns.dispatched <= excluded.dispatched RETURNING 1",
            (job, epoch, dispatched, patience),
        )
        if not begun:
            raise Fenced(f"Another worker has taken job {job}.")
        self.execute("DELETE FROM fleet_output WHERE at < now() - interval '10 minutes'")
        self._turn = _Turn(job, epoch, patience)

    def vouch(self, job: str, epoch: int, seconds: float) -> None:
        """Say that the turn is alive for `seconds` more, or with 0 that it is over."""
        self.execute(
            "UPDATE fleet_turns SET until = now() + make_interval(secs => ?) WHERE job = ? AND epoch = ?",
            (seconds, job, epoch),
        )

    def is_held(self, job: str) -> bool:
        """Whether a live worker has the job or, for a sub-job, its parent."""
        return bool(
            self.execute(
                "SELECT 1 FROM fleet_turns WHERE until > clock_timestamp()"
                " AND job IN (?1, (SELECT origin FROM jobs WHERE id = ?1 AND kind = 'sub'))",
                (job,),
            )
        )

    def in_flight_elsewhere(self, call: str) -> bool:
        return bool(
            self.execute(
                "SELECT 1 FROM calls JOIN fleet_turns USING (job)"
                " WHERE id = ? AND until > clock_timestamp() AND id <> ALL (orphans)",
                (call,),
            )
        )

    def add_output(self, job: str, seq: int, data: bytes) -> None:
        """Dropped once the turn is over. It fences itself, to keep off the lock that transactions take."""
        assert self._turn
        self.execute(
            "INSERT INTO fleet_output (job, seq, data)"
            " SELECT job, ?, ? FROM fleet_turns WHERE job = ? AND epoch = ?",
            (seq, data, job, self._turn.epoch),
        )

    def output(self, job: str, after: int) -> list[Output]:
        """The pieces beyond the position `after`."""
        rows = self.execute(
            "SELECT position, seq, data FROM fleet_output WHERE job = ? AND position > ? ORDER BY position",
            (job, after),
        )
        return [Output(*row) for row in rows]
