"""The server that a headless host is given for tidying. It has one tool. `by_host.py` prepares its folder."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import anyio
import mcp.types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mempalace.hosts.headless import load_caller
from mempalace.ops import route
from mempalace.pins.tidying import by_host
from mempalace.pins.tidying.errand import DESCRIPTION, PARAMETERS, TOOL, as_text
from mempalace.server.app import ALWAYS_LOADED


def main(folder: Path) -> None:
    (settings, wings), errand = load_caller(folder), by_host.load(folder)

    async def list_tools(*_: object) -> types.ListToolsResult:
        hints = types.ToolAnnotations(
            read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False
        )
        tool = types.Tool(name=TOOL, description=DESCRIPTION, input_schema=PARAMETERS, annotations=hints)
        tool.title, tool.meta = "Tidy", ALWAYS_LOADED
        return types.ListToolsResult(tools=[tool])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        # Not in a thread: the calls of one errand must take turns.
        reply = errand.answer(partial(route.call, ctx, "tidy"), call.name, call.arguments or {})
        by_host.save(folder, errand)
        text = types.TextContent(type="text", text=as_text(reply))
        return types.CallToolResult(content=[text], is_error="error" in reply)

    async def serve() -> None:
        server = Server("mempalace-tidy", on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    with closing(route.open_context(settings, "tidy", wings)) as ctx:
        anyio.run(serve)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
