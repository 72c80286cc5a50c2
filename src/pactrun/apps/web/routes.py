"""The routes, as one ASGI application to mount."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from pactrun.apps import approving, passkeys, previewing, receipts
from pactrun.apps.committing import commit
from pactrun.apps.errors import Problem, log
from pactrun.apps.principals import person_id
from pactrun.apps.web import openapi, pages, tools, views
from pactrun.apps.web.gate import Gate, body, call_back
from pactrun.apps.web.visit import Visit, json_response, mount_path, refusal
from pactrun.core.errors import PactError
from pactrun.pages.guards import DATA_HEADERS
from pactrun.pages.rendering import STYLE

Handler = Callable[[Visit], Awaitable[Any]]


def build(gate: Gate) -> ASGIApp:
    def route(method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Any:
            try:
                caller, origin = await gate.caller(request), gate.origin(request)
                result = await handler(Visit(gate, request, caller, origin, origin + mount_path(request)))
            except PactError as error:
                return refusal(request, error, gate.sign_in_url(request))
            # A callable is a response already.
            return result if callable(result) else json_response(result)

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
            route("GET", "/authority", lambda v: v.gate.run(tools.authority, v.caller)),
            route("POST", "/mcp", _mcp),
            route("GET", "/", pages.inbox),
            route("GET", "/passkey", pages.passkey),
            route("GET", "/review/{plan}", pages.review),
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
        return refusal(request, Problem("not_found", "There is no such route. openapi.json lists them."))
    response = refusal(request, Problem("wrong_method", f"This route does not take {request.method}."))
    response.headers.update(error.headers or {})
    return response


def _on_plan(action: Callable[..., Any]) -> Handler:
    """For an action that takes nothing but the plan, and returns one."""

    async def handle(visit: Visit) -> views.PlanView:
        return views.plan_view(await visit.on_plan(action), visit.base)

    return handle


async def _preview(visit: Visit) -> views.PlanView:
    name, given = visit.request.path_params["name"], await body(visit.request, dict)
    return views.plan_view(await visit.gate.run(previewing.preview, visit.caller, name, given), visit.base)


async def _plans(visit: Visit) -> Response:
    listing = await visit.plans(visit.request.query_params.get("state"))
    response = json_response(listing.plans)
    if listing.rest:
        response.headers["Link"] = f'<{visit.base}/plans{listing.rest}>; rel="next"'
    return response


async def _approve(visit: Visit) -> views.PlanView:
    given = await body(visit.request, views.Approval)
    plan = await visit.on_plan(approving.approve, given.plan_hash, given.passkey, visit.origin)
    return views.plan_view(plan, visit.base)


async def _commit(visit: Visit) -> views.ReceiptView:
    key = visit.request.headers.get("idempotency-key", "").strip('"')
    if not re.fullmatch(r"[ -~]{1,200}", key):
        raise Problem("bad_request", "A commit needs an Idempotency-Key header of 1 to 200 ASCII characters.")
    given = await body(visit.request, views.Commit)
    return views.receipt_view(await visit.on_plan(commit, given.plan_hash, key))


async def _receipt(visit: Visit) -> views.ReceiptView:
    return views.receipt_view(await visit.on_plan(receipts.settled))


async def _envelope(visit: Visit) -> dict[str, Any]:
    return (await _receipt(visit)).envelope


async def _send_code(visit: Visit) -> None:
    if not visit.gate.send_code:
        raise Problem("not_found", "This application sends no codes. Ask its administrator for one.")
    code = await visit.gate.run(passkeys.request_code, visit.caller)
    try:
        await call_back(visit.gate.send_code, person_id(visit.caller.name), code)
    except Exception:
        log.exception("send_code failed")
        raise Problem("unavailable", "The code could not be sent. The application's log says why.") from None


async def _enrol(visit: Visit) -> Any:
    given = await body(visit.request, views.Enrolment)
    if given.passkey is None:
        return await visit.gate.run(passkeys.creation_options, visit.caller, given.code, visit.origin)
    return await visit.gate.run(passkeys.enrol, visit.caller, given.code, given.passkey, visit.origin)


async def _key(visit: Visit) -> Response:
    return Response(visit.gate.app.keys.signing.public.pem(), media_type="text/plain", headers=DATA_HEADERS)


async def _tool(visit: Visit) -> dict[str, Any]:
    name, given = visit.request.path_params["name"], await body(visit.request, dict)
    return await tools.call(visit.gate, visit.caller, visit.base, name, given)


async def _mcp(visit: Visit) -> Any:
    from pactrun.apps.web.mcp import responder  # The SDK takes a second to import.

    return responder(visit.gate, visit.caller, visit.base)
