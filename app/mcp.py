"""The bot's tools over MCP. Each call is a request to the running machine, which may come and go meanwhile."""

import json
from functools import partial
from importlib.metadata import version
from typing import Any

import mcp_types as types
import trio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from uberbot.actors import tools
from uberbot.app.client import Client
from uberbot.core.errors import BadInput, Refused

_INSTRUCTIONS = (
    "The person's uberbot, whose memory and routines are shared by all their machines and agents."
    " Use recall before asking them what they may have said already, and remember for what will matter later."
)


async def serve(client: Client, bot: str | None) -> None:
    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=spec.name, description=spec.description, input_schema=json.loads(spec.schema))
                for spec in tools.specs()
            ]
        )

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        use = partial(client.call, "use_tool", name=call.name, arguments=json.dumps(call.arguments or {}), bot=bot)
        try:
            text, refused = await trio.to_thread.run_sync(use), False
        except (BadInput, Refused) as refusal:
            text, refused = str(refusal), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=refused)

    server = Server(
        "uberbot",
        version=version("uberbot"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (received, sent):
        await server.run(received, sent, server.create_initialization_options())
