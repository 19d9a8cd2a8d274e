"""`elf mcp`: the agent's tools over the Model Context Protocol, on standard input and output."""

import asyncio

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from elf.hosts.table import MCP_CLIENT
from elf.model.version import VERSION
from elf.runtime.engine import Engine
from elf.runtime.tools.schemas import tool_schemas
from elf.workspace.project import Workspace

_READ_ONLY = ("mem_search",)


def serve(workspace: Workspace) -> None:
    """Answer standard input until it ends."""

    async def list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_tools())

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return _call(workspace, params)

    async def run() -> None:
        server = Server("elf", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    asyncio.run(run())


def _tools() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=schema.pop("description"),
            input_schema={"type": "object", **schema},
            annotations=types.ToolAnnotations(
                read_only_hint=name in _READ_ONLY, destructive_hint=False, open_world_hint=False
            ),
        )
        for name, schema in tool_schemas().items()
    ]


def _call(workspace: Workspace, call: types.CallToolRequestParams) -> types.CallToolResult:
    # An engine for each call, as for each hook: it sees every edit, and leaves nothing unsaved.
    with Engine(workspace, host=MCP_CLIENT) as engine:
        reply = engine.handle({"event": "agent_tool", "name": call.name, "args": call.arguments})
    text = reply["text"] if "text" in reply else f"Error: {reply['error']}"
    notices = (f"Tell the user: {notice}" for notice in reply.get("notices", ()))
    return types.CallToolResult(
        content=[types.TextContent(text=each) for each in (text, *notices)],
        is_error=text.startswith("Error: "),
    )
