"""What a person can say about a plan: yes, no, and no longer."""

from datetime import UTC, datetime
from typing import Any

from pactrun.apps import passkeys, plans
from pactrun.apps.application import Application
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import writing
from pactrun.apps.plans import Plan, SteppedUp
from pactrun.apps.previewing import check
from pactrun.apps.principals import Caller
from pactrun.core import transaction as tx


def approve(
    app: Application, caller: Caller, plan_id: str, plan_hash: str, passkey: Any, origin: str
) -> Plan:
    _require_approver(caller)
    refuse_stale(check(app, caller, plan_id))
    with writing(app.engine.connect()) as journal:
        plan = plans.load(journal, plan_id, caller)
        challenge = _challenge(app, caller, plan)
        if plan.status(datetime.now(UTC)) == "expired":
            plan = plans.record(journal, plan, tx.Revoked("The approval expired."))
        if not (operation := app.operations.get(plan.proposed.operation)):
            raise Problem("illegal_move", "The application no longer has this plan's operation.")
        expires = datetime.now(UTC) + operation.lasts
        plan = plans.record(journal, plan, tx.Approved(plan_hash, plan.proposed.basis, caller.name, expires))
        if plan.needs_step_up(caller):
            plan = plans.record(
                journal, plan, SteppedUp(passkeys.verify(journal, caller, passkey, challenge, origin))
            )
        return plan


def step_up_options(app: Application, caller: Caller, plan_id: str, origin: str) -> dict[str, Any]:
    _require_approver(caller)
    with app.reading() as journal:
        challenge = _challenge(app, caller, plans.load(journal, plan_id, caller))
        return passkeys.request_options(journal, caller, challenge, origin)


def deny(app: Application, caller: Caller, plan_id: str) -> Plan:
    """Whoever can see a plan can end it, or its approval: that only ever takes authority away."""
    with writing(app.engine.connect()) as journal:
        return plans.record(journal, plans.load(journal, plan_id, caller), tx.Denied(caller.name))


def revoke(app: Application, caller: Caller, plan_id: str) -> Plan:
    with writing(app.engine.connect()) as journal:
        return plans.record(
            journal, plans.load(journal, plan_id, caller), tx.Revoked(f"Revoked by {caller.name}.")
        )


def refuse_stale(plan: Plan) -> None:
    if plan.state is tx.State.STALE:
        raise Problem("stale", f"{' '.join(plan.reasons)} Preview it again.", plan.reasons)


def _require_approver(caller: Caller) -> None:
    if not caller.may_approve:
        raise Problem("forbidden", f"{caller.name} may not approve plans.")


def _challenge(app: Application, caller: Caller, plan: Plan) -> bytes:
    """It names the plan and the place in its stream, so an assertion approves one plan, once."""
    return app.keys.tag("approval", [caller.name, plan.transaction.plan_hash, plan.seq])
