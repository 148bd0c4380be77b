"""Which days hold something."""

from collections import Counter

from mempalace.context import Context
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import shelves


@operation(tool=False)
def calendar(ctx: Context, wing: str | None = None) -> Json:
    """Each wing's days, with their numbers of drawers."""
    wings: dict[str, Counter[str]] = {}
    for shelf in shelves.shelves(ctx.db, ctx.narrowed(wing)):
        wings.setdefault(shelf.wing, Counter())[shelf.date] += shelf.drawers
    return {"wings": {name: dict(sorted(days.items())) for name, days in wings.items()}}
