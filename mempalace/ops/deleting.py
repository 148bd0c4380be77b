"""Deleting drawers. `forgetting.py` also erases their traces."""

from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.drawers.finding import MissingDrawer, attempt, find
from mempalace.ops.arguments import Ids
from mempalace.ops.registry import operation
from mempalace.pins import graph
from mempalace.store import drawers


class DeletedDrawer(TypedDict):
    success: bool
    drawer_id: str


@operation(writes=True, destroys=True, idempotent=True)
def delete_drawer(ctx: Context, drawer_id: str) -> DeletedDrawer:
    """Delete a drawer and its revisions. To erase every trace of it, use forget."""
    with ctx.db.transaction(), graph.following(ctx, [drawer_id]):
        filing.remove(ctx, find(ctx, drawer_id))
    return {"success": True, "drawer_id": drawer_id}


class DeletedDrawers(TypedDict):
    ok: bool
    results: list[DeletedDrawer | MissingDrawer]
    count: int
    deleted: int
    errors: int


@operation(writes=True, destroys=True, idempotent=True, command="drawer delete", positional=("drawer_ids",))
def delete_drawers(ctx: Context, drawer_ids: Ids) -> DeletedDrawers:
    """Delete up to 500 drawers, carrying on past unknown ids."""
    with ctx.db.transaction():
        results = [attempt(delete_drawer, ctx, drawer_id) for drawer_id in drawer_ids]
    count, errors = len(results), sum("error" in result for result in results)
    return {"ok": not errors, "results": results, "count": count, "deleted": count - errors, "errors": errors}


class SampledRoom(TypedDict):
    wing: str
    room: str


class DeletedSource(TypedDict):
    success: bool
    dry_run: bool
    source_file: str
    match_count: int
    sample: list[SampledRoom]
    hint: str
    deleted: NotRequired[int]


@operation(writes=True, destroys=True, idempotent=True)
def delete_by_source(ctx: Context, source_file: str, dry_run: bool = True) -> DeletedSource:
    """Delete every drawer that came from one file. By default it only shows what would go.

    Args:
        source_file: The path exactly as it was filed.
    """
    scope = ctx.scope.narrowed(source_file=source_file)
    with ctx.db.snapshot() if dry_run else ctx.db.transaction():
        matches = drawers.ids(ctx.db, scope)
        sample = [SampledRoom(wing=d.wing, room=d.room) for d in drawers.newest(ctx.db, scope, 5)]
        for drawer_id in () if dry_run else matches:
            delete_drawer(ctx, drawer_id)
    if not matches:
        hint = "No drawer came from that path, so nothing was deleted. Search shows a hit's source_path."
    else:
        hint = "Nothing was deleted. Call again with dry_run false." if dry_run else "They are deleted."
    report = DeletedSource(
        success=True,
        dry_run=dry_run,
        source_file=source_file,
        match_count=len(matches),
        sample=sample,
        hint=hint,
    )
    return report if dry_run else {**report, "deleted": len(matches)}
