"""An agent's own journal. Each entry is a drawer, so it is dated and searchable."""

from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.drawers.diaries import agent_key, diary_draft
from mempalace.drawers.filing import FiledDrawer
from mempalace.errors import UsageError
from mempalace.ops.arguments import Limit
from mempalace.ops.bounds import fitting, left_out
from mempalace.ops.registry import operation
from mempalace.store import drawers


class WrittenEntry(FiledDrawer):
    agent: str
    topic: str
    entry_id: str
    timestamp: str


@operation(
    title="Write diary", writes=True, core=True, command="diary write", positional=("agent_name", "entry")
)
def diary_write(
    ctx: Context,
    agent_name: str,
    entry: str | None = None,
    topic: str = "general",
    wing: str | None = None,
    content: str | None = None,
) -> WrittenEntry:
    """Write in your own journal: what you did, learned or left open.

    Args:
        wing: Default: wing_<agent>.
        content: Another name for entry.
    """
    text = entry or content
    if not text:
        raise UsageError("The argument entry is missing or blank.", "Give the words of the entry.")
    filed = filing.file(ctx, diary_draft(agent_name, text, topic, wing or _own_wing(ctx, agent_name)))
    drawer = filed.drawer
    return {
        **filed.report(),
        "agent": drawer.details["agent"],
        "topic": drawer.details["topic"],
        "entry_id": drawer.drawer_id,
        "timestamp": drawer.said_at,
    }


class DiaryEntry(TypedDict):
    entry_id: str
    date: str
    timestamp: str
    topic: str | None
    content: str


class Diary(TypedDict):
    agent: str
    entries: list[DiaryEntry]
    total: int
    showing: int
    hint: NotRequired[str]


@operation(title="Read diary", command="diary read", positional=("agent_name",))
def diary_read(ctx: Context, agent_name: str, last_n: Limit = 10, wing: str | None = None) -> Diary:
    """Read an agent's latest journal entries, whole and newest first."""
    agent, scope = agent_key(agent_name), ctx.narrowed(wing)
    with ctx.db.snapshot():
        latest, total = (
            drawers.diary(ctx.db, scope, agent, last_n),
            drawers.diary_length(ctx.db, scope, agent),
        )
    entries: list[DiaryEntry] = [
        {
            "entry_id": d.drawer_id,
            "date": d.date,
            "timestamp": d.said_at,
            "topic": d.details.get("topic"),
            "content": d.content,
        }
        for d in latest
    ]
    shown = fitting(entries)
    more = left_out(entries, shown, "list_drawers pages through them.")
    return {"agent": agent, "entries": shown, "total": total, "showing": len(shown), **more}


def _own_wing(ctx: Context, agent_name: str) -> str:
    wing = f"wing_{agent_key(agent_name)}"
    allowed = ctx.scope.wings or ()
    return next(iter(allowed)) if len(allowed) == 1 else wing
