"""Reading through a day, a room, a session or a hallway while others write."""

from mempalace.context import Context
from mempalace.drawers.finding import Hinted
from mempalace.links import hallways
from mempalace.ops.arguments import Query
from mempalace.ops.bounds import fitting, left_out
from mempalace.ops.registry import operation
from mempalace.store import drawers, sessions


class DrawerIds(Hinted):
    drawer_ids: list[str]


@operation(tool=False)
def list_drawer_ids(
    ctx: Context,
    wing: str | None = None,
    room: str | None = None,
    date: str | None = None,
    session_id: Query | None = None,
    hallway_id: Query | None = None,
) -> DrawerIds:
    """The ids of some drawers, in written order. Unlike pages, these do not shift when a drawer is filed.

    Args:
        date: Only this day or period.
        session_id: Only this session's turns.
        hallway_id: Only those in which this hallway's names meet.
    """
    scope = ctx.narrowed(wing, room, since=date, as_of=date)
    with ctx.db.snapshot():
        found = (
            sessions.turn_ids(ctx.db, scope, session_id) if session_id else drawers.written_ids(ctx.db, scope)
        )
        if hallway_id:
            meetings = set(hallways.find_hallway(ctx, ctx.narrowed(wing), hallway_id).drawer_ids)
            found = [one for one in found if one in meetings]
    shown = fitting(found)
    return {"drawer_ids": shown, **left_out(found, shown, "Give a wing, a room or a date.")}
