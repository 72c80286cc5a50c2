"""Reading a commit back, signing the account of it, and auditing those accounts."""

import json
from base64 import b64decode
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.capture import capture_for
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import fresh_connection, writing
from pactrun.apps.plans import Plan, Signed
from pactrun.apps.principals import Caller
from pactrun.apps.reversal import moved_rows, row_name
from pactrun.apps.wording import Effect
from pactrun.core import transaction as tx
from pactrun.core.errors import Damaged, UsageError
from pactrun.core.receipt import seal, unseal
from pactrun.journal import Head, Streams
from pactrun.journal.audit import audit_stream, head_problems
from pactrun.settings.signing import PublicKey


class Receipt(Struct, frozen=True):
    job: str
    """The plan's stream. With `state` and `heads`, this is what `pact audit` reads in any receipt."""
    state: str
    heads: dict[str, Head]
    plan: str
    plan_hash: str
    operation: str
    title: str
    input: dict[str, str]
    proposed_by: str
    approved_by: str
    passkey: str | None
    committed_at: datetime
    reverses: str | None
    effects: list[Effect]
    guarantees: list[str]
    postconditions: list[str]
    mismatches: tuple[str, ...]
    """What the read-back did not find as it was committed."""


def settled(app: Application, caller: Caller, plan_id: str) -> Plan:
    """The plan, with its receipt if it has been committed."""
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
    return read_back(app, caller, plan)


def read_back(app: Application, caller: Caller, plan: Plan) -> Plan:
    """Give a committed plan its receipt, whether the commit was a moment ago or before a crash."""
    if plan.state is not tx.State.COMMITTED:
        return plan
    with fresh_connection(app.engine) as connection, writing(connection) as journal:
        plan = plans.load(journal, plan.id, caller)
        if plan.state is not tx.State.COMMITTED:
            return plan
        recorder, encrypted = app.recorder(capture_for(connection)), app.encrypted_part(connection, plan)
        operation = encrypted and app.operation(
            journal, plan.proposed.operation, plan.proposed.reverses, encrypted.to_reverse
        )
        mismatches = ["The key or the operation changed before the rows were read back."]
        if encrypted and operation and operation.rules() == encrypted.rules:
            moved = moved_rows(recorder.capture, encrypted.recording)
            mismatches = [f"{row_name(encrypted.recording, each, app.secrets)} differs." for each in moved]
            with recorder.undone():
                mismatches += recorder.failed_queries(
                    operation, operation.input.parse(encrypted.input).arguments
                )
        plan = plans.record(journal, plan, tx.ReadBack(tuple(mismatches)))
        account, key = msgspec.to_builtins(_account(plan, journal.head(plan.stream))), app.keys.signing
        return plans.record(
            journal, plan, Signed(seal({plan.stream: plan.proposed.hash}, account, key.public.id, key.sign))
        )


def receipt_in(envelope: dict[str, Any] | None) -> Receipt:
    """What an envelope says, unverified."""
    if not envelope:
        raise Problem("illegal_move", "Only a committed plan has a receipt.")
    return msgspec.convert(json.loads(b64decode(envelope["payload"]))["predicate"], Receipt)


def audit(journal: Streams, key: PublicKey, kept: list[Any]) -> Iterator[str]:
    streams = (
        "SELECT stream FROM streams UNION SELECT stream FROM events"
        " UNION SELECT 'plan/' || id FROM pact_plans"
    )
    for (stream,) in journal.execute(streams):
        events, problems = audit_stream(journal, stream)
        yield from problems
        if not problems and events[-1].type == Signed.__struct_config__.tag:
            yield from _receipt_problems(
                journal, key, events[-1].decode(Signed).envelope, f"{stream}: the receipt"
            )
    for number, envelope in enumerate(kept, 1):
        yield from _receipt_problems(journal, key, envelope, f"receipt {number}")


def _receipt_problems(journal: Streams, key: PublicKey, envelope: Any, name: str) -> Iterator[str]:
    try:
        heads = unseal(envelope, key.verify)["heads"]
    except (Damaged, UsageError):
        yield f"{name} was altered, or another key signed it"
        return
    for stream, head in heads.items():
        yield from head_problems(journal, stream, Head(**head), "the receipt")


def _account(plan: Plan, head: Head) -> Receipt:
    proposed, approval = plan.proposed, plan.transaction.approval
    assert approval and plan.committed_at
    return Receipt(
        job=plan.stream,
        state="committed",
        heads={plan.stream: head},
        plan=plan.id,
        plan_hash=approval.plan_hash,
        operation=proposed.operation,
        title=proposed.title,
        input=proposed.input,
        proposed_by=proposed.by,
        approved_by=approval.by,
        passkey=plan.passkey,
        committed_at=plan.committed_at,
        reverses=proposed.reverses,
        effects=plan.applied,
        guarantees=proposed.guarantees,
        postconditions=proposed.postconditions,
        mismatches=plan.transaction.mismatches,
    )
