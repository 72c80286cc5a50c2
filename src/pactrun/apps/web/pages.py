"""The pages that an approver reads."""

from starlette.responses import Response

from pactrun.apps import plans, receipts
from pactrun.apps.application import Application
from pactrun.apps.web import views
from pactrun.apps.web.visit import Visit


async def inbox(visit: Visit) -> Response:
    chosen = visit.request.query_params.get("state")
    groups = {group: await visit.plans(group) for group in ([chosen] if chosen else plans.GROUPS)}
    return visit.page("inbox.html", groups=groups, **await visit.enrolment())


async def passkey(visit: Visit) -> Response:
    return visit.page("passkey.html", **await visit.enrolment())


async def review(visit: Visit) -> Response:
    plan = await visit.on_plan(receipts.settled)
    return visit.page(
        "review.html",
        view=views.plan_view(plan, visit.base),
        step_up=plan.needs_step_up(visit.caller),
        receipt=plan.envelope and views.receipt_view(plan).receipt,
        reversed_by=plan.envelope and await visit.gate.run(_reversal_of, plan.id),
        **await visit.enrolment(),
    )


def _reversal_of(app: Application, plan_id: str) -> str | None:
    with app.reading() as journal:
        return plans.reversal_of(journal, plan_id)
