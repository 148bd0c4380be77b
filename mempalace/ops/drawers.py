"""Reading and listing drawers."""

from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, MissingDrawer, attempt, find, preview, version_of
from mempalace.ops.arguments import Ids, Limit, Offset
from mempalace.ops.bounds import FULL, fitting, left_out
from mempalace.ops.registry import operation
from mempalace.records import Drawer, Json
from mempalace.store import drawers, sessions, shelves


class DescribedDrawer(TypedDict):
    drawer_id: str
    wing: str
    room: str
    date: str
    metadata: Json


class EarlierText(TypedDict):
    replaced_at: str
    content: str


class Revisions(Hinted):
    revisions: NotRequired[list[EarlierText]]


class Neighbours(TypedDict, total=False):
    previous: str
    next: str


class WholeDrawer(DescribedDrawer, Revisions, Neighbours):
    content: str
    version: str
    """`update_drawer` takes it, and refuses if the drawer has changed since."""


@operation(core=True, command="drawer get", positional=("drawer_id",))
def get_drawer(ctx: Context, drawer_id: str) -> WholeDrawer:
    """Read a whole drawer, with its revisions. A turn names the previous and the next."""
    with ctx.db.snapshot():
        drawer = find(ctx, drawer_id)
        earlier = drawers.revisions(ctx.db, drawer_id)
        neighbours = _neighbours(ctx, drawer) if drawer.kind == "exchange" else {}
    text, version = drawer.content, version_of(drawer)
    return {**_described(drawer), "content": text, "version": version, **neighbours, **_latest(earlier)}


def _neighbours(ctx: Context, turn: Drawer) -> Neighbours:
    found = Neighbours()
    if previous := sessions.beside(ctx.db, ctx.scope, turn, later=False):
        found["previous"] = previous
    if following := sessions.beside(ctx.db, ctx.scope, turn, later=True):
        found["next"] = following
    return found


def _latest(revisions: list[drawers.Revision]) -> Revisions:
    shown = fitting(EarlierText(replaced_at=r.replaced_at, content=r.content) for r in reversed(revisions))
    more = left_out(revisions, shown, "They are the oldest revisions. An export has them all.")
    return {"revisions": shown[::-1], **more} if shown else {}


class WholeDrawers(TypedDict):
    results: list[WholeDrawer | MissingDrawer]
    count: int
    errors: int


@operation()
def get_drawers(ctx: Context, drawer_ids: Ids) -> WholeDrawers:
    """Read up to 500 whole drawers."""
    results = fitting(attempt(get_drawer, ctx, drawer_id) for drawer_id in drawer_ids)
    no_room = f"{FULL}, so this one is left out. Ask for it again."
    results += [MissingDrawer(drawer_id=one, error=no_room) for one in drawer_ids[len(results) :]]
    return {"results": results, "count": len(results), "errors": sum("error" in one for one in results)}


class ListedDrawer(DescribedDrawer):
    content_preview: str


class DrawerPage(TypedDict):
    drawers: list[ListedDrawer]
    total: int
    count: int
    offset: int
    limit: int


@operation(command="drawer list")
def list_drawers(
    ctx: Context,
    wing: str | None = None,
    room: str | None = None,
    since: str | None = None,
    before: str | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> DrawerPage:
    """Page through drawers, newest first.

    Args:
        since: The first day to include.
        before: The first day to leave out.
    """
    scope = ctx.narrowed(wing, room, since=since, before=before)
    with ctx.db.snapshot():
        page = drawers.newest(ctx.db, scope, limit, offset)
        total = sum(shelves.wing_counts(ctx.db, scope).values())
    listed: list[ListedDrawer] = [
        {**_described(one), "content_preview": preview(one.content)} for one in page
    ]
    return {"drawers": listed, "total": total, "count": len(page), "offset": offset, "limit": limit}


def _described(drawer: Drawer) -> DescribedDrawer:
    names = (
        "wing",
        "room",
        "date",
        "date_source",
        "kind",
        "source_file",
        "added_by",
        "filed_at",
        "importance",
    )
    metadata = drawer.details | {name: getattr(drawer, name) for name in names} | {"tags": [*drawer.tags]}
    known = {name: value for name, value in metadata.items() if value}
    return DescribedDrawer(
        drawer_id=drawer.drawer_id, wing=drawer.wing, room=drawer.room, date=drawer.date, metadata=known
    )
