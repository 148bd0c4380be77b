"""A client of a team server.

It never repeats a request, follows a redirect or turns to a local palace.
"""

import http.client
import json
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from mempalace.background import PATIENT_KEY, patience
from mempalace.errors import STATUS_KEY, NotFoundError, PalaceError, UsageError, error_with
from mempalace.masking import mask
from mempalace.records import Draft, Json

if TYPE_CHECKING:
    from mempalace.config import Settings

# Room for a 4 MiB artifact, however JSON escapes its letters.
MAX_REQUEST_BYTES = 16 * 2**20
_CONNECT_SECONDS = 10
# Longer than the longest event_wait.
_REPLY_SECONDS = 330
_DRAFTS_A_REQUEST = 200
_waiting: set[socket.socket] = set()


class Remote:
    def __init__(
        self,
        url: str,
        token: str | None,
        timeout: float | None = None,
        *,
        read_only: bool = False,
        wings: Iterable[str] | None = None,
        core_only: bool = False,
        is_person: bool = False,
    ) -> None:
        """`read_only`, `wings` and `core_only` ask the server for less than the token allows."""
        try:
            self._address = urlsplit(url.strip())
            self._address.port  # noqa: B018 (it raises on a bad port)
            if self._address.scheme not in ("http", "https") or not self._address.hostname:
                raise ValueError("it needs a scheme and a host")
            if self._address.username or self._address.query:
                raise ValueError("it may not hold a password or a query")
        except ValueError as error:
            raise PalaceError(
                f"The team server's URL is wrong: {error}.", "Write it like https://memory.example.com:8765."
            ) from None
        self.url = _base(url)
        self._token = (token or "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise PalaceError(
                f"There is no usable token for {self.url}.",
                "Make one there with `mempalace token create`, and set MEMPALACE_TOKEN or `token` in config.json.",
            )
        self._timeout = timeout or _REPLY_SECONDS
        # A blank name is no wing's, so it stands for a limit to none.
        asked = [] if wings is None else [("wing", wing) for wing in (*wings, "")]
        if read_only:
            asked.append(("read_only", "1"))
        if core_only:
            asked.append(("tools", "core"))
        if is_person:
            asked.append(("person", "1"))
        self._query = f"?{urlencode(asked)}" if asked else ""

    def call(self, tool: str, arguments: Json) -> Any:
        """Run a tool, named without its prefix."""
        meta = {PATIENT_KEY: patience.get() is None}
        reply = self.request(
            "tools/call", {"name": f"mempalace_{tool}", "arguments": arguments, "_meta": meta}
        )
        result = json.loads(reply["content"][0]["text"])
        if reply.get("isError"):
            raise error_with(reply.get("_meta", {}).get(STATUS_KEY), result)
        return result

    def request(self, method: str, params: Json) -> Json:
        """One MCP request. The server keeps no sessions, so there is no handshake."""
        reply = self.post("mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        if "result" not in reply:
            refused = reply.get("error", {}).get("message")
            raise PalaceError(f"{self.url} refused {method}: {refused}", "Check the request.")
        result: Json = reply["result"]
        return result

    def file_all(self, drafts: Sequence[Draft]) -> list[Json]:
        """Each draft's `drawer_id` and `outcome`. Drafts that have an origin are safe to send again."""
        filed: list[Json] = []
        for start in range(0, len(drafts), _DRAFTS_A_REQUEST):
            batch = drafts[start : start + _DRAFTS_A_REQUEST]
            filed += self.post("drafts", {"drafts": [_portable(draft) for draft in batch]})["filed"]
        return filed

    def post(self, route: str, body: Json) -> Json:
        sent = json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")
        if len(sent) > MAX_REQUEST_BYTES:
            raise UsageError("The request is over the server's limit of 16 MiB.", "Send it in parts.")
        status, received = self._exchange(f"{urlsplit(self.url).path}/{route}{self._query}", sent)
        try:
            reply = dict(json.loads(received))
        except (ValueError, TypeError):
            reply = {}
        if status == 200 and reply:
            return reply
        if "hint" in reply:
            raise error_with(status, reply)
        if status == 404:
            raise NotFoundError(
                f"The server at {self.url} does not offer {route}.", "Check `url`, or upgrade it."
            )
        # A proxy's error page says nothing about what the server behind it did.
        raise self._unknown_outcome(f"HTTP {status}, not from a mempalace server")

    def _exchange(self, target: str, body: bytes) -> tuple[int, bytes]:
        # A connection each time: a failure on a reused one would not say whether the request had arrived.
        kind = http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-11-25",
        }
        try:
            connection = kind(self._address.netloc, timeout=min(self._timeout, _CONNECT_SECONDS))
            connection.connect()
        except (OSError, ValueError, http.client.InvalidURL) as error:
            raise PalaceError(
                f"The team server at {self.url} cannot be reached: {error}.",
                "Nothing was sent. Check the network and the server, then try again.",
            ) from None
        _waiting.add(line := connection.sock)
        if caller := patience.get():  # a bridge passes a cancellation on by hanging up
            caller.at_end.append(partial(_cut, line))
        try:
            line.settimeout(self._timeout)
            connection.request("POST", target, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise self._unknown_outcome(str(error)) from None
        finally:
            _waiting.discard(line)
            connection.close()

    def _unknown_outcome(self, cause: str) -> PalaceError:
        return PalaceError(
            f"No answer came from {self.url} ({cause}), so the outcome is unknown.",
            "The request was not repeated. If it was a write, look whether it arrived before you repeat it.",
        )


def hang_up() -> None:
    """Stop waiting for replies, so that the threads which wait can end."""
    for waiting in _waiting.copy():
        _cut(waiting)


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def token_for(url: str, settings: "Settings") -> str | None:
    """The configured token, unless it belongs to another server."""
    return settings.token if _base(settings.url or url) == _base(url) else None


def _base(url: str) -> str:
    return url.strip().rstrip("/").removesuffix("/mcp")


def _portable(draft: Draft) -> Json:
    """Secrets do not leave the machine, and an instant takes its time zone along."""
    said_at = draft.said_at and draft.said_at.astimezone()
    return vars(draft) | {"content": mask(draft.content)[0], "said_at": said_at}
