"""The route `/mcp`. It keeps no sessions, yet a call can report progress and be cancelled."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from mempalace.background import Patience
from mempalace.context import Context
from mempalace.remote import MAX_REQUEST_BYTES
from mempalace.server.app import build_server


class McpRoute:
    """It reads the whole body, so put a limit in front of it."""

    def __init__(self, *, core_only: bool) -> None:
        self._managers = {
            (is_core, streams): _manager(core_only=is_core or core_only, streams=streams)
            for is_core in (False, True)
            for streams in (False, True)
        }
        self._running: dict[Patience, tuple[str, object]] = {}
        """Who made each request, and its id."""

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for manager in self._managers.values():
                await stack.enter_async_context(manager.run())
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, actor = Request(scope, receive), scope["caller"].actor
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        message = None
        with suppress(ValueError, RecursionError):  # the SDK says what is wrong
            message = json.loads(body)
        if _at(message, "method") == "notifications/cancelled":
            self._cancel(actor, _at(message, "params", "requestId"))
        # Progress needs a stream. Everyone else gets plain JSON, which is cheaper.
        wants_progress = _at(message, "params", "_meta", "progressToken") is not None
        streams = wants_progress and "text/event-stream" in request.headers.get("accept", "")
        manager = self._managers[request.query_params.get("tools") == "core", streams]
        line = _Line(body, receive)
        self._running[line.patience] = (actor, _at(message, "id"))
        watching = asyncio.create_task(line.watch())
        try:
            await manager.handle_request({**scope, "patience": line.patience}, line.receive, send)
        finally:
            watching.cancel()
            del self._running[line.patience]

    def _cancel(self, actor: str, request_id: object) -> None:
        """Two clients that share a token may use the same id. Then neither call is stopped."""
        meant = [patience for patience, whose in self._running.items() if whose == (actor, request_id)]
        if len(meant) == 1:
            meant[0].end()


class _Line:
    """A request whose body has been read. Hanging up cancels it, since no later request can fetch its answer."""

    def __init__(self, body: bytes, receive: Receive) -> None:
        self.patience = Patience()
        self._unread: list[Message] = [{"type": "http.request", "body": body}]
        self._receive, self._hung_up = receive, asyncio.Event()

    async def watch(self) -> None:
        await self._receive()
        self.patience.end()
        self._hung_up.set()

    async def receive(self) -> Message:
        if self._unread:
            return self._unread.pop()
        await self._hung_up.wait()
        return {"type": "http.disconnect"}


def _manager(*, core_only: bool, streams: bool) -> StreamableHTTPSessionManager:
    server = build_server(_caller_of, core_only=core_only)
    # No argument of ours travels in a header. Unless told so, the SDK lists every tool at each call to find out.
    server.get_tool_input_schema = lambda name: None
    return StreamableHTTPSessionManager(
        server, json_response=not streams, stateless=True, max_request_body_size=MAX_REQUEST_BYTES
    )


def _caller_of(request: Any) -> Context:
    caller: Context = request.request.scope["caller"]
    return caller


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
