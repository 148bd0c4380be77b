"""Finding a drawer or a place that a caller named, and saying what is wrong if it is not there."""

import difflib
from collections.abc import Callable
from typing import NotRequired, TypedDict, TypeVar

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.records import Drawer, name_key
from mempalace.store import drawers, shelves

Result = TypeVar("Result")
CHANGEABLE = ("wing", "room", "date", "date_source", "content", "tags", "importance")
_PREVIEW_CHARACTERS = 200


class Hinted(TypedDict):
    hint: NotRequired[str]


class MissingDrawer(TypedDict):
    drawer_id: str
    error: str


def find(ctx: Context, drawer_id: str) -> Drawer:
    drawer = drawers.get(ctx.db, ctx.scope, drawer_id)
    if drawer is None:
        raise NotFoundError(f"There is no drawer {drawer_id[:80]!r}.", "Search gives each hit's drawer_id.")
    return drawer


def attempt(act: Callable[[Context, str], Result], ctx: Context, drawer_id: str) -> Result | MissingDrawer:
    """For one of many, where an unknown id must not stop the others."""
    try:
        return act(ctx, drawer_id)
    except NotFoundError as error:
        return {"drawer_id": drawer_id, "error": error.message}


def version_of(drawer: Drawer) -> str:
    return drawers.digest(*(str(getattr(drawer, name)) for name in CHANGEABLE)).hex()[:12]


def preview(text: str, most: int = _PREVIEW_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "…"


def place_hint(ctx: Context, wing: str | None, room: str | None = None) -> Hinted:
    """A `hint` with the nearest name, if the wing or the room does not exist."""
    for what, name, count, scope in (
        ("wing", wing, shelves.wing_counts, ctx.scope),
        ("room", room, shelves.room_counts, ctx.narrowed(wing)),
    ):
        known = {name_key(one): one for one in count(ctx.db, scope)} if name else {}
        if name and name_key(name) not in known:
            near = difflib.get_close_matches(name_key(name), known, 1, 0.4)
            advice = f"Did you mean {known[near[0]]!r}?" if near else f"list_{what}s shows those that exist."
            return {"hint": f"There is no {what} {name[:128]!r}. {advice}"}
    return {}
