"""Plans in the journal. Each is a stream, and its state is the core transaction folded over it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pactrun.apps.effects import Recording
from pactrun.apps.errors import Problem
from pactrun.apps.principals import Caller
from pactrun.apps.values import Row
from pactrun.apps.wording import Effect
from pactrun.core import transaction as tx
from pactrun.core.digest import canonical_digest
from pactrun.core.errors import Damaged, UsageError
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.journal import Event, Streams, timestamp
from pactrun.journal.audit import audit_stream

PLAN_VERSION = 2
_ENDED_WITHOUT_EFFECT = (tx.State.STALE, tx.State.DENIED, tx.State.ROLLED_BACK)
COMMITTED = (tx.State.COMMITTED, tx.State.READ_BACK)
OPEN = (tx.State.PREVIEWED, tx.State.APPROVED)
GROUPS = {"open": OPEN, "ended": (*COMMITTED, *_ENDED_WITHOUT_EFFECT)}
_PAGE = 30


class Proposed(Record, frozen=True, tag="plan.proposed"):
    """All that the approver is shown. Its canonical digest is the plan hash."""

    v: int
    id: str
    operation: str
    title: str
    input: dict[str, str]
    by: str
    person: str | None
    at: datetime
    effects: list[Effect]
    guarantees: list[str]
    postconditions: list[str]
    step_up: bool
    reverses: str | None
    basis: str
    """A keyed hash of the real input, the rules, and every row that was read or changed."""

    @property
    def hash(self) -> str:
        return canonical_digest(msgspec.json.decode(msgspec.json.encode(self)))


class EncryptedPart(Struct, frozen=True):
    """What is kept of a plan outside the journal, encrypted."""

    plan: str
    input: Row
    rules: list[Any]
    recording: Recording
    to_reverse: Recording | None = None
    v: int = PLAN_VERSION


class SteppedUp(Record, frozen=True, tag="plan.stepped_up"):
    passkey: str


class Applied(Record, frozen=True, tag="commit.applied"):
    """The effects with their real keys and times."""

    effects: list[Effect]


class Signed(Record, frozen=True, tag="plan.receipt"):
    envelope: dict[str, Any]


_RECORDS: dict[Any, Any] = {
    kind.__struct_config__.tag: kind for kind in (Proposed, SteppedUp, Applied, Signed, *get_args(tx.Move))
}


class Plan(Struct, frozen=True):
    proposed: Proposed
    transaction: tx.Transaction = tx.Transaction()
    seq: int = 1
    passkey: str | None = None
    reasons: tuple[str, ...] = ()
    """Why it went stale, or was rolled back, revoked or denied."""
    applied: list[Effect] = []
    committed_at: datetime | None = None
    envelope: dict[str, Any] | None = None

    @property
    def id(self) -> str:
        return self.proposed.id

    @property
    def stream(self) -> str:
        return f"plan/{self.id}"

    @property
    def state(self) -> tx.State:
        return self.transaction.state

    def status(self, now: datetime) -> str:
        if self.state is tx.State.APPROVED and not self.transaction.has_authority(now):
            return "expired"
        if self.state is tx.State.PREVIEWED and self.reasons:
            return "revoked"
        return "committed" if self.state in COMMITTED else self.state.value

    def visible_to(self, caller: Caller) -> bool:
        involved = caller.may_approve or caller.name in (self.proposed.by, self.proposed.person)
        return involved and caller.may_use(self.proposed.operation)

    def needs_step_up(self, approver: Caller) -> bool:
        """A click proves nothing if the agent may be driving this very person's browser."""
        return self.proposed.step_up or approver.name == self.proposed.person

    def after(self, record: Record, event: Event) -> "Plan":
        plan = replace(self, seq=event.seq)
        if isinstance(record, tx.Move):
            plan = replace(plan, transaction=self.transaction.apply(record, event.time), reasons=())
        match record:
            case tx.WentStale():
                return replace(plan, reasons=record.changed)
            case tx.RolledBack() | tx.Revoked():
                return replace(plan, reasons=(record.reason,), passkey=None)
            case tx.Denied():
                return replace(plan, reasons=(f"Denied by {record.by}.",))
            case SteppedUp():
                return replace(plan, passkey=record.passkey)
            case Applied():
                return replace(plan, applied=record.effects, committed_at=event.time)
            case Signed():
                return replace(plan, envelope=record.envelope)
        return plan


def create(journal: Streams, proposed: Proposed, ciphertext: str) -> Plan:
    plan = Plan(proposed)
    journal.append(plan.stream, proposed, after=0)
    journal.execute(
        "INSERT INTO pact_plans VALUES (?, ?, ?, ?, ?, ?)",
        (plan.id, proposed.by, proposed.operation, plan.state.value, timestamp(proposed.at), ciphertext),
    )
    return record(journal, plan, tx.Previewed(proposed.hash, proposed.basis))


