"""Filing, reading, correcting and deleting drawers."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, NotRequired, TypedDict, TypeVar

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers import filing, skimming
from mempalace.drawers.filing import FiledDrawer
from mempalace.drawers.finding import Hinted, find, preview
from mempalace.errors import NotFoundError, PalaceError
from mempalace.language.dates.reading import parse_day
from mempalace.ops.arguments import Ids, Limit, Offset
from mempalace.ops.bounds import FULL, fitting, left_out
from mempalace.ops.registry import operation
from mempalace.pins import pinning
from mempalace.pins.checking import Request, checked
from mempalace.records import Draft, Drawer, Json, name_key
from mempalace.store import drawers, sessions, shelves
from mempalace.store.pins import PinKind

Importance = Annotated[float, Field(ge=0, le=10)]
Result = TypeVar("Result")
_CHANGEABLE = ("wing", "room", "date", "date_source", "content", "tags", "importance")
_NUMERIC_DATE = r"\d\d?[-/._]\d\d?[-/._](?:19|20)\d\d|\d\d?/\d\d?/\d\d|(?:19|20)\d\d-\d\d-\d\d"


@operation(writes=True, idempotent=True, only_files=True, core=True, command="add", positional=("content",))
def add_drawer(
    ctx: Context,
    wing: str,
    content: str,
    room: str | None = None,
    date: str | None = None,
    tags: list[str] | None = None,
    importance: Importance = 0,
    source_file: str | None = None,
    added_by: str | None = None,
    pin: PinKind | None = None,
    due: str | None = None,
    replaces: str | None = None,
    replaces_quote: str | None = None,
) -> FiledDrawer:
    """File a memory word for word. When a figure changes, file the new one too: both stay, dated.

    Args:
        wing: The person or project.
        content: The exact words, up to 1 MB.
        room: A date or topic. Default: the date.
        date: The day it is about. Default: the room if that is a date, else today.
        importance: 0 (ordinary) to 10.
        replaces: The id of a drawer that this outdates.
    """
    draft = Draft(
        wing,
        content,
        date=_given_day(ctx, date, room),
        room=room,
        source_file=source_file,
        added_by=added_by or ctx.actor,
        tags=tuple(tags or ()),
        importance=importance,
    )
    problem = ctx.indexer.problem
    if pin or due or replaces or replaces_quote:
        kind = pin or ("todo" if due else "fact")
        report = _file_pinned(ctx, draft, Request("", None, kind, None, due, replaces, replaces_quote))
    else:
        report = filing.file_quickly(ctx, draft).report()
    return {**report, "hint": f"It is filed. {problem}"} if problem else report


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
    text, version = drawer.content, _version(drawer)
    return {**_described(drawer), "content": text, "version": version, **neighbours, **_latest(earlier)}


def _version(drawer: Drawer) -> str:
    return drawers.digest(*(str(getattr(drawer, name)) for name in _CHANGEABLE)).hex()[:12]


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


class MissingDrawer(TypedDict):
    drawer_id: str
    error: str


class WholeDrawers(TypedDict):
    results: list[WholeDrawer | MissingDrawer]
    count: int
    errors: int


@operation()
def get_drawers(ctx: Context, drawer_ids: Ids) -> WholeDrawers:
    """Read up to 500 whole drawers."""
    results = fitting(_attempt(get_drawer, ctx, drawer_id) for drawer_id in drawer_ids)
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


class UpdatedDrawer(TypedDict):
    success: bool
    drawer_id: str
    wing: str
    room: str
    date: str
    noop: NotRequired[bool]
    masked: NotRequired[list[str]]


@operation(
    writes=True, destroys=True, idempotent=True, core=True, command="drawer update", positional=("drawer_id",)
)
def update_drawer(
    ctx: Context,
    drawer_id: str,
    content: str | None = None,
    wing: str | None = None,
    room: str | None = None,
    date: str | None = None,
    tags: list[str] | None = None,
    importance: Importance | None = None,
    if_version: str | None = None,
) -> UpdatedDrawer:
    """Correct a mistake in a drawer, or move it. Its earlier text is kept as a revision, hidden from search."""
    with ctx.db.transaction():
        earlier = find(ctx, drawer_id)
        if if_version and if_version != _version(earlier):
            raise PalaceError(
                "The drawer has changed since it was read, so nothing was saved.",
                "get_drawer gives its text and its version.",
            )
        draft = Draft(
            wing or earlier.wing,
            content or earlier.content,
            tags=earlier.tags if tags is None else tuple(tags),
            importance=earlier.importance if importance is None else importance,
        )
        new, masked = filing.prepare(ctx, _placed(ctx, draft, earlier, room, date))
        updated = replace(earlier, **{name: getattr(new, name) for name in _CHANGEABLE})
        twin = drawers.duplicate_of(ctx.db, ctx.scope, updated)
        if twin and twin.drawer_id != drawer_id:
            raise PalaceError(f"{twin.drawer_id} already holds exactly that.", "Delete one of the two.")
        is_noop = _keyed(updated) == _keyed(earlier)
        if not is_noop:
            filing.correct(ctx, earlier, updated)
        stored = find(ctx, drawer_id)
    report = UpdatedDrawer(
        success=True, drawer_id=drawer_id, wing=stored.wing, room=stored.room, date=stored.date
    )
    if is_noop:
        report["noop"] = True
    return {**report, "masked": masked} if masked else report


class DeletedDrawer(TypedDict):
    success: bool
    drawer_id: str


@operation(writes=True, destroys=True, idempotent=True)
def delete_drawer(ctx: Context, drawer_id: str) -> DeletedDrawer:
    """Delete a drawer and its revisions. To erase every trace of it, use forget."""
    with ctx.db.transaction():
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
        results = [_attempt(delete_drawer, ctx, drawer_id) for drawer_id in drawer_ids]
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
            filing.remove(ctx, find(ctx, drawer_id))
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


def _file_pinned(ctx: Context, draft: Draft, request: Request) -> FiledDrawer:
    skimming.wait(ctx)
    with ctx.db.transaction():
        filed = filing.file(ctx, draft)
        try:
            pin, _ = pinning.add(ctx, checked(ctx, replace(request, drawer_id=filed.drawer.drawer_id)))
        except PalaceError as error:
            raise type(error)(
                f"Nothing was filed, since its pin is refused. {error.message}", error.hint
            ) from None
    return {**filed.report(), "pin_id": pin.pin_id}


def _given_day(ctx: Context, date: str | None, room: str | None) -> dt.date | None:
    if not date and room and re.fullmatch(_NUMERIC_DATE, room.strip()):
        parse_day(
            room, ctx.settings.date_order, ctx.languages
        )  # or 03/04/2026 would pass for a topic, dated today
    return parse_day(date, ctx.settings.date_order, ctx.languages) if date else None


def _placed(ctx: Context, draft: Draft, earlier: Drawer, room: str | None, date: str | None) -> Draft:
    """A date room and its drawer's date move together, unless both are given."""
    if day := _given_day(ctx, date, room):
        leaves_room = str(filing.room_date(ctx, earlier.room)) == earlier.date != str(day)
        source = earlier.date_source if str(day) == earlier.date else "given"
        return replace(
            draft, date=day, date_source=source, room=room or (None if leaves_room else earlier.room)
        )
    if (day_of_room := filing.room_date(ctx, room)) and str(day_of_room) != earlier.date:
        return replace(draft, room=room)
    day = dt.date.fromisoformat(earlier.date)
    return replace(draft, date=day, date_source=earlier.date_source, room=room or earlier.room)


def _keyed(drawer: Drawer) -> Drawer:
    return replace(drawer, wing=name_key(drawer.wing), room=name_key(drawer.room))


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


def _attempt(act: Callable[[Context, str], Result], ctx: Context, drawer_id: str) -> Result | MissingDrawer:
    try:
        return act(ctx, drawer_id)
    except NotFoundError as error:
        return {"drawer_id": drawer_id, "error": error.message}
