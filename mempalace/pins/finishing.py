"""Ticking off a to-do. A pin only points, so a note is filed to say that it is done."""

import datetime as dt
import secrets

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.pins import pinning
from mempalace.pins.checking import authority
from mempalace.recall.waking.wording import Said, quoted
from mempalace.records import Draft
from mempalace.store import pins
from mempalace.store.pins import Pin, Quotation


def finish(ctx: Context, todo: Pin) -> filing.Filed:
    """It also ends the repeats that the agenda shows as one with it. Call it inside a transaction."""
    still_open = pins.in_force(ctx.db, ctx.scope, "todo", wing=todo.quote.wing)
    if not any(one.quote.overlaps(todo.quote) for one in still_open):
        raise PalaceError(f"{todo.pin_id} is not an open to-do.", "The agenda lists those that are.")
    said, words = Said(), quoted(todo, ctx.languages)
    said.add(words)
    ended = [
        one
        for one in still_open
        if one.quote.overlaps(todo.quote) or (one.due == todo.due and said.has(quoted(one, ctx.languages)))
    ]
    day = dt.date.fromisoformat(max(str(dt.date.today()), *(one.quote.date for one in ended)))
    # With a tick and on one line, it is not proposed as a to-do again.
    text = f"✓ Done: {' '.join(words.split())}"
    # Its own origin, since the same words may be ticked off twice in a day.
    draft = Draft(todo.quote.wing, text, day, added_by=ctx.actor, origin=f"done/{secrets.token_hex(8)}")
    filed = filing.file(ctx, draft)
    note = Quotation.of(filed.drawer, 0, len(filed.drawer.content))
    for one in ended:
        pinning.add(ctx, Pin("done", authority(ctx), note, one.quote, is_users=True))
    return filed
