"""Filing a drawer, and correcting or moving one."""

import datetime as dt
import re
from dataclasses import replace
from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers import filing, skimming
from mempalace.drawers.filing import FiledDrawer
from mempalace.drawers.finding import CHANGEABLE, find, version_of
from mempalace.errors import PalaceError
from mempalace.language.dates.reading import parse_day
from mempalace.ops.registry import operation
from mempalace.pins import graph, pinning
from mempalace.pins.checking import Request, checked
from mempalace.records import Draft, Drawer, name_key
from mempalace.store import drawers
from mempalace.store.pins import PinKind

Importance = Annotated[float, Field(ge=0, le=10)]
_NUMERIC_DATE = r"\d\d?[-/._]\d\d?[-/._](?:19|20)\d\d|\d\d?/\d\d?/\d\d|(?:19|20)\d\d-\d\d-\d\d"


@operation(
    writes=True, idempotent=True, waits_for_values=False, core=True, command="add", positional=("content",)
)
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
        if if_version and if_version != version_of(earlier):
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
        updated = replace(earlier, **{name: getattr(new, name) for name in CHANGEABLE})
        twin = drawers.duplicate_of(ctx.db, ctx.scope, updated)
        if twin and twin.drawer_id != drawer_id:
            raise PalaceError(f"{twin.drawer_id} already holds exactly that.", "Delete one of the two.")
        is_noop = _keyed(updated) == _keyed(earlier)
        if not is_noop:
            with graph.following(ctx, [drawer_id]):
                filing.correct(ctx, earlier, updated)
        stored = find(ctx, drawer_id)
    report = UpdatedDrawer(
        success=True, drawer_id=drawer_id, wing=stored.wing, room=stored.room, date=stored.date
    )
    if is_noop:
        report["noop"] = True
    return {**report, "masked": masked} if masked else report


def _given_day(ctx: Context, date: str | None, room: str | None) -> dt.date | None:
    if not date and room and re.fullmatch(_NUMERIC_DATE, room.strip()):
        # It raises, or 03/04/2026 would pass for a topic, dated today.
        parse_day(room, ctx.settings.date_order, ctx.languages)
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
