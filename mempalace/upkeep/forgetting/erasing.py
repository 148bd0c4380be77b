"""Carrying out a plan, and removing its traces from the palace's files."""

import datetime as dt
from pathlib import Path

from mempalace import files
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.facts import plans
from mempalace.pins import graph
from mempalace.store import erasure, pins, projects, tunnels
from mempalace.upkeep.backups import clearing
from mempalace.upkeep.forgetting.items import Item
from mempalace.upkeep.forgetting.plan import Plan


def erase(ctx: Context, plan: Plan) -> dt.datetime | None:
    """Call it in the transaction that made the plan. Gives when the automatic copies are cleared, if they are."""
    request = plan.request
    _erase_items(ctx, plan.items)
    if request.wing and request.is_whole_wing and not request.keep and ctx.scope.allows(request.wing):
        tunnels.erase_dismissals(ctx.db, request.wing)
        projects.erase(ctx.db, request.wing)
        erasure.unname_wing(ctx.db, request.wing)
    erasure.begin(ctx.db)
    if not plan.items:  # a mistyped word must not cost the backups
        return None
    try:
        return clearing.schedule(ctx, at_once=ctx.is_person)
    except OSError as error:
        raise PalaceError(
            f"Nothing was erased, since the automatic backups cannot be cleared: {error}.",
            "Check their folder's permissions and the disk's space.",
        ) from error


def _erase_items(ctx: Context, items: list[Item]) -> None:
    going = [pin for one in items if one.kind == "pin" and (pin := pins.get(ctx.db, ctx.scope, one.id))]
    with graph.following(
        ctx, {pin.quote.drawer_id for pin in going} | {one.id for one in items if one.place}
    ):
        # Their facts are items too, unless they were kept.
        pins.drop_triples(ctx.db, [pin.pin_id for pin in going])
        for item in items:
            item.erase()
            ctx.log("forget", "a name" if item.kind == "name" else item.id, item.wing)


def remove_traces(ctx: Context) -> list[Path]:
    """Once that transaction is committed. Gives the copies that were due and could not be removed."""
    # Proposals quote drawers and facts, and can be made again. An editor may have left copies beside them.
    for proposal in filter(Path.is_file, (ctx.db.folder / plans.FOLDER).glob("*")):
        files.remove(proposal)
    ctx.progress(0, 0, "Removing traces")
    try:
        erasure.finish(ctx.db)
    except PalaceError as error:
        raise PalaceError(
            f"What matched is gone, but traces remain in the database's files. {error.message}",
            "Once that is put right, run `mempalace doctor --fix`.",
        ) from error
    return clearing.clear_due(ctx)
