"""What an HTTP request must pass before anything reads it: where it came from, who sent it, and how often."""

import hmac
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import anyio
from starlette.datastructures import Headers, QueryParams
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.server.guesses import Guesses, TooManyGuessesError
from mempalace.server.listening import is_loopback
from mempalace.server.replies import refusal
from mempalace.store import grants, tokens

if TYPE_CHECKING:
    from mempalace.server.oauth.address import Address

# A token may run this far ahead of its rate at once, and this much further by waiting its turn.
_BURST_SECONDS = 1
_QUEUE_SECONDS = 2
_UNGUESSABLE_CHARACTERS = 32


class SameSite:
    """Keeps out web pages: those of other sites by their Origin, and rebound DNS names by their Host."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str] = (), origins: Iterable[str] = ()) -> None:
        """`origins` are trusted beside its own, which a proxy that rewrites Host keeps it from knowing."""
        self._app = app
        self._origins = tuple(origins)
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
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", *self._origins):
            return refusal(403, "Requests from other sites are refused.", "Send no Origin header.")
        return None


class Callers:
    """Whose a secret is. It reads the palace each time, so call it in a thread."""

    def __init__(self, ctx: Context, own_token: str | None, oauth: "Address | None") -> None:
        self._ctx = ctx
        self._own_digest = tokens.digest(own_token) if own_token else b""
        self._own_is_guessable = len(own_token or "") < _UNGUESSABLE_CHARACTERS
        self._guesses = Guesses()
        self.oauth = oauth

    def with_token(self, secret: str, is_person: bool = False) -> Context | None:
        """What cannot be guessed passes however much others guess, so that they cannot lock its owner out."""
        # Stored tokens first: one that is also given as --token keeps its limits.
        if token := tokens.find(self._ctx.resources.reader, secret):
            return self._holder(token, is_person)
        is_own = hmac.compare_digest(tokens.digest(secret), self._own_digest)
        if self.oauth and secret and (self._own_is_guessable or not is_own):
            self._guesses.judge(secret, is_right=is_own)
        return self._ctx.for_remote("http", is_person=is_person) if is_own else None

    def with_token_or_grant(self, secret: str, is_person: bool) -> Context | None:
        """An app is never a person, whatever it says."""
        db = self._ctx.resources.reader
        with db.snapshot():
            if self.oauth and (grant := grants.with_access(db, secret, self.oauth.resource)):
                token = tokens.named(db, grant.name)
                is_fresh = time.time() < grant.renewed_at + grants.ACCESS_SECONDS
                return self._holder(token, is_person=False) if token and is_fresh else None
        try:
            return self.with_token(secret, is_person)
        except TooManyGuessesError:
            if tokens.looks_issued(secret):
                return None  # its grant may have ended, and only a 401 makes an app sign in again
            raise

    def _holder(self, token: tokens.Token, is_person: bool) -> Context:
        return self._ctx.for_remote(
            token.actor, read_only=token.read_only, wings=token.wings, is_person=is_person
        )


class Bearer:
    """Finds the caller by its token, at each request, and leaves its `Context` in the scope as "caller"."""

    def __init__(self, app: ASGIApp, callers: Callers, rate: int) -> None:
        self._app = app
        self._callers = callers
        self._rate = rate
        self._busy_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._objection(scope) or self._app)(scope, receive, send)

    async def _objection(self, scope: Scope) -> Response | None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        # A grant is for `/mcp` alone.
        oauth = self._callers.oauth if scope["path"].rstrip("/") == "/mcp" else None
        find = self._callers.with_token_or_grant if oauth else self._callers.with_token
        asked = QueryParams(scope["query_string"])
        is_person = environment.is_on(asked.get("person"))
        try:
            caller = await anyio.to_thread.run_sync(find, secret.strip(), is_person)
        except TooManyGuessesError as error:
            return refusal(error.status, error.message, error.hint, error.headers)
        except PalaceError as error:
            return refusal(503, "The server cannot read its palace.", error.hint)
        if caller is None or scheme.lower() != "bearer":
            hint = "Send `Authorization: Bearer TOKEN`. `mempalace token create` makes one on the server."
            challenge = {"WWW-Authenticate": oauth.challenge(was_sent=bool(secret)) if oauth else "Bearer"}
            return refusal(401, "The token is missing, wrong or revoked.", hint, challenge)
        if not await self._wait_turn(caller.actor):
            message = f"This token is over its limit of {self._rate} requests a second."
            return refusal(429, message, "Nothing was done. Try again shortly.", {"Retry-After": "2"})
        # A caller may ask for less than its token allows, as a bridge does for its own flags.
        read_only, wings = environment.is_on(asked.get("read_only")), asked.getlist("wing") or None
        scope["caller"] = caller.for_remote(
            caller.actor, read_only=read_only, wings=wings, is_person=caller.is_person
        )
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
