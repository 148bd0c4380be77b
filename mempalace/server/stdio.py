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
        from mempalace.context import Context

        with opening:
            if not opened:
                opened.append(Context.open(settings, "mcp", wings))
                opened[0].resume()
        return opened[0]

    try:
        anyio.run(converse, build_server(context_of, core_only=core_only))
    finally:
        for ctx in opened:
            ctx.close()


async def converse(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
