"""Reading for proposals the drawers that are new, edited, or last read by an older version."""

import time
from typing import TYPE_CHECKING

from mempalace.background import turn
from mempalace.context import Context
from mempalace.models.pinned import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER
from mempalace.pins import pinning
from mempalace.records import Drawer
from mempalace.store import drawers, pins, proposals, readings
from mempalace.store.pins import Pin
from mempalace.store.proposals import READER
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.pins.proposing.reader import Reader

VERSION = 1
"""Raise it when the weights change, or anything else in this folder that makes a drawer read differently."""
MODELS = (ENGLISH_EMBEDDER.repository, MULTILINGUAL_EMBEDDER.repository)

_BATCH_DRAWERS = 50
# Then today's drawers have their turn for vectors.
_SECONDS_AT_A_TIME = 5
_SEQUELS, _SEQUEL_TERMS = 5, 8


def obstacle(ctx: Context) -> str | None:
    """Why nothing is proposed in this palace, if that is so."""
    embedder = ctx.indexer.model
    if (
        embedder.model in MODELS
        and not (embedder.url or embedder.passage_prefix)
        and embedder.pooling == "mean"
    ):
        return None
    return "Nothing is proposed, since that needs one of the two built-in embedders. `pin` and `tidy` still work."


def left(ctx: Context) -> int:
    """Those of an older palace are counted once their passages have been read again."""
    if obstacle(ctx) or ctx.db.format() == 1:
        return 0
    return readings.count_behind(ctx.db, ctx.scope, READER, VERSION)


def propose(ctx: Context, deadline: float) -> bool:
    """Read some of them. Returns whether none is left."""
    if obstacle(ctx) or not readings.behind(ctx.db, READER, VERSION, 1):
        return True
    from mempalace.pins.proposing.reader import Reader

    ctx.indexer.check_model()
    reader, deadline = Reader(ctx), min(deadline, time.monotonic() + _SECONDS_AT_A_TIME)
    while readings.behind(ctx.db, READER, VERSION, 1):
        if not ctx.resources.background.has_time(deadline):
            ctx.progress(0, left(ctx), "Looking for rules, to-dos and appointments")
            return False
        with turn(ctx.db.folder, "proposing") as is_ours:
            if is_ours:
                _read_batch(ctx, reader, deadline)
    return True


def _read_batch(ctx: Context, reader: "Reader", deadline: float) -> None:
    """Proposals are saved at once, since the next drawer may end them. Most drawers have none, and wait."""
    batch = drawers.get_many(ctx.db, Scope(), readings.behind(ctx.db, READER, VERSION, _BATCH_DRAWERS))
    read: list[tuple[Drawer, list[Pin]]] = []
    for drawer in sorted(batch.values(), key=lambda one: (one.date, one.said_at)):
        ctx.resources.background.give_way()
        read.append((drawer, reader.proposals(drawer)))
        if read[-1][1]:
            _save(ctx, read)
            read = []
        if not ctx.resources.background.has_time(deadline):
            break
    _save(ctx, read)


def _save(ctx: Context, read: list[tuple[Drawer, list[Pin]]]) -> None:
    with ctx.db.transaction():
        for drawer, made in read:
            # One that was edited meanwhile, or whose earlier drawer was, is read again.
            if drawers.get(ctx.db, Scope(), drawer.drawer_id) == drawer and all(
                _still_stands(ctx, pin) for pin in made
            ):
                known = {pin.quote.text for pin in pins.on_drawers(ctx.db, Scope(), [drawer.drawer_id])}
                pinning.propose(ctx, drawer.drawer_id, made)
                readings.record(ctx.db, drawer.drawer_id, READER, VERSION)
                _look_for_ends(
                    ctx, drawer, [pin for pin in made if pin.kind != "done" and pin.quote.text not in known]
                )


def _still_stands(ctx: Context, pin: Pin) -> bool:
    if not pin.replaces:
        return True
    return any(
        one.quote == pin.replaces for one in pins.on_drawers(ctx.db, Scope(), [pin.replaces.drawer_id])
    )


def _look_for_ends(ctx: Context, drawer: Drawer, new: list[Pin]) -> None:
    """An old note can be filed after the one that ends it."""
    from mempalace.pins.proposing.sentences import matter

    if new and proposals.is_any_read_after(ctx.db, drawer):
        for pin in new[:_BATCH_DRAWERS]:
            if terms := sorted(matter(pin.quote.text), key=len)[-_SEQUEL_TERMS:]:
                proposals.unread_sequels(ctx.db, drawer, terms, _SEQUELS)
