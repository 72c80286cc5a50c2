"""The commit. The effects, their events and the idempotency record are one database transaction.

So after a crash, a plan is either committed or still approved, and the journal says which.
"""

from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.approving import refuse_stale
from pactrun.apps.capture import capture_for
from pactrun.apps.effects import Recording
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import writing
from pactrun.apps.masking import Shown
from pactrun.apps.plans import Applied, Plan
from pactrun.apps.principals import Caller
from pactrun.apps.receipts import read_back
from pactrun.apps.wording import describe
from pactrun.core import transaction as tx
from pactrun.journal import Streams, timestamp

_WITHOUT_AUTHORITY = {
    "previewed": "Nobody has approved the plan yet.",
    "expired": "The approval has expired. Ask for another.",
    "revoked": "The approval was revoked.",
    "denied": "The plan was denied.",
}


def commit(app: Application, caller: Caller, plan_id: str, plan_hash: str, key: str) -> Plan:
    connection = app.engine.connect()
    try:
        with writing(connection) as journal:
            plan = plans.load(journal, plan_id, caller)
            _require_own(plan, caller, plan_hash)
            _require_unused(journal, caller, key, plan)
            if refusal := _WITHOUT_AUTHORITY.get(plan.status(datetime.now(UTC))):
                raise Problem("no_authority", refusal)
            if plan.state is tx.State.APPROVED:
                plan = _apply(app, connection, journal, plan)
            journal.execute(
                "INSERT INTO pact_idempotency VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                (caller.name, key, plan.id),
            )
    except IntegrityError:
        plan = _record_rollback(app, caller, plan_id, "The effects break a deferred constraint.")
    refuse_stale(plan)
    if plan.state is tx.State.ROLLED_BACK:
        raise Problem("rolled_back", f"{plan.reasons[0]} Nothing was changed.")
    return read_back(app, caller, plan)


def _apply(app: Application, connection: Connection, journal: Streams, plan: Plan) -> Plan:
    recorder, encrypted = app.recorder(capture_for(connection)), app.encrypted_part(connection, plan)
    recorder.capture.lock(encrypted.recording.touched if encrypted else ())
    savepoint = connection.begin_nested()
    found = app.run_again(recorder, plan, encrypted)
    if not isinstance(found, Recording):
        savepoint.rollback()
        return plans.record(journal, plan, tx.WentStale(found))
    assert encrypted
    # The run has matched the encrypted part, which is authenticated and names this plan. Its hash is not
    # taken again, since an upgrade changes its bytes. The state machine checks the time once more.
    began = tx.CommitBegan(plan.proposed.hash, plan.proposed.basis)
    if found.refusal or found.broken:
        savepoint.rollback()
        return plans.record(journal, plan, began, tx.RolledBack(found.refusal or " ".join(found.broken)))
    savepoint.commit()

    for message in found.messages:
        journal.execute(
            "INSERT INTO pact_outbox VALUES (?, ?, ?)",
            (message.id, timestamp(), msgspec.json.encode(message).decode()),
        )
    given = app.operations[plan.proposed.operation].input.parse(encrypted.input)
    # The effects are those of the preview, so the secrets that it found in them need no second search.
    hidden = app.secrets.seen_in(found, given.stored, (*given.secrets, *encrypted.recording.copied))
    # Reading back and reversing need the real rows, and no longer those that were only read.
    done = replace(found, reads=[], messages=[], copied=frozenset(Shown(found).among(hidden.values)))
    plans.keep_encrypted(journal, plan, app.keys.encrypt(replace(encrypted, recording=done)))
    effects = describe(found, hidden, recorder.lookup(found), final=True)
    return plans.record(journal, plan, began, Applied(effects), tx.Committed())


def _record_rollback(app: Application, caller: Caller, plan_id: str, reason: str) -> Plan:
    """The database refused the whole transaction, so its failure is journaled in another."""
    with writing(app.engine.connect()) as journal:
        plan = plans.load(journal, plan_id, caller)
        began = tx.CommitBegan(plan.proposed.hash, plan.proposed.basis)
        return plans.record(journal, plan, began, tx.RolledBack(reason))


def _require_own(plan: Plan, caller: Caller, plan_hash: str) -> None:
    if (caller.name, caller.person) != (plan.proposed.by, plan.proposed.person):
        raise Problem("no_authority", f"Only {plan.proposed.by}, who proposed the plan, can commit it.")
    if plan_hash != plan.transaction.plan_hash:
        raise Problem("no_authority", "That is not the hash of this plan.")


def _require_unused(journal: Streams, caller: Caller, key: str, plan: Plan) -> None:
    rows = journal.execute(
        "SELECT plan FROM pact_idempotency WHERE principal = ? AND key = ?", (caller.name, key)
    )
    if rows and rows[0][0] != plan.id:
        raise Problem("key_reused", f"That Idempotency-Key was used for plan {rows[0][0]}. Make a new one.")
