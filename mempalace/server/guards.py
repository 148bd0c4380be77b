"""What an HTTP request must pass before anything reads it: where it came from, who sent it, and how often."""

import hmac
import time
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

import anyio
from starlette.datastructures import Headers, QueryParams
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.server.listening import is_loopback
from mempalace.server.replies import refusal
from mempalace.store import tokens

# A token may run this far ahead of its rate at once, and this much further by waiting its turn.
_BURST_SECONDS = 1
_QUEUE_SECONDS = 2


class SameSite:
    """Keeps out web pages: those of other sites by their Origin, and rebound DNS names by their Host."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str] = ()) -> None:
        self._app = app
        self._hosts = {_host_name(host) or host for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._objection(scope) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name, own_address = _host_name(host), scope["server"][0]
        if not (name and (is_loopback(name) or name == own_address or name in self._hosts)):
            return refusal(
                421, "This server does not answer to that host name.", "Start it with --allow-host."
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "Requests from other sites are refused.", "Send no Origin header.")
        return None


class Bearer:
    """Finds the caller by its token, at each request, and leaves its `Context` in the scope as "caller"."""

    def __init__(self, app: ASGIApp, ctx: Context, own_token: str | None, rate: int) -> None:
        self._app = app
        self._ctx = ctx
        self._own_digest = tokens.digest(own_token) if own_token else b""
        self._rate = rate
        self._busy_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._objection(scope) or self._app)(scope, receive, send)

    async def _objection(self, scope: Scope) -> Response | None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            caller = await anyio.to_thread.run_sync(self._caller, secret.strip())
        except PalaceError as error:
            return refusal(503, "The server cannot read its palace.", error.hint)
        if caller is None or scheme.lower() != "bearer":
            hint = "Send `Authorization: Bearer TOKEN`. `mempalace token create` makes one on the server."
            return refusal(
                401, "The token is missing, wrong or revoked.", hint, {"WWW-Authenticate": "Bearer"}
            )
        if not await self._wait_turn(caller.actor):
            message = f"This token is over its limit of {self._rate} requests a second."
            return refusal(429, message, "Nothing was done. Try again shortly.", {"Retry-After": "2"})
        # A caller may ask for less than its token allows, as a bridge does for its own flags.
        asked = QueryParams(scope["query_string"])
        read_only, wings = environment.is_on(asked.get("read_only")), asked.getlist("wing") or None
        caller = caller.for_remote(caller.actor, read_only=read_only, wings=wings)
        scope["caller"] = replace(caller, is_person=environment.is_on(asked.get("person")))
        return None

    def _caller(self, secret: str) -> Context | None:
        # Stored tokens first: one that is also given as --token keeps its limits.
        if token := tokens.find(self._ctx.resources.reader, secret):
            return self._ctx.for_remote(token.actor, read_only=token.read_only, wings=token.wings)
        if hmac.compare_digest(tokens.digest(secret), self._own_digest):
            return self._ctx.for_remote("http", read_only=False, wings=None)
        return None

    async def _wait_turn(self, actor: str) -> bool:
        now = time.monotonic()
        busy_until = max(self._busy_until.get(actor, now), now) + 1 / self._rate
        delay = busy_until - now - _BURST_SECONDS
        if delay > _QUEUE_SECONDS:
            return False
        self._busy_until[actor] = busy_until
        if delay > 0:
            await anyio.sleep(delay)
        return True


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
