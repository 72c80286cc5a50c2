"""The routes, as one ASGI application to mount."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from pactrun.apps import approving, passkeys, plans, previewing, receipts
from pactrun.apps.application import Application
from pactrun.apps.committing import commit
from pactrun.apps.errors import Problem, log
from pactrun.apps.principals import Caller, person_id
from pactrun.apps.web import openapi, tools, views
from pactrun.apps.web.gate import Gate, body, call_back
from pactrun.core.errors import PactError
from pactrun.pages.guards import DATA_HEADERS, PAGE_HEADERS
from pactrun.pages.rendering import STYLE, templates


class _Listing(NamedTuple):
    plans: list[views.PlanView]
    older: int
    rest: str | None
    """The query that gives the next page."""


@dataclass(frozen=True)
class _Visit:
    gate: Gate
    request: Request
    caller: Caller
    origin: str
    base: str

    async def on_plan(self, action: Callable[..., Any], *arguments: Any) -> Any:
        return await self.gate.run(action, self.caller, self.request.path_params["plan"], *arguments)

    def page(self, template: str, **values: Any) -> Response:
        return _page(template, self.request, caller=self.caller, **values)

    async def plans(self, group: str | None) -> _Listing:
        before = self.request.query_params.get("before")
        page = await self.gate.run(_listed, self.caller, group, before)
        query = {"state": group, "before": page.older and page.plans[-1].id}
        rest = (
            f"?{urlencode({name: value for name, value in query.items() if value})}" if page.older else None
        )
        return _Listing([views.plan_view(plan, self.base) for plan in page.plans], page.older, rest)

    async def enrolment(self) -> dict[str, bool]:
        enrolled = await self.gate.run(passkeys.has_passkey, self.caller)
        return {"enrolled": enrolled, "sends_code": bool(self.gate.send_code)}


Handler = Callable[[_Visit], Awaitable[Any]]


def build(gate: Gate) -> ASGIApp:
    def route(method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Any:
            try:
                caller, origin = await gate.caller(request), gate.origin(request)
                result = await handler(_Visit(gate, request, caller, origin, origin + _root(request)))
            except PactError as error:
                return _refuse(request, error, gate.sign_in_url(request))
            # A callable is a response already.
            return result if callable(result) else _json(result)

        return Route(path, endpoint, methods=[method])

    router = Router(
        [
            route("POST", "/operations/{name}/preview", _preview),
            route("GET", "/plans", _plans),
            route("GET", "/plans/{plan}", _on_plan(receipts.settled)),
            route("POST", "/plans/{plan}/check", _on_plan(previewing.check)),
            route("POST", "/plans/{plan}/deny", _on_plan(approving.deny)),
            route("POST", "/plans/{plan}/revoke", _on_plan(approving.revoke)),
            route("POST", "/plans/{plan}/reversal", _on_plan(previewing.preview_reversal)),
            route("POST", "/plans/{plan}/approve", _approve),
            route(
                "POST", "/plans/{plan}/challenge", lambda v: v.on_plan(approving.step_up_options, v.origin)
            ),
            route("POST", "/plans/{plan}/commit", _commit),
            route("GET", "/plans/{plan}/receipt", _receipt),
            route("GET", "/plans/{plan}/envelope", _envelope),
            route("POST", "/passkeys", _enrol),
            route("POST", "/passkeys/code", _send_code),
            route("GET", "/openapi.json", lambda v: v.gate.run(openapi.describe, v.caller, v.base)),
            route("GET", "/key", _key),
            route("GET", "/tools", lambda v: v.gate.run(tools.manifest, v.caller)),
            route("POST", "/tools/{name}", _tool),
            route("POST", "/authority", lambda v: v.gate.run(tools.authority, v.caller)),
            route("POST", "/mcp", _mcp),
            route("GET", "/", _inbox),
            route("GET", "/passkey", _passkey),
            route("GET", "/review/{plan}", _review),
            Route("/static/shared.css", lambda _: Response(STYLE, media_type="text/css")),
            Mount("/static", StaticFiles(packages=[("pactrun.apps.web", "static")])),
        ]
    )

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        root = scope.get("root_path", "")
        try:
            await router(scope, receive, send)
        except HTTPException as error:
            # Any other is the application's own, from its login.
            if error.status_code not in (404, 405):
                raise
            await _no_route(Request({**scope, "root_path": root}), error)(scope, receive, send)

    return serve


def _no_route(request: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        return _refuse(request, Problem("not_found", "There is no such route. openapi.json lists them."))
    response = _refuse(request, Problem("wrong_method", f"This route does not take {request.method}."))
    response.headers.update(error.headers or {})
    return response


def _on_plan(action: Callable[..., Any]) -> Handler:
    """For an action that takes nothing but the plan, and returns one."""

    async def handle(visit: _Visit) -> views.PlanView:
        return views.plan_view(await visit.on_plan(action), visit.base)

    return handle


async def _preview(visit: _Visit) -> views.PlanView:
    name, given = visit.request.path_params["name"], await body(visit.request, dict)
    return views.plan_view(await visit.gate.run(previewing.preview, visit.caller, name, given), visit.base)


async def _plans(visit: _Visit) -> Response:
    listing = await visit.plans(visit.request.query_params.get("state"))
    response = _json(listing.plans)
    if listing.rest:
        response.headers["Link"] = f'<{visit.base}/plans{listing.rest}>; rel="next"'
    return response


def _listed(app: Application, caller: Caller, group: str | None, before: str | None) -> plans.Page:
    with app.reading() as journal:
        return plans.listed(journal, caller, group, before)


async def _approve(visit: _Visit) -> views.PlanView:
    given = await body(visit.request, views.Approval)
    plan = await visit.on_plan(approving.approve, given.plan_hash, given.passkey, visit.origin)
    return views.plan_view(plan, visit.base)


async def _commit(visit: _Visit) -> views.ReceiptView:
    key = visit.request.headers.get("idempotency-key", "").strip('"')
    if not re.fullmatch(r"[ -~]{1,200}", key):
        raise Problem("bad_request", "A commit needs an Idempotency-Key header of 1 to 200 ASCII characters.")
    given = await body(visit.request, views.Commit)
    return views.receipt_view(await visit.on_plan(commit, given.plan_hash, key))


async def _receipt(visit: _Visit) -> views.ReceiptView:
    return views.receipt_view(await visit.on_plan(receipts.settled))


async def _envelope(visit: _Visit) -> dict[str, Any]:
    return (await _receipt(visit)).envelope


async def _send_code(visit: _Visit) -> None:
    if not visit.gate.send_code:
        raise Problem("not_found", "This application sends no codes. Ask its administrator for one.")
    code = await visit.gate.run(passkeys.request_code, visit.caller)
    try:
        await call_back(visit.gate.send_code, person_id(visit.caller.name), code)
    except Exception:
        log.exception("send_code failed")
        raise Problem("unavailable", "The code could not be sent. The application's log says why.") from None


async def _enrol(visit: _Visit) -> Any:
    given = await body(visit.request, views.Enrolment)
    if given.passkey is None:
        return await visit.gate.run(passkeys.creation_options, visit.caller, given.code, visit.origin)
    return await visit.gate.run(passkeys.enrol, visit.caller, given.code, given.passkey, visit.origin)


async def _key(visit: _Visit) -> Response:
    return Response(visit.gate.app.keys.signing.public.pem(), media_type="text/plain", headers=DATA_HEADERS)


async def _tool(visit: _Visit) -> dict[str, Any]:
    name, given = visit.request.path_params["name"], await body(visit.request, dict)
    return await tools.call(visit.gate, visit.caller, visit.base, name, given)


async def _mcp(visit: _Visit) -> Any:
    from pactrun.apps.web.mcp import responder  # The SDK takes a second to import.

    return responder(visit.gate, visit.caller, visit.base)


async def _inbox(visit: _Visit) -> Response:
    chosen = visit.request.query_params.get("state")
    groups = {group: await visit.plans(group) for group in ([chosen] if chosen else plans.GROUPS)}
    return visit.page("inbox.html", groups=groups, **await visit.enrolment())


async def _passkey(visit: _Visit) -> Response:
    return visit.page("passkey.html", **await visit.enrolment())


async def _review(visit: _Visit) -> Response:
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


def _refuse(request: Request, error: PactError, sign_in: str = "/") -> Response:
    problem = views.problem_view(error)
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return _page("problem.html", request, problem.status, problem=problem, caller=None, sign_in=sign_in)
    response = _json(problem, problem.status, "application/problem+json")
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _json(value: Any, status: int = 200, media: str = "application/json") -> Response:
    return Response(msgspec.json.encode(value), status, DATA_HEADERS, media)


def _page(template: str, request: Request, status: int = 200, **values: Any) -> Response:
    page = templates("pactrun.apps.web").get_template(template)
    return HTMLResponse(page.render(root=_root(request), **values), status, PAGE_HEADERS)


def _root(request: Request) -> str:
    return str(request.scope.get("root_path", ""))
