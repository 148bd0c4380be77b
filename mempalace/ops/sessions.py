"""Looking back over sessions with an agent."""

from typing import NotRequired

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import NotFoundError, UsageError
from mempalace.ops.arguments import Limit
from mempalace.ops.registry import operation
from mempalace.recall.sessions.outlines import OutlinedTurn, Session, described, outline
from mempalace.store import sessions as stored
from mempalace.store.scope import Scope


class Sessions(Hinted):
    sessions: list[Session]
    turns: NotRequired[list[OutlinedTurn]]


@operation(core=True, command="sessions", positional=("session_id",))
def sessions(
    ctx: Context,
    session_id: str | None = None,
    wing: str | None = None,
    since: str | None = None,
    before: str | None = None,
    limit: Limit = 5,
) -> Sessions:
    """Past sessions, newest first, with their files and last words. With session_id, that one's turns."""
    scope = ctx.narrowed(wing, since=since, before=before)
    with ctx.db.snapshot():
        if session_id:
            return _one(ctx, scope, session_id)
        # A session with a turn in the span is described whole.
        whole = ctx.narrowed(wing)
        listed = [
            described(one, stored.turns(ctx.db, whole, one), ctx.languages)
            for one in stored.latest(ctx.db, scope, limit)
        ]
    if listed:
        return {"sessions": listed}
    return {"sessions": [], "hint": place_hint(ctx, wing).get("hint", "No session is filed there.")}


def _one(ctx: Context, scope: Scope, start: str) -> Sessions:
    found = stored.beginning_with(ctx.db, scope, start)
    if not found:
        raise NotFoundError(f"There is no session {start[:80]!r}.", "Leave session_id out to list them.")
    if len(found) > 1 and found[0] != start:
        raise UsageError(f"Several sessions begin with {start[:80]!r}.", "Give more of its id.")
    turns = stored.turns(ctx.db, scope, found[0])
    result = Sessions(
        sessions=[described(found[0], turns, ctx.languages)], turns=outline(turns, ctx.languages)
    )
    if left_out := len(turns) - len(result["turns"]):
        result["hint"] = f"{left_out:,} turns are left out. get_drawer gives each turn's previous and next."
    return result
