"""Recording what a model made of a batch, and undoing a run."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import preview
from mempalace.errors import NotFoundError, PalaceError
from mempalace.pins import graph, pinning
from mempalace.pins.checking import Request, checked
from mempalace.pins.tidying.batches import checksum
from mempalace.store import drawers, pins, tidying
from mempalace.store.tidying import Batch


class Refusal(TypedDict):
    index: int
    """Its place in the list, from 0."""
    quote: str
    error: str
    hint: str


def new_batch_id(after: Batch | None) -> str:
    """It begins with the id of its run."""
    return f"{run_of(after.batch) if after else f'tidy_{secrets.token_hex(4)}'}.{secrets.token_hex(3)}"


def run_of(batch_id: str) -> str:
    return batch_id.partition(".")[0]


def find_batch(ctx: Context, batch_id: str) -> Batch:
    batch = tidying.get_batch(ctx.db, batch_id)
    if batch is None:
        raise NotFoundError(
            f"There is no batch {batch_id[:40]!r}.", "Copy it from the last reply, or call tidy without one."
        )
    return batch


def record(
    ctx: Context, batch: Batch, given: Sequence[object], read: Callable[[object], Request]
) -> tuple[int, list[Refusal]]:
    """How many pins are new, and those refused. The drawers count as read last, so a crash loses no pin."""
    # Whoever started the run, it is a model that decides.
    ctx, run = replace(ctx, is_person=False), run_of(batch.batch)
    made, refused = 0, []
    for index, one in enumerate(given):
        try:
            with ctx.db.transaction():
                made += pinning.add(ctx, replace(checked(ctx, read(one)), run=run))[1]
        except PalaceError as error:
            quote = preview(str(one.get("quote", "") if isinstance(one, dict) else one), 60)
            refused.append(Refusal(index=index, quote=quote, error=error.message, hint=error.hint))
    with ctx.db.transaction():
        for part in batch.parts:
            drawer = drawers.get(ctx.db, ctx.scope, part.drawer_id)
            if drawer is None or checksum(drawer) != part.checksum:
                continue  # it was edited meanwhile, and comes again
            if part.end < len(drawer.content):
                tidying.mark_reached(ctx.db, part.drawer_id, run, part.end)
            else:
                tidying.mark_read(ctx.db, part.drawer_id, run)
    return made, refused


def undo(ctx: Context, run: str) -> tuple[int, int]:
    """How many pins went, and how many drawers wait again. A pin that someone has confirmed stays."""
    with ctx.db.transaction():
        made = pins.of_run(ctx.db, ctx.scope, run)
        pins.delete(ctx.db, [pin.pin_id for pin in made])
        for pin in made:
            graph.withdraw(ctx, pin)
            ctx.log("undo_tidy", pin.pin_id, pin.quote.wing)
        unread = tidying.unread_run(ctx.db, ctx.scope, run)
    if not made and not unread:
        raise NotFoundError(f"There is no run {run[:40]!r} to undo.", "`mempalace tidy runs` lists them.")
    return len(made), unread
