"""From an intent to a plan, and finding out whether a plan still holds."""

import json
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.comparison import differences
from pactrun.apps.effects import Trial
from pactrun.apps.errors import Problem, Refusal
from pactrun.apps.hosted import rehearsing, writing
from pactrun.apps.masking import MASK
from pactrun.apps.operation import Run, as_json
from pactrun.apps.plans import PLAN_VERSION, Plan, Proposed, Sealed
from pactrun.apps.principals import Caller
from pactrun.apps.trial import Bench
from pactrun.apps.wording import describe
from pactrun.core import transaction as tx
from pactrun.core.text import one_line

_OPEN = (tx.State.PREVIEWED, tx.State.APPROVED)


def preview(app: Application, caller: Caller, name: str, given: Any) -> Plan:
    return _propose(app, caller, name, given, None, None)


def preview_reversal(app: Application, caller: Caller, plan_id: str) -> Plan:
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
        sealed = app.unseal(journal, plan)
    if plan.state not in plans.COMMITTED:
        raise Problem("illegal_move", "Only a committed plan can be reversed.")
    if not sealed:
        raise Refusal("The plan was committed under another key, so its rows cannot be read.")
    return _propose(app, caller, plan.proposed.operation, sealed.input, plan.id, sealed.trial)


def check(app: Application, caller: Caller, plan_id: str) -> Plan:
    """Run an open plan again. If it could no longer be committed, it is stale from now on."""
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
        sealed = app.unseal(journal, plan)
    if plan.state not in _OPEN:
        return plan
    with rehearsing(app.engine) as capture:
        found = app.run_again(app.bench(capture), plan, sealed)
    changed = _objections(found) if isinstance(found, Trial) else found
    if not changed:
        return plan
    with writing(app.engine.connect()) as journal:
        # What has changed may be the plan's own commit.
        plan = plans.load(journal, plan_id, caller)
        return plans.record(journal, plan, tx.WentStale(changed)) if plan.state in _OPEN else plan


def _propose(
    app: Application, caller: Caller, name: str, given: Any, reverses: str | None, undoes: Trial | None
) -> Plan:
    operation = app.operation(name, undoes)
    if not operation:
        raise Problem("not_found", f'There is no operation "{one_line(name, 60)}".')
    if not caller.may_use(name):
        raise Problem("forbidden", f"{caller.name} may not use {name}.")
    plan_id, now, real_input = secrets.token_hex(8), datetime.now(UTC), as_json(operation.parse(given))

    with rehearsing(app.engine) as capture:
        bench = app.bench(capture)
        bench.require(operation.protect, [*app.secrets.columns, *app.generated])

        def run() -> Trial:
            return bench.run(operation, operation.parse(real_input), Run(plan_id, caller.name, now))

        first, trial = _twice(bench, run)
        if unsteady := differences(first, trial, app.secrets) or _objections(trial):
            raise Refusal(
                f"{name} does something else each time it runs. {unsteady[0]}"
                " Use run.now and run.uuid(), list the column under `generated`,"
                " or keep a new key in a field of its own, named like ticket_id."
            )
        hidden = app.secrets.seen_in(trial, real_input)
        effects = describe(trial, hidden, bench.lookup(trial))

    sealed = Sealed(plan_id, real_input, operation.rules(), trial, undoes)
    shown = hidden.hide(None, real_input)
    proposed = Proposed(
        PLAN_VERSION,
        plan_id,
        name,
        operation.title,
        {key: MASK if v == MASK else one_line(json.dumps(v, ensure_ascii=False)) for key, v in shown.items()},
        caller.name,
        caller.person,
        now,
        effects,
        operation.guarantees(),
        [f"{sentence[:1].upper()}{sentence[1:]}." for sentence in operation.ensure],
        operation.step_up,
        reverses,
        app.keys.tag("basis", sealed).hex(),
    )
    with writing(app.engine.connect()) as journal:
        return plans.create(journal, proposed, app.keys.seal(sealed))


def _twice(bench: Bench, run: Callable[[], Trial]) -> tuple[Trial, Trial]:
    """So that a function that cannot repeat itself is found now. The second trial's effects stay in place."""

    def pair() -> tuple[Trial, Trial]:
        with bench.undone():
            first = run()
        if objections := _objections(first):
            raise Refusal(" ".join(objections))
        return first, run()

    savepoint = bench.connection.begin_nested()
    first, second = pair()
    if not bench.learn_supplied(first, second):
        return first, second
    savepoint.rollback()
    return pair()


def _objections(trial: Trial) -> tuple[str, ...]:
    return (trial.refusal,) if trial.refusal else trial.broken
