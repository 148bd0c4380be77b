"""Serving one host over standard input and output."""

import io
import os
import re
import threading
from typing import TYPE_CHECKING, Any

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
        return _SURROGATES.sub(lambda found: found[1] or "\ufffd", super().readline(size))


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
    async with stdio_server(anyio.wrap_file(_requests())) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _requests() -> _Requests:
    """Standard input, which no child process may then read."""
    own = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return _Requests(own, encoding="utf-8", errors="replace")
