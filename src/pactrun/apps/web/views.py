"""What agents and pages are told about plans, and about refusals."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.errors import PROBLEMS
from pactrun.apps.plans import Plan, Proposed
from pactrun.apps.principals import Caller
from pactrun.apps.receipts import Receipt, read_back, receipt_in
from pactrun.apps.wording import summary
from pactrun.core.errors import PactError


class PlanView(Struct, frozen=True):
    plan: str
    plan_hash: str
    status: str
    """previewed, approved, expired, revoked, denied, stale, rolled_back or committed"""
    summary: str
    reasons: tuple[str, ...]
    approval_url: str
    approved_by: str | None
    expires: datetime | None
    document: Proposed


class ReceiptView(Struct, frozen=True):
    receipt: Receipt
    envelope: dict[str, Any]


class ProblemView(Struct, frozen=True):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    code: str
    changed: tuple[str, ...]


def plan_view(plan: Plan, base: str) -> PlanView:
    approval = plan.transaction.approval
    return PlanView(
        plan.id,
        plan.transaction.plan_hash or "",
        plan.status(datetime.now(UTC)),
        summary(plan.proposed.effects),
        plan.reasons,
        f"{base}/review/{plan.id}",
        approval.by if approval else None,
        approval.expires if approval else None,
        plan.proposed,
    )


def receipt_view(plan: Plan) -> ReceiptView:
    return ReceiptView(receipt_in(plan.envelope), plan.envelope or {})


def problem_view(error: PactError) -> ProblemView:
    code = {"usage": "not_installed", "conflict": "unavailable"}.get(error.code, error.code)
    status, title = PROBLEMS[code]
    return ProblemView(
        f"urn:pactrun:problem:{code}", title, status, str(error), code, getattr(error, "changed", ())
    )


def show(app: Application, caller: Caller, plan_id: str) -> Plan:
    with app.reading() as journal:
        plan = plans.load(journal, plan_id, caller)
    return read_back(app, caller, plan)


def recent(app: Application, caller: Caller) -> list[Plan]:
    with app.reading() as journal:
        return plans.recent(journal, caller)
