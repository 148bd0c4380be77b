"""How capture is doing, as far as a caller may know."""

import time
from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.inbox import Inbox, instant, read_record
from mempalace.records import Json

_OVERDUE_SECONDS = 10
_OVERDUE = "The palace is busy, or the worker was stopped. Run `mempalace hook drain`."


class CaptureFailure(TypedDict):
    at: str | None
    host: str
    reason: str


class InboxSummary(TypedDict):
    waiting: int
    failed: int
    oldest: NotRequired[str]
    blocked: NotRequired[str]
    failures: NotRequired[list[CaptureFailure]]
    last_heard: dict[str, str | None]


def inbox_summary(ctx: Context, most_failures: int = 5) -> InboxSummary:
    """What waits and why, what failed, and when each host was last heard from.

    The inbox holds every wing's turns. A caller who is limited to some is told of their own alone.
    """
    inbox, sees_all = Inbox(ctx.settings.palace), ctx.scope.wings is None

    def is_own(entry: Json | None) -> bool:
        from mempalace.drawers import wings
        from mempalace.ingest.transcripts.turns import Conversation

        return ctx.scope.allows(wings.lookup(ctx)(Conversation(cwd=str((entry or {}).get("cwd") or ""))))

    waiting = [path for path in inbox.waiting() if sees_all or is_own(read_record(path))]
    failures = [note for note in inbox.failures() if sees_all or is_own(note.get("entry"))]
    summary: InboxSummary = {
        "waiting": len(waiting),
        "failed": len(failures),
        "last_heard": inbox.last_heard() if sees_all else {},
    }
    oldest = read_record(waiting[0]).get("at") if waiting else None
    if since := instant(oldest):
        summary["oldest"] = since
    is_overdue = isinstance(oldest, float) and time.time() - oldest > _OVERDUE_SECONDS
    cause = inbox.read_state("blocked").get("reason") if sees_all else None
    if waiting and (cause or is_overdue):
        summary["blocked"] = cause or _OVERDUE
    if failures:
        summary["failures"] = [
            {"at": instant(note["at"]), "host": note["host"], "reason": note["reason"]}
            for note in failures[:most_failures]
        ]
    return summary
