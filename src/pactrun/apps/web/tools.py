"""The tools that MCP and WebMCP share. A refusal is a value, since WebMCP loses the text of an error."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from pactrun.apps import plans
from pactrun.apps.application import Application
from pactrun.apps.committing import commit
from pactrun.apps.errors import Problem
from pactrun.apps.previewing import check, preview, preview_reversal
from pactrun.apps.principals import Caller
from pactrun.apps.web.gate import Gate
from pactrun.apps.web.views import plan_view, problem_view, receipt_view
from pactrun.core.errors import PactError

_PREVIEW = "This only previews, and changes nothing. A person approves the plan at its approval_url."
_OWN = {
    "preview_reversal": (f"Reverse a committed plan. {_PREVIEW}", ["plan"]),
    "plan_status": ("Whether a plan is approved, stale or committed.", ["plan"]),
    "commit_plan": ("Commit a plan that a person has approved, and get its receipt.", ["plan", "plan_hash"]),
}


def manifest(app: Application, caller: Caller) -> list[dict[str, Any]]:
    tools = {
        f"preview_{name}": (f"{operation.description}\n{_PREVIEW}", operation.input.schema())
        for name, operation in app.operations.items()
        if caller.may_use(name)
    }
    for name, (description, fields) in _OWN.items():
        properties = {field: {"type": "string"} for field in fields}
        tools[name] = description, {"type": "object", "properties": properties, "required": fields}
    return [
        {"name": name, "description": description, "inputSchema": schema, "readOnly": name != "commit_plan"}
        for name, (description, schema) in tools.items()
    ]


async def call(gate: Gate, caller: Caller, base: str, name: str, given: dict[str, Any]) -> dict[str, Any]:
    try:
        result, failed = await gate.run(_call, caller, base, name, given), False
    except PactError as error:
        result, failed = problem_view(error), True
    return {"content": [{"type": "text", "text": msgspec.json.encode(result).decode()}], "isError": failed}


def authority(app: Application, caller: Caller) -> list[dict[str, Any]]:
    """The plans that `caller` could commit, each checked again just now."""
    with app.reading() as journal:
        approved = plans.authorised(journal, caller)
    checked, now = [check(app, caller, plan.id) for plan in approved], datetime.now(UTC)
    return [
        {
            "plan": plan.id,
            "plan_hash": approval.plan_hash,
            "seconds": (approval.expires - now).total_seconds(),
        }
        for plan in checked
        if (approval := plan.transaction.approval) and plan.transaction.has_authority(now)
    ]


def _call(app: Application, caller: Caller, base: str, name: str, given: dict[str, Any]) -> object:
    if name not in _OWN:
        if not name.startswith("preview_"):
            raise Problem("not_found", "There is no such tool.")
        return plan_view(preview(app, caller, name.removeprefix("preview_"), given), base)
    if not all(isinstance(given.get(field), str) for field in _OWN[name][1]):
        raise Problem("invalid_input", f"{name} takes {' and '.join(_OWN[name][1])}, as text.")
    if name == "commit_plan":
        # A tool call has no headers, so the plan is its own idempotency key.
        return receipt_view(commit(app, caller, given["plan"], given["plan_hash"], f"tool:{given['plan']}"))
    if name == "plan_status":
        return plan_view(check(app, caller, given["plan"]), base)
    return plan_view(preview_reversal(app, caller, given["plan"]), base)
