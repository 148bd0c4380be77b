"""Reading whole days, and seeing which hold something."""

from collections import Counter
from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import UsageError
from mempalace.ops.arguments import Budget, Query
from mempalace.ops.bounds import fitting_entries, left_out
from mempalace.ops.registry import operation
from mempalace.recall.days import Day, read_days
from mempalace.store import drawers, shelves


class Days(TypedDict):
    dates: list[list[str]]
    days: list[Day]
    next_cursor: str | None
    left_out: NotRequired[int]
    hint: NotRequired[str]


@operation(core=True, command="day", positional=("date",))
def read_day(
    ctx: Context,
    date: str,
    until: str | None = None,
    wing: str | None = None,
    query: Query | None = None,
    budget: Budget = 8000,
    cursor: Annotated[str, Field(pattern=r"^\d{1,9}$")] | None = None,
) -> Days:
    """Read a day or period in written order. With a query, or over budget, you get verbatim excerpts.

    Args:
        date: Such as 2026-03-14, yesterday or last week.
        until: The first day to leave out.
        cursor: next_cursor from the last call.
    """
    span = ctx.span(date, wing)
    end = ctx.span(until, wing).first if until else span.end
    if end <= span.first:
        raise UsageError(f"until ({end}) is not after date ({span.first}).", "`until` itself is left out.")
    scope, offset = ctx.scope.narrowed(wing, since=span.first, before=end), int(cursor or 0)
    with ctx.db.snapshot():
        days, read = read_days(drawers.in_written_order(ctx.db, scope, offset), query, budget, ctx.languages)
    next_cursor = str(offset + read) if read else None
    result: Days = {"dates": [[str(span.first), str(end)]], "days": days, "next_cursor": next_cursor}
    if left_out := sum(entry.get("left_out", 0) for day in days for entry in day["drawers"]):
        result["left_out"] = left_out
        result["hint"] = f"Excerpts: {left_out} characters are left out. Raise budget, or use get_drawer."
    if not days:
        nearest = min(ctx.calendar(ctx.narrowed(wing)).filled, key=span.distance, default=None)
        advice = f" The nearest day with drawers is {nearest}." if nearest else ""
        result["hint"] = place_hint(ctx, wing).get("hint", f"Nothing is filed then.{advice}")
    return result


class Calendar(Hinted):
    wings: dict[str, dict[str, int]]


@operation(tool=False)
def calendar(ctx: Context, wing: str | None = None) -> Calendar:
    """Each wing's days, with their numbers of drawers."""
    wings: dict[str, Counter[str]] = {}
    for shelf in shelves.shelves(ctx.db, ctx.narrowed(wing)):
        wings.setdefault(shelf.wing, Counter())[shelf.date] += shelf.drawers
    shown = fitting_entries({name: dict(sorted(days.items())) for name, days in wings.items()})
    return {"wings": shown, **left_out(wings, shown, "Give a wing.")}
