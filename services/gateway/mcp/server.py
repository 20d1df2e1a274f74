"""The tools on the official SDK's server, over standard input and output or for one HTTP request."""

from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from postroom.schemas.registry import Registry
from postroom.services.gateway.mcp.tools import Tools, definitions

_VERSION = version("postroom")


async def serve_stdio(tools: Tools, registry: Registry) -> None:
    """Until the input ends."""
    server = _server(tools, registry)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve_request(tools: Tools, registry: Registry, scope: Scope, receive: Receive, send: Send) -> None:
    """No session outlives the request, so any copy of the gateway can serve the next, and none has another's caller."""
    manager = StreamableHTTPSessionManager(_server(tools, registry), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def _server(tools: Tools, registry: Registry) -> Server[Any]:
    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        # A path may draft a file, hand a question to a person or search the web.
        is_closed = {"ask": not registry.paths, "catalog": True}
        hints = {
            name: types.ToolAnnotations(read_only_hint=closed, destructive_hint=False, open_world_hint=not closed)
            for name, closed in is_closed.items()
        }
        listed = [types.Tool(name=name, annotations=hints[name], **each) for name, each in definitions().items()]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in definitions():
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {' and '.join(definitions())}.")
        result = await tools.call(call.name, call.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(text=result.text)],
            structured_content=result.content.model_dump(mode="json") if result.content else None,
            is_error=result.is_error,
        )

    instructions = f"Answers questions about the data of {registry.name}. Take every figure from `ask`."
    server: Server[Any] = Server(
        "postroom", version=_VERSION, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.clear()  # The SDK's spans would repeat ours, and hold the text of errors.
    return server
