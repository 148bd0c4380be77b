"""The page's files, which hold no memory, and the few operations that it may call."""

import mimetypes
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.ops import route
from mempalace.server import listening, replies
from mempalace.server.guards import SameSite
from mempalace.ui.additions import add_to
from mempalace.ui.this_machine import this_machine
from mempalace.upkeep import chores

OFFERED = frozenset(
    """add_drawer agenda calendar confirm_pin delete_drawer delete_tunnel find_tunnels finish_todo forget
    get_drawer get_drawers history kg_timeline list_changes list_drawer_ids list_drawers list_hallways list_pins
    list_tidy_runs list_tunnels list_writes mark_unrelated pin search sessions status task_list this_machine
    undo_tidy unpin update_drawer""".split()  # noqa: SIM905
)
_HEADERS = {
    # Trusted Types make every way of turning a string into markup an error.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Room for the largest drawer, with every character escaped.
_MOST_BYTES = 8_000_000
_USE_THE_ADDRESS = "Open the whole address that `mempalace ui` printed. It changes at each start."


def open_viewer(ctx: Context, port: int = 0) -> tuple[str, Callable[[], None]]:
    """Its address, which can be opened at once, and the function that serves it until the palace closes."""
    listener, token = listening.listen("127.0.0.1", port), secrets.token_urlsafe(32)
    # A browser sends a fragment to no server, and puts it in no Referer.
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={token}"
    app = _build_app(replace(ctx, actor="viewer", is_person=True), token)
    return address, partial(listening.run, app, listener, ctx.resources.closing)


def _build_app(ctx: Context, token: str) -> ASGIApp:
    async def call(request: Request) -> Response:
        # A header and never a cookie: a browser adds it to no forged request, and shows it to no other port.
        offered = request.headers.get("authorization", "")
        if not secrets.compare_digest(offered.encode(), f"Bearer {token}".encode()):
            return replies.refusal(401, "This page does not have the viewer's token.", _USE_THE_ADDRESS)
        name, body = request.path_params["name"], bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MOST_BYTES:
                return replies.refusal(400, "The request is too large.", "A drawer holds up to 1 MB.")
        return await run_in_threadpool(replies.answer, name, partial(_run, ctx, name), bytes(body))

    # The Windows registry may call it plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    page = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    routes = [Route("/api/{name}", call, methods=["POST"]), Mount("/", page)]
    return _with_headers(SameSite(Starlette(routes=routes)))


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded


def _run(ctx: Context, name: str, arguments: dict[str, Any]) -> Any:
    if name not in OFFERED:
        raise NotFoundError(f"The viewer does not offer {name[:80]!r}.", "Use the command line or a host.")
    if name == "this_machine":
        return this_machine(ctx)
    result = route.call(ctx, name, arguments)
    chores.wake(ctx)
    add_to(name, result)
    return result
