"""A request that has passed the gate, and the forms that its response can take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from pactrun.apps import passkeys, plans
from pactrun.apps.application import Application
from pactrun.apps.principals import Caller
from pactrun.apps.web import views
from pactrun.apps.web.gate import Gate
from pactrun.core.errors import PactError
from pactrun.pages.guards import DATA_HEADERS, PAGE_HEADERS
from pactrun.pages.rendering import templates


class Listing(NamedTuple):
    plans: list[views.PlanView]
    older: int
    rest: str | None
    """The query that gives the next page."""


@dataclass(frozen=True)
class Visit:
    gate: Gate
    request: Request
    caller: Caller
    origin: str
    base: str

    async def on_plan(self, action: Callable[..., Any], *arguments: Any) -> Any:
        return await self.gate.run(action, self.caller, self.request.path_params["plan"], *arguments)

    def page(self, template: str, **values: Any) -> Response:
        return _page(template, self.request, caller=self.caller, **values)

    async def plans(self, group: str | None) -> Listing:
        before = self.request.query_params.get("before")
        page = await self.gate.run(_listed, self.caller, group, before)
        query = {"state": group, "before": page.older and page.plans[-1].id}
        rest = (
            f"?{urlencode({name: value for name, value in query.items() if value})}" if page.older else None
        )
        return Listing([views.plan_view(plan, self.base) for plan in page.plans], page.older, rest)

    async def enrolment(self) -> dict[str, bool]:
        enrolled = await self.gate.run(passkeys.has_passkey, self.caller)
        return {"enrolled": enrolled, "sends_code": bool(self.gate.send_code)}


def _listed(app: Application, caller: Caller, group: str | None, before: str | None) -> plans.Page:
    with app.reading() as journal:
        return plans.listed(journal, caller, group, before)


def refusal(request: Request, error: PactError, sign_in: str = "/") -> Response:
    problem = views.problem_view(error)
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return _page("problem.html", request, problem.status, problem=problem, caller=None, sign_in=sign_in)
    response = json_response(problem, problem.status, "application/problem+json")
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def json_response(value: Any, status: int = 200, media: str = "application/json") -> Response:
    return Response(msgspec.json.encode(value), status, DATA_HEADERS, media)


def _page(template: str, request: Request, status: int = 200, **values: Any) -> Response:
    page = templates("pactrun.apps.web").get_template(template)
    return HTMLResponse(page.render(root=mount_path(request), **values), status, PAGE_HEADERS)


def mount_path(request: Request) -> str:
    return str(request.scope.get("root_path", ""))
