"""The OpenAPI description, made from the types that the routes decode and encode."""

from typing import Any

import msgspec

from pactrun.apps.application import Application
from pactrun.apps.principals import Caller
from pactrun.apps.web.views import Approval, Commit, PlanView, ProblemView, ReceiptView

_ROUTES: list[tuple[str, str, str, Any, Any]] = [
    ("get", "/plans", "List recent plans", None, list[PlanView]),
    ("get", "/plans/{plan}", "Show a plan", None, PlanView),
    ("post", "/plans/{plan}/check", "Find out whether a plan is stale", None, PlanView),
    ("post", "/plans/{plan}/approve", "Approve a plan; people only", Approval, PlanView),
    ("post", "/plans/{plan}/deny", "End a plan", None, PlanView),
    ("post", "/plans/{plan}/revoke", "Take an approval back", None, PlanView),
    ("post", "/plans/{plan}/commit", "Commit an approved plan", Commit, ReceiptView),
    ("post", "/plans/{plan}/reversal", "Preview the reverse of a committed plan", None, PlanView),
    ("get", "/plans/{plan}/receipt", "Get the receipt", None, ReceiptView),
]


def describe(app: Application, caller: Caller, base: str) -> dict[str, Any]:
    routes = [
        ("post", f"/operations/{name}/preview", f"Preview: {operation.title}", operation.input, PlanView)
        for name, operation in app.operations.items()
        if caller.may_use(name)
    ] + _ROUTES
    kinds = list(
        dict.fromkeys(kind for *_, given, result in routes for kind in (given, result, ProblemView) if kind)
    )
    references, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")

    def content(kind: Any, media: str = "application/json") -> dict[str, Any]:
        return {"content": {media: {"schema": references[kinds.index(kind)]}}}

    paths = {}
    for method, path, summary, given, result in routes:
        parameters = [("plan", "path")] if "{plan}" in path else []
        if given is Commit:
            parameters.append(("Idempotency-Key", "header"))
        described = {
            "operationId": "_".join([method, *path.replace("{plan}", "one").split("/")[1:]]),
            "summary": summary,
            "parameters": [
                {"name": n, "in": at, "required": True, "schema": {"type": "string"}} for n, at in parameters
            ],
            "responses": {
                "200": {"description": "Done", **content(result)},
                "default": {"description": "Refused", **content(ProblemView, "application/problem+json")},
            },
        }
        paths[path] = {
            method: described | ({"requestBody": {"required": True, **content(given)}} if given else {})
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Pact transactions", "version": "1"},
        "servers": [{"url": base}],
        "security": [{"agent": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"agent": {"type": "http", "scheme": "bearer"}},
        },
    }