def record(journal: Streams, plan: Plan, *records: Record) -> Plan:
    """Journal and fold. If the state machine refuses, the error rolls back the caller's transaction."""
    for each, event in zip(records, journal.append(plan.stream, *records, after=plan.seq), strict=True):
        plan = plan.after(each, event)
    journal.execute("UPDATE pact_plans SET state = ? WHERE id = ?", (plan.state.value, plan.id))
    if plan.state in _ENDED_WITHOUT_EFFECT:
        keep_encrypted(journal, plan, None)
    return plan


def load(journal: Streams, plan_id: str, caller: Caller) -> Plan:
    """A plan that `caller` may not see does not exist. Nothing is built on a broken chain."""
    missing = Problem("not_found", f'There is no plan "{one_line(plan_id, 40)}" of yours.')
    if not plan_id.isalnum() or not journal.head(f"plan/{plan_id}").seq:
        raise missing
    events, problems = audit_stream(journal, f"plan/{plan_id}")
    if problems:
        raise Damaged(f"The journal is damaged: {problems[0]}.")
    plan = Plan(events[0].decode(Proposed))
    require_readable(plan_id, plan.proposed.v, events)
    if not plan.visible_to(caller):
        raise missing
    for event in events[1:]:
        plan = plan.after(event.decode(_RECORDS[event.type]), event)
    return plan


def require_readable(plan_id: str, version: int, events: Sequence[Event] = ()) -> None:
    if version > PLAN_VERSION or any(event.type not in _RECORDS for event in events):
        raise UsageError(f"Plan {plan_id} was made by a newer Pact. Upgrade Pact.")


def read_encrypted(journal: Streams, plan: Plan) -> str | None:
    rows = journal.execute("SELECT encrypted FROM pact_plans WHERE id = ?", (plan.id,))
    return rows[0][0] if rows else None


def keep_encrypted(journal: Streams, plan: Plan, ciphertext: str | None) -> None:
    journal.execute("UPDATE pact_plans SET encrypted = ? WHERE id = ?", (ciphertext, plan.id))


def reversal_of(journal: Streams, plan_id: str) -> str | None:
    """The id of the committed plan that reversed this one, unless that was reversed in its turn."""
    rows = journal.execute(
        "SELECT later.id FROM pact_plans earlier"
        " JOIN pact_plans later ON later.operation = earlier.operation AND later.created > earlier.created"
        " JOIN events ON stream = 'plan/' || later.id AND seq = 1"
        " WHERE earlier.id = ? AND later.state IN (?, ?) AND data LIKE ? ORDER BY later.created DESC LIMIT 1",
        (plan_id, *(state.value for state in COMMITTED), f'%"reverses":"{plan_id}","basis"%'),
    )
    return rows[0][0] if rows and not reversal_of(journal, rows[0][0]) else None


class Page(Struct, frozen=True):
    plans: list[Plan]
    older: int
    """How many more there are after the last of these."""


def listed(journal: Streams, caller: Caller, group: str | None, before: str | None) -> Page:
    """The newest plans of one of the `GROUPS`, or of all, that are older than the plan `before`."""
    conditions, values = ["1 = 1"], list[str]()
    if group:
        if group not in GROUPS:
            raise Problem("bad_request", f"`state` is {' or '.join(GROUPS)}.")
        conditions.append(f"state IN ({', '.join('?' * len(GROUPS[group]))})")
        values += [state.value for state in GROUPS[group]]
    if before:
        conditions.append("(created, id) < (?, ?)")
        values += [timestamp(load(journal, before, caller).proposed.at), before]
    if not caller.may_approve:
        conditions.append("proposer = ?")
        values.append(caller.name)
    if caller.operations is not None:
        conditions.append(f"operation IN ({', '.join(['?'] * len(caller.operations)) or 'NULL'})")
        values += caller.operations
    chosen = f"FROM pact_plans WHERE {' AND '.join(conditions)}"
    rows = journal.execute(f"SELECT id {chosen} ORDER BY created DESC, id DESC LIMIT {_PAGE}", values)
    [(total,)] = journal.execute(f"SELECT count(*) {chosen}", values)
    return Page([load(journal, plan_id, caller) for (plan_id,) in rows], max(total - _PAGE, 0))


def authorised(journal: Streams, caller: Caller) -> list[Plan]:
    """The plans that `caller` could commit now."""
    rows = journal.execute(
        "SELECT id, operation FROM pact_plans WHERE proposer = ? AND state = 'approved'", (caller.name,)
    )
    plans = (load(journal, plan_id, caller) for plan_id, operation in rows if caller.may_use(operation))
    return [plan for plan in plans if plan.transaction.has_authority(datetime.now(UTC))]
