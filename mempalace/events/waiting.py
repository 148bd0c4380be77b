"""Waiting for an event, whichever process writes it."""

import threading
import time
from dataclasses import replace

from mempalace.background import deadline_in
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.records import timestamp
from mempalace.store import events, tokens
from mempalace.store.log_records import Event

# SQLite tells no other process of a commit, so a waiter looks.
_POLL_SECONDS = 0.1
# Fewer than the server's threads, so that waits can never hold up another call.
_MOST_WAITS = 200
_waits = threading.BoundedSemaphore(_MOST_WAITS)


def wait(ctx: Context, selection: events.Selection, limit: int, seconds: float) -> list[Event]:
    """The oldest matches, as soon as there is one. Empty when time is up, or the wait is cancelled."""
    if not _waits.acquire(blocking=False):
        raise PalaceError(
            f"{_MOST_WAITS} calls are already waiting here.", "Use event_list, or try again later."
        )
    try:
        began, deadline, seen = timestamp(), deadline_in(seconds), selection.after
        while True:
            if (last := events.last_seq(ctx.db)) > seen:
                found = events.select(ctx.db, ctx.scope, replace(selection, after=seen), limit)
                if tokens.was_revoked(ctx.db, ctx.actor, began):
                    raise PalaceError("The token has been revoked.", "Ask for a new one.")
                if found:
                    return found
                seen = last
            if not ctx.resources.background.has_time(deadline):
                return []
            ctx.resources.closing.wait(min(deadline - time.monotonic(), _POLL_SECONDS))
    finally:
        _waits.release()
