"""The one state machine behind every consequential change.

    intent → preview → approval of that exact plan → authority → commit → read-back

Invariants:

- An approval names a plan hash and the state that the plan rests on. A new preview ends it.
- A commit begins only with authority that is live and is for that plan on that state.
- Authority is spent when the commit begins, so a rollback needs a new approval.
- A commit that has begun can only finish or roll back. It cannot be denied or go stale.
"""

from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from pactrun.core.errors import PactError
from pactrun.core.record import Record

AUTHORITY_LASTS = timedelta(minutes=15)
"""How long a job's approval to land holds."""


class State(StrEnum):
    INTENDED = "intended"
    PREVIEWED = "previewed"
    APPROVED = "approved"
    STALE = "stale"
    DENIED = "denied"
    COMMITTING = "committing"
    COMMITTED = "committed"
    ROLLED_BACK = "rolled_back"
    READ_BACK = "read_back"


class Previewed(Record, frozen=True, tag="plan.previewed"):
    plan_hash: str
    basis: str


class Approved(Record, frozen=True, tag="plan.approved"):
    plan_hash: str
    basis: str
    by: str
    expires: datetime


class Revoked(Record, frozen=True, tag="plan.revoked"):
    reason: str


class Denied(Record, frozen=True, tag="plan.denied"):
    by: str


class WentStale(Record, frozen=True, tag="plan.stale"):
    changed: tuple[str, ...]


class CommitBegan(Record, frozen=True, tag="commit.began"):
    """The intent to commit. `basis` is the state that was really found, just now."""

    plan_hash: str
    basis: str


class Committed(Record, frozen=True, tag="commit.finished"):
    pass


class RolledBack(Record, frozen=True, tag="commit.rolled_back"):
    reason: str


class ReadBack(Record, frozen=True, tag="commit.read_back"):
    mismatches: tuple[str, ...]


Move = Previewed | Approved | Revoked | Denied | WentStale | CommitBegan | Committed | RolledBack | ReadBack

_OPEN: dict[type[Move], State] = {Previewed: State.PREVIEWED, Denied: State.DENIED}

TRANSITIONS: dict[State, dict[type[Move], State]] = {
    State.INTENDED: _OPEN,
    State.PREVIEWED: {**_OPEN, Approved: State.APPROVED, WentStale: State.STALE},
    State.APPROVED: {
        **_OPEN,
        Revoked: State.PREVIEWED,
        WentStale: State.STALE,
        CommitBegan: State.COMMITTING,
    },
    State.STALE: _OPEN,
    State.COMMITTING: {Committed: State.COMMITTED, RolledBack: State.ROLLED_BACK},
    State.ROLLED_BACK: _OPEN,
    State.COMMITTED: {ReadBack: State.READ_BACK},
    State.READ_BACK: {},
    State.DENIED: {},
}


class IllegalMove(PactError):
    """The table has no such transition."""

    code = "illegal_move"


class NoAuthority(PactError):
    """The move is for another plan or another state, or its authority has expired."""

    code = "no_authority"


class Transaction(Struct, frozen=True):
    state: State = State.INTENDED
    plan_hash: str | None = None
    basis: str | None = None
    approval: Approved | None = None
    mismatches: tuple[str, ...] = ()

    def has_authority(self, now: datetime) -> bool:
        return self.state is State.APPROVED and self.approval is not None and now < self.approval.expires

    def apply(self, move: Move, at: datetime) -> "Transaction":
        state = TRANSITIONS[self.state].get(type(move))
        if state is None:
            raise IllegalMove(f"{move.__struct_config__.tag} cannot happen to a plan that is {self.state}.")
        match move:
            case Previewed():
                return Transaction(state, move.plan_hash, move.basis)
            case Approved():
                self._require_this_plan(move)
                return replace(self, state=state, approval=move)
            case CommitBegan():
                self._require_this_plan(move)
                if not self.has_authority(at):
                    raise NoAuthority("The approval has expired. Approve the plan again.")
                return replace(self, state=state)
            case Committed():
                return replace(self, state=state)
            case ReadBack():
                return replace(self, state=state, mismatches=move.mismatches)
            case _:
                return replace(self, state=state, approval=None)

    def _require_this_plan(self, move: Approved | CommitBegan) -> None:
        if move.plan_hash != self.plan_hash:
            raise NoAuthority(f"Plan {move.plan_hash[:12]} is not the plan that was previewed.")
        if move.basis != self.basis:
            raise NoAuthority("The state that the plan rests on is not the state that was previewed.")
