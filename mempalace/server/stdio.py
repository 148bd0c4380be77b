"""Serving one host over standard input and output."""

import io
import os
import re
import threading
from typing import TYPE_CHECKING, Any, cast

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mempalace.config import Settings
from mempalace.server.app import build_server

if TYPE_CHECKING:
    from mempalace.context import Context


# An escaped backslash or a whole pair, which stay; or half of a pair.
_SURROGATES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


class _Requests(io.TextIOWrapper):
    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        """A host that cuts a text inside an emoji sends a lone surrogate, for which the SDK refuses the call."""
        line = super().readline(size)
        may_have_one = "\\ud" in line or "\\uD" in line
        return _SURROGATES.sub(lambda found: found[1] or "\ufffd", line) if may_have_one else line


def serve_stdio(
    settings: Settings, wings: list[str] | None, *, core_only: bool, only: tuple[str, ...] = ()
) -> None:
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
        anyio.run(_converse, build_server(context_of, core_only=core_only, only=only))
    finally:
        for ctx in opened:
            ctx.close()
            if ctx.url:
                from mempalace.remote import hang_up

                hang_up()


async def _converse(server: Server[Any]) -> None:
    """A host that tires of waiting for its `server/discover` falls back on `initialize`, as Copilot CLI does.

    The SDK holds a connection to the protocol of its first request, so a handshake begins a new one.
    """
    options, connection = server.create_initialization_options(), None
    stdio = stdio_server(anyio.wrap_file(_requests()))
    async with stdio as (reader, writer), reader, writer, anyio.create_task_group() as running:
        async for received in reader:
            method = getattr(getattr(received, "message", None), "method", None)
            if connection is None or method == "initialize":
                if connection:
                    connection.close()
                connection, requests = anyio.create_memory_object_stream[Any]()
                running.start_soon(server.run, requests, cast(Any, writer).clone(), options)
            await connection.send(received)
        if connection:
            connection.close()


def _requests() -> _Requests:
    """Standard input, which no child process may then read."""
    own = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return _Requests(own, encoding="utf-8", errors="replace")
