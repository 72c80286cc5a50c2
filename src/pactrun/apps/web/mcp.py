"""The tools over MCP's streamable HTTP. It keeps no sessions, so a mount needs no lifespan."""

from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from pactrun import __version__
from pactrun.apps.principals import Caller
from pactrun.apps.web import tools
from pactrun.apps.web.gate import LARGEST_BODY, Gate


def responder(gate: Gate, caller: Caller, base: str) -> ASGIApp:
    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        listed = [
            tool | {"annotations": {"readOnlyHint": tool["readOnly"]}}
            for tool in tools.manifest(gate.app, caller)
        ]
        return types.ListToolsResult.model_validate({"tools": listed})

    async def call_tool(context: Any, parameters: types.CallToolRequestParams) -> types.CallToolResult:
        result = await tools.call(gate, caller, base, parameters.name, parameters.arguments or {})
        return types.CallToolResult.model_validate(result)

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        server = Server("pact", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        sessions = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=LARGEST_BODY
        )
        async with sessions.run():
            await sessions.handle_request(scope, receive, send)

    return respond
