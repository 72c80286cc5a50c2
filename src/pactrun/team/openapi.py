"""The service in OpenAPI 3.1, from the same types that it decodes and encodes."""

from typing import Any

import msgspec

from pactrun import __version__
from pactrun.board import protocol as p
from pactrun.board.remote.wire import BOARD, EVENTS, ME, Membership, Problem


def document() -> dict[str, Any]:
    (request, reply, membership, problem), components = msgspec.json.schema_components(
        (p.Request, p.Reply, Membership, Problem), ref_template="#/components/schemas/{name}"
    )
    text, healthy = {"type": "string"}, {"type": "object", "properties": {"status": {"const": "ok"}}}
    to_anyone = {
        "429": _response("Too many requests. Wait for Retry-After seconds.", problem),
        "503": _response("The database does not answer. Send the same request again.", problem),
    }
    to_members = {"401": _response("The token is missing, unknown or revoked.", problem), **to_anyone}
    paths = {
        BOARD: {
            "post": {
                "summary": "One call to the board of the token's project",
                "requestBody": {"required": True, "content": {"application/json": {"schema": request}}},
                "responses": {
                    "200": _response("The board's reply: a view, or an error with its code.", reply),
                    "413": {"description": f"The body is larger than {p.LARGEST_REQUEST} bytes."},
                    **to_members,
                },
            }
        },
        EVENTS: _get(
            "Hear when the board changes",
            _response("Events: `changed`, `alive`, and at the end `revoked`.", text, "text/event-stream"),
            to_members,
        ),
        "/": _get("The board as a page", _response("The page.", text, "text/html"), to_members),
        ME: _get("Whose token this is", _response("Its project and member.", membership), to_members),
        "/health": _get(
            "Whether the service can work", _response("It can.", healthy), to_anyone, security=[]
        ),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Pact team service", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _get(summary: str, success: object, failures: dict[str, Any], **more: object) -> dict[str, Any]:
    return {"get": {"summary": summary, "responses": {"200": success, **failures}, **more}}


def _response(description: str, schema: object, media_type: str = "application/json") -> dict[str, Any]:
    return {"description": description, "content": {media_type: {"schema": schema}}}
