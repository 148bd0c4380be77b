"""Serving one host over standard input and output."""

import threading
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mempalace.config import Settings
from mempalace.server.app import build_server

if TYPE_CHECKING:
    from mempalace.context import Context


def serve_stdio(settings: Settings, wings: list[str] | None, *, core_only: bool) -> None:
    opened: list[Context] = []
    opening = threading.Lock()

    def context_of(_: object) -> "Context":
        # At the first request, so that the handshake waits for nothing.
        from mempalace.ops import route
        from mempalace.upkeep import chores

        with opening:
            if not opened:
                opened.append(route.open_context(settings, "mcp", wings))
                chores.resume(opened[0])
        return opened[0]

    try:
        anyio.run(_converse, build_server(context_of, core_only=core_only))
    finally:
        for ctx in opened:
            ctx.close()
            if ctx.url:
                from mempalace.remote import hang_up

                hang_up()


async def _converse(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
