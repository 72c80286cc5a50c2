"""The OpenAPI description, made from the types that the routes decode and encode."""

from typing import Any

import msgspec

from pactrun.apps.application import Application
from pactrun.apps.inputs import Input
from pactrun.apps.plans import GROUPS
from pactrun.apps.principals import Caller
from pactrun.apps.web.views import Approval, Commit, PlanView, ProblemView, ReceiptView

_SCHEMAS = "#/components/schemas/"
_PAGING = [
    {"name": "state", "in": "query", "schema": {"enum": list(GROUPS)}},
    {
        "name": "before",
        "in": "query",
        "description": "Only plans older than this one",
        "schema": {"type": "string"},
    },
]
_ROUTES: list[tuple[str, str, str, Any, Any]] = [
    ("get", "/plans", "List plans, newest first; a Link header names the next page", None, list[PlanView]),
    ("get", "/plans/{plan}", "Show a plan", None, PlanView),
    ("post", "/plans/{plan}/check", "Find out whether a plan is stale", None, PlanView),
    ("post", "/plans/{plan}/approve", "Approve a plan; people only", Approval, PlanView),
    ("post", "/plans/{plan}/deny", "End a plan", None, PlanView),
    ("post", "/plans/{plan}/revoke", "Take an approval back", None, PlanView),
    ("post", "/plans/{plan}/commit", "Commit an approved plan", Commit, ReceiptView),
    ("post", "/plans/{plan}/reversal", "Preview the reverse of a committed plan", None, PlanView),
    ("get", "/plans/{plan}/receipt", "Get the receipt", None, ReceiptView),
    ("get", "/plans/{plan}/envelope", "Get the signed part of the receipt alone", None, dict),
]


def describe(app: Application, caller: Caller, base: str) -> dict[str, Any]:
    routes = [
        ("post", f"/operations/{name}/preview", f"Preview: {operation.title}", operation.input, PlanView)
        for name, operation in app.operations.items()
        if caller.may_use(name)
    ] + _ROUTES
    used = (kind for *_, given, result in _ROUTES for kind in (given, result, ProblemView) if kind)
    kinds = list(dict.fromkeys(used))
    references, schemas = msgspec.json.schema_components(kinds, ref_template=f"{_SCHEMAS}{{name}}")

    def content(kind: Any, media: str = "application/json") -> dict[str, Any]:
        if not isinstance(kind, Input):
            return {"content": {media: {"schema": references[kinds.index(kind)]}}}
        # An application's model may share its name with another, or with one of Pact's.
        parts = kind.components(f"{_SCHEMAS}{kind.operation}.{{name}}")
        schemas[kind.title] = parts.pop(kind.title)
        schemas.update({f"{kind.operation}.{name}": part for name, part in parts.items()})
        return {"content": {media: {"schema": {"$ref": _SCHEMAS + kind.title}}}}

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
            ]
            + (_PAGING if path == "/plans" else []),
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
