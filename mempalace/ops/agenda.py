"""What is still to do, and what is coming up."""

from dataclasses import replace
from typing import Annotated

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.language.plurals import counted
from mempalace.ops.arguments import Budget, clamped
from mempalace.ops.registry import operation
from mempalace.pins.proposing import chore as proposing
from mempalace.recall.waking import agenda as agendas
from mempalace.recall.waking.agenda import NEAR_DAYS, Agenda
from mempalace.store.standing import Standing

_MOST_PINS = 1000
_SHORTEST_ITEM = 20


@operation(core=True, command="agenda")
def agenda(
    ctx: Context,
    wing: str | None = None,
    as_of: str | None = None,
    days: Annotated[int, clamped(0, 3660)] = NEAR_DAYS,
    budget: Budget = 3200,
) -> Agenda:
    """Open to-dos, and appointments in the next `days`."""
    with ctx.db.snapshot():
        scope = ctx.scope.narrowed(before=ctx.narrowed(wing, as_of=as_of).before)
        standing = Standing(ctx.db, scope, wing, min(budget // _SHORTEST_ITEM + 20, _MOST_PINS))
        reply = agendas.agenda(standing, ctx.languages, days, budget)
        unread = proposing.left(replace(ctx, scope=scope.narrowed(wing)))
    hints = []
    if "left_out" in reply:
        hints.append("Raise `budget`, or name a wing, to see what is left out.")
    elif not (reply["open"] or reply["upcoming"]):
        hints.append(place_hint(ctx, wing).get("hint", ""))
    if unread:
        hints.append(
            f"Still to be read for proposals: {counted(unread, 'drawer')}. `reconnect` waits for that."
        )
    if hint := " ".join([*hints, proposing.obstacle(ctx) or ""]).strip():
        reply["hint"] = hint
    return reply
