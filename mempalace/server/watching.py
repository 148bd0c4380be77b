"""Watching over a tool call while it runs: its progress, the host's time-out, and its being cancelled."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio

from mempalace.background import PATIENT_KEY, Patience, patience
from mempalace.errors import PalaceError
from mempalace.server.resources import Request

# Claude Desktop and Codex give a call 60 seconds. Work is asked to stop after the first of these, and work
# that cannot is answered for after the second.
_WORK_SECONDS, _GRACE_SECONDS = 45, 10
_LOOK_SECONDS, _SILENCE_SECONDS = 0.5, 2
_LEAST_STEP = 0.001


class Watch:
    def __init__(self, request: Request) -> None:
        self._request = request
        # Over HTTP, the route is the one that hears of a cancellation.
        self._patience: Patience = getattr(request.request, "scope", {}).get("patience") or Patience()
        self._position = self._told = (0, 0, "Working")
        self._began = self._told_at = time.monotonic()
        self._told_done = 0.0

    def limit(self) -> None:
        """Hold the call to a host's time-out, counted from its arrival."""
        if not (self._request.meta or {}).get(PATIENT_KEY):
            self._patience.until = self._began + _WORK_SECONDS

    def note(self, done: int, total: int, words: str) -> None:
        """The operation's `ctx.progress`. It never waits for the host."""
        self._position = (done, total, words)

    async def over(self, work: Callable[[], Awaitable[Any]]) -> Any:
        self._began = time.monotonic()
        entered = patience.set(self._patience)
        running = asyncio.ensure_future(work())  # which takes a copy of the variables
        patience.reset(entered)
        try:
            while not running.done():
                if time.monotonic() > self._patience.until + _GRACE_SECONDS:
                    raise PalaceError(
                        f"The call has outlasted a host's time-out, so its outcome is unknown. "
                        f"The server is finishing this step: {self._position[2]}.",
                        "Look whether it took effect before you repeat it. A terminal has no time-out.",
                    )
                await asyncio.wait([running], timeout=_LOOK_SECONDS)
                is_silent = time.monotonic() > self._told_at + _SILENCE_SECONDS
                if self._position != self._told or (is_silent and not running.done()):
                    await self._tell()
            return running.result()
        finally:
            if running.cancel():
                self._patience.end()
            self._patience.until = float("inf")  # a person who is asked next may take their time

    async def _tell(self) -> None:
        done, total, words = self._told = self._position
        # MCP wants the number to rise each time, also while nothing moves and when a new stage begins.
        self._told_at, self._told_done = time.monotonic(), max(done, self._told_done + _LEAST_STEP)
        known_total = total if total >= self._told_done else None
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):  # the caller has left
            await self._request.session.report_progress(self._told_done, known_total, words)
