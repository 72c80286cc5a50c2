"""The bodies of requests and responses: what is asked of a plan, and what is told of it."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from pactrun.apps.errors import PROBLEMS
from pactrun.apps.plans import Plan, Proposed
from pactrun.apps.receipts import Receipt, receipt_in
from pactrun.apps.wording import summary
from pactrun.core.errors import PactError


class Commit(Struct, frozen=True, forbid_unknown_fields=True):
    plan_hash: str


class Approval(Commit, frozen=True, forbid_unknown_fields=True):
    passkey: dict[str, Any] | None = None


class Enrolment(Struct, frozen=True):
    code: str
    passkey: dict[str, Any] | None = None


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
