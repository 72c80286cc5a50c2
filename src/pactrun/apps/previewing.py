"""From an intent to a plan, and finding out whether a plan still holds."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.comparison import differences
from pactrun.apps.effects import Recording
from pactrun.apps.errors import Problem, Refusal
from pactrun.apps.hosted import rehearsing, writing
from pactrun.apps.operation import as_json
from pactrun.apps.plans import PLAN_VERSION, EncryptedPart, Plan, Proposed
from pactrun.apps.principals import Caller
from pactrun.apps.recorder import Recorder
from pactrun.apps.wording import describe, shown
from pactrun.core import transaction as tx
from pactrun.core.text import one_line

_OPEN = (tx.State.PREVIEWED, tx.State.APPROVED)


def preview(app: Application, caller: Caller, name: str, given: Any) -> Plan:
    return _propose(app, caller, name, given, None, None)


def preview_reversal(app: Application, caller: Caller, plan_id: str) -> Plan:
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
        encrypted = app.encrypted_part(journal, plan)
    if plan.state not in plans.COMMITTED:
        raise Problem("illegal_move", "Only a committed plan can be reversed.")
    if not encrypted:
        raise Refusal("The plan was committed under another key, so its rows cannot be read.")
    return _propose(app, caller, plan.proposed.operation, encrypted.input, plan.id, encrypted.recording)


def check(app: Application, caller: Caller, plan_id: str) -> Plan:
    """Run an open plan again. If it could no longer be committed, it is stale from now on."""
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
        encrypted = app.encrypted_part(journal, plan)
    if plan.state not in _OPEN:
        return plan
    with rehearsing(app.engine) as capture:
        found = app.run_again(app.recorder(capture), plan, encrypted)
    changed = _objections(found) if isinstance(found, Recording) else found
    if not changed:
        return plan
    with writing(app.engine.connect()) as journal:
        # What has changed may be the plan's own commit.
        plan = plans.load(journal, plan_id, caller)
        return plans.record(journal, plan, tx.WentStale(changed)) if plan.state in _OPEN else plan


def _propose(
    app: Application,
    caller: Caller,
    name: str,
    given: Any,
    reverses: str | None,
    to_reverse: Recording | None,
) -> Plan:
    operation = app.operation(name, to_reverse)
    if not operation:
        raise Problem("not_found", f'There is no operation "{one_line(name, 60)}".')
    if not caller.may_use(name):
        raise Problem("forbidden", f"{caller.name} may not use {name}.")
    plan_id, now, real_input = secrets.token_hex(8), datetime.now(UTC), as_json(operation.parse(given))

    with rehearsing(app.engine) as capture:
        recorder = app.recorder(capture)
        recorder.require(operation.protect, [*app.secrets.columns, *app.generated])

        def run() -> Recording:
            return recorder.run(operation, operation.parse(real_input), plan_id, caller.name, now)

        first, recording = _twice(recorder, run)
        if unsteady := differences(first, recording, app.secrets) or _objections(recording):
            raise Refusal(
                f"{name} does something else each time it runs. {unsteady[0]}"
                " Use run.now and run.uuid(), list the column under `generated`,"
                " or keep a new key in a field of its own, named like ticket_id."
            )
        hidden = app.secrets.seen_in(recording, real_input)
        effects = describe(recording, hidden, recorder.lookup(recording))

    encrypted = EncryptedPart(plan_id, real_input, operation.rules(), recording, to_reverse)
    proposed = Proposed(
        v=PLAN_VERSION,
        id=plan_id,
        operation=name,
        title=operation.title,
        input={key: shown(value) for key, value in hidden.hide(None, real_input).items()},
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


def _twice(recorder: Recorder, run: Callable[[], Recording]) -> tuple[Recording, Recording]:
    """So that a function that cannot repeat itself is found now. The second run's effects stay in place."""

    def pair() -> tuple[Recording, Recording]:
        with recorder.undone():
            first = run()
        if objections := _objections(first):
            raise Refusal(" ".join(objections))
        return first, run()

    savepoint = recorder.connection.begin_nested()
    first, second = pair()
    if not recorder.learn_supplied(first, second):
        return first, second
    savepoint.rollback()
    return pair()


def _objections(recording: Recording) -> tuple[str, ...]:
    return (recording.refusal,) if recording.refusal else recording.broken
