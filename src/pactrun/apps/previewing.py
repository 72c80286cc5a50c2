"""From an intent to a plan, and finding out whether a plan still holds."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from pactrun.apps import clock, plans
from pactrun.apps.application import Application
from pactrun.apps.comparison import differences
from pactrun.apps.copied_secrets import copied_secrets
from pactrun.apps.effects import Recording
from pactrun.apps.errors import Problem, Refusal
from pactrun.apps.hosted import journal_in, rehearsing, writing
from pactrun.apps.inputs import Parsed
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Operation
from pactrun.apps.plans import PLAN_VERSION, EncryptedPart, Plan, Proposed
from pactrun.apps.principals import Caller
from pactrun.apps.recorder import Recorder
from pactrun.apps.values import shown
from pactrun.apps.wording import Effect, describe
from pactrun.core import transaction as tx
from pactrun.core.text import one_line


class _Rehearsal(NamedTuple):
    recording: Recording
    effects: list[Effect]
    secrets: Secrets


def preview(app: Application, caller: Caller, name: str, given: Any) -> Plan:
    return _propose(app, caller, name, given, None, None)


def preview_reversal(app: Application, caller: Caller, plan_id: str) -> Plan:
    with app.engine.connect() as connection:
        plan = plans.load(journal_in(connection), plan_id, caller)
        encrypted = app.encrypted_part(connection, plan)
    if plan.state not in plans.COMMITTED:
        raise Problem("illegal_move", "Only a committed plan can be reversed.")
    if not encrypted:
        raise Refusal("The plan was committed under another key, so its rows cannot be read.")
    return _propose(app, caller, plan.proposed.operation, encrypted.input, plan.id, encrypted.recording)


def check(app: Application, caller: Caller, plan_id: str) -> Plan:
    """Run an open plan again. If it could no longer be committed, it is stale from now on."""
    with app.engine.connect() as connection:
        plan = plans.load(journal_in(connection), plan_id, caller)
        encrypted = app.encrypted_part(connection, plan)
    if plan.state not in plans.OPEN:
        return plan
    with rehearsing(app.engine) as capture:
        found = app.run_again(app.recorder(capture), plan, encrypted)
    changed = _objections(found) if isinstance(found, Recording) else found
    if not changed:
        return plan
    with writing(app.engine.connect()) as journal:
        # What has changed may be the plan's own commit.
        plan = plans.load(journal, plan_id, caller)
        return plans.record(journal, plan, tx.WentStale(changed)) if plan.state in plans.OPEN else plan


def _propose(
    app: Application,
    caller: Caller,
    name: str,
    given: Any,
    reverses: str | None,
    to_reverse: Recording | None,
) -> Plan:
    with app.reading() as journal:
        operation = app.operation(journal, name, reverses, to_reverse)
    if not operation:
        raise Problem("not_found", f'There is no operation "{one_line(name, 60)}".')
    if not caller.may_use(name):
        raise Problem("forbidden", f"{caller.name} may not use {name}.")
    plan_id, now, parsed = secrets.token_hex(8), datetime.now(UTC), operation.input.parse(given)

    def run(recorder: Recorder) -> Recording:
        # Parsed for each run, since the function may alter its arguments.
        return recorder.run(
            operation, operation.input.parse(parsed.stored).arguments, plan_id, caller.name, now
        )

    known = to_reverse.copied if to_reverse else frozenset()
    recording, effects, hidden = _rehearse(app, operation, parsed, run, known)
    encrypted = EncryptedPart(plan_id, parsed.stored, operation.rules(), recording, to_reverse)
    proposed = Proposed(
        v=PLAN_VERSION,
        id=plan_id,
        operation=name,
        title=operation.title,
        input={key: shown(value) for key, value in hidden.hide(None, parsed.stored).items()},
        by=caller.name,
        person=caller.person,
        at=now,
        effects=effects,
        guarantees=operation.guarantees(),
        postconditions=[f"{sentence[:1].upper()}{sentence[1:]}." for sentence in operation.ensure],
        step_up=operation.step_up,
        reverses=reverses,
        basis=app.keys.tag("basis", encrypted).hex(),
    )
    with writing(app.engine.connect()) as journal:
        return plans.create(journal, proposed, app.keys.encrypt(encrypted))


def _rehearse(
    app: Application,
    operation: Operation,
    given: Parsed,
    run: Callable[[Recorder], Recording],
    known: frozenset[str],
    earlier: Recording | None = None,
) -> _Rehearsal:
    """Run it twice in one transaction, and again after a tick if that leaves a time in doubt.

    `known` are the secret values in the effects of the plan that it reverses.
    """
    with rehearsing(app.engine) as capture:
        recorder = app.recorder(capture)
        recorder.require(operation.protect, [*app.secrets.columns, *app.secrets.public, *app.generated])
        first, second = _twice(recorder, run)
        doubts = set() if earlier else clock.in_doubt(first, second)
        if not doubts or (capture.only_own_clock and clock.can_only_tick(doubts, first, second)):
            ticking = doubts | clock.moved(first, second) | clock.moved(earlier or first, second)
            recording = replace(second, ticking=frozenset(ticking), times=frozenset())
            copied = {*copied_secrets(recorder, recording, app.secrets), *known}
            recording = replace(recording, copied=frozenset(copied))
            hidden = app.secrets.seen_in(recording, given.stored, given.secrets)
            if unsteady := _objections(recording) or differences(recording, first, hidden):
                raise Refusal(
                    f"{operation.name} does something else each time it runs. {unsteady[0]}"
                    " Use run.now and run.uuid(), list the column under `generated`,"
                    " or keep a new key in a field of its own, named like ticket_id."
                )
            return _Rehearsal(recording, describe(recording, hidden, recorder.lookup(recording)), hidden)
    app.pause(clock.tick(doubts))
    return _rehearse(app, operation, given, run, known, second)


def _twice(recorder: Recorder, run: Callable[[Recorder], Recording]) -> tuple[Recording, Recording]:
    """So that a function that cannot repeat itself is found now. The second run's effects stay in place."""

    def pair() -> tuple[Recording, Recording]:
        with recorder.undone():
            first = run(recorder)
        if objections := _objections(first):
            raise Refusal(" ".join(objections))
        return first, run(recorder)

    savepoint = recorder.connection.begin_nested()
    first, second = pair()
    if not recorder.learn_supplied(first, second):
        return first, second
    savepoint.rollback()
    return pair()


def _objections(recording: Recording) -> tuple[str, ...]:
    return (recording.refusal,) if recording.refusal else recording.broken
