"""A stdio server that passes each request on to a team server, for hosts that cannot speak HTTP.

It answers the handshake itself, so a host that starts offline still has its tools once the network is back.
"""

from functools import partial
from typing import Any

import anyio
import mcp.types as types
from mcp import MCPError
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mempalace import __version__
from mempalace.config import Settings
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.protocol import PROTOCOL
from mempalace.remote import Remote, UnreachableError, result_of, token_for
from mempalace.server.app import Tools
from mempalace.server.resources import Request

_PASSED_ON: dict[str, tuple[Any, Any]] = {
    "resources/list": (types.PaginatedRequestParams, types.ListResourcesResult),
    "resources/templates/list": (types.PaginatedRequestParams, types.ListResourceTemplatesResult),
    "resources/read": (types.ReadResourceRequestParams, types.ReadResourceResult),
    "prompts/list": (types.PaginatedRequestParams, types.ListPromptsResult),
    "prompts/get": (types.GetPromptRequestParams, types.GetPromptResult),
}


def serve_bridge(
    settings: Settings, url: str, token: str | None, wings: list[str] | None, *, core_only: bool
) -> None:
    token = token or token_for(url, settings)
    remote = Remote(url, token, read_only=settings.read_only, wings=wings, core_only=core_only)
    bridge = Bridge(settings, remote, core_only)
    server: Server[Any] = Server(
        "mempalace",
        version=__version__,
        instructions=PROTOCOL,
        on_list_tools=bridge.list_tools,
        on_call_tool=bridge.call_tool,
    )
    for method, (params, _) in _PASSED_ON.items():
        server.add_request_handler(method, params, bridge.pass_on)

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        anyio.run(serve)
    finally:
        remote.close()


class Bridge(Tools):
    def __init__(self, settings: Settings, remote: Remote, core_only: bool) -> None:
        # It only says which tools to list while the server is away. Its palace is never opened.
        unopened = Context.open(settings, "mcp").for_remote("mcp", read_only=False, wings=None)
        super().__init__(lambda _: unopened, core_only)
        self._remote = remote
        self._inbox = Inbox(settings.palace) if settings.url and not settings.read_only else None
        self._was_away = True

    async def list_tools(self, request: Request, params: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(
                await self.in_thread(partial(self._ask, "tools/list", {}))
            )
        except PalaceError:
            return await super().list_tools(request, params)  # and each call says what is wrong

    def run(self, request: Request, name: str, arguments: dict[str, Any] | None) -> Any:
        return result_of(self._ask("tools/call", {"name": name, "arguments": arguments or {}}))

    async def pass_on(self, request: Request, params: types.RequestParams) -> Any:
        given = params.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"meta"})
        try:
            reply = await self.in_thread(partial(self._ask, request.method, given))
        except PalaceError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        return _PASSED_ON[request.method][1].model_validate(reply)

    def _ask(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        try:
            reply = self._remote.request(method, params)
        except UnreachableError:
            self._was_away = True
            raise
        # The network is back, so the turns that waited for it can go.
        if self._was_away and self._inbox and self._inbox.waiting():
            self._inbox.wake_worker()
        self._was_away = False
        return reply
