"""The drawers that a file gave before: what they keep when it is mined again, and what changes."""

import datetime as dt
from dataclasses import replace

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.ingest.tags import as_tags, front_matter_tags
from mempalace.language.record import speech_and_record
from mempalace.masking import mask
from mempalace.records import Draft, Drawer, name_key, timestamp
from mempalace.store import drawers, sources

_STATED = ("filename", "front_matter")
_CORRECTED = ("given", "room")


def drawers_of(ctx: Context, name: str) -> dict[str | None, Drawer]:
    """By origin."""
    ids = sources.mirrored(ctx.db, ctx.scope.narrowed(source_file=name)).get(name, [])
    found = drawers.get_many(ctx.db, ctx.scope, ids).values()
    return {drawer.origin: drawer for drawer in found if (drawer.origin or "").startswith(f"file:{name}")}


def following(draft: Draft, earlier: Drawer, *, moves: bool) -> Draft:
    """A file's new text keeps what its owner gave the drawer."""
    wing = draft.wing if moves else earlier.wing
    room = None if earlier.room == earlier.date else earlier.room
    if earlier.date_source in _CORRECTED:
        draft = replace(draft, date=dt.date.fromisoformat(earlier.date), date_source=earlier.date_source)
    given = [tag for tag in earlier.tags if tag not in front_matter_tags(earlier.content)]
    tags = as_tags([*given, *draft.tags])
    return replace(draft, wing=wing, room=room, tags=tags, importance=earlier.importance)


def as_first_filed(ctx: Context, draft: Draft) -> Draft:
    """A finished turn that has no record of its actions gains one only when that is asked for."""
    speech, record = speech_and_record(draft.content)
    if not record:
        return draft
    earlier = drawers.duplicate_of(ctx.db, ctx.scope, filing.prepare(ctx, draft)[0])
    return replace(draft, content=speech) if earlier and earlier.content == mask(speech)[0] else draft


def relabelled(ctx: Context, drawer: Drawer, draft: Draft) -> Drawer:
    """The same text, read in a new way: with tags, into another wing, or in another date order."""
    if draft.kind == "exchange":
        return replace(drawer, tags=drawer.tags or draft.tags)
    if _has_other_labels(drawer, draft):
        return replace(filing.prepare(ctx, draft)[0], drawer_id=drawer.drawer_id, content=drawer.content)
    return drawer


def retire(ctx: Context, name: str, gone: dict[str | None, Drawer]) -> None:
    """Parts and days that a file no longer has stay as revisions of one that it has."""
    stored = drawers_of(ctx, name) if gone else {}
    heir = next((one for origin, one in stored.items() if origin not in gone), None)
    for part in gone.values():
        if heir:
            last = drawers.Revision(timestamp(), part.content)
            for revision in (*drawers.revisions(ctx.db, part.drawer_id), last):
                drawers.add_revision(ctx.db, heir.drawer_id, revision)
        filing.remove(ctx, part)


def _has_other_labels(drawer: Drawer, draft: Draft) -> bool:
    if name_key(draft.wing) != name_key(drawer.wing) or {*draft.tags} != {*drawer.tags}:
        return True
    if drawer.date_source == "mtime":
        return draft.date_source in _STATED
    return drawer.date_source in _STATED and str(draft.date) != drawer.date
