"""A stdio server that passes each request on to a team server, for hosts that cannot speak HTTP.

It answers the handshake itself, so a host that starts offline still has its tools once the network is back.
"""

from functools import partial
from typing import Any

import anyio
import mcp.types as types

from mempalace.config import Settings
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.remote import Remote, UnreachableError, result_of, token_for
from mempalace.server.app import Tools, server_of
from mempalace.server.resources import Request
from mempalace.server.stdio import converse


def serve_bridge(
    settings: Settings, url: str, token: str | None, wings: list[str] | None, *, core_only: bool
) -> None:
    token = token or token_for(url, settings)
    remote = Remote(url, token, read_only=settings.read_only, wings=wings, core_only=core_only)
    try:
        anyio.run(converse, server_of(Bridge(settings, remote, core_only)))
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

    def run(self, request: Request, name: str, arguments: dict[str, Any]) -> Any:
        return result_of(self._ask("tools/call", {"name": name, "arguments": arguments}))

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
