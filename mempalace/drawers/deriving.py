"""What is derived from a drawer, and deriving it again when its reader has changed."""

import time
from collections.abc import Callable, Sequence

from mempalace.background import turn
from mempalace.context import Context
from mempalace.drawers.closets import is_pointer_line, pointer_lines
from mempalace.drawers.cutting import split
from mempalace.records import Passage
from mempalace.store import drawers, passages, proposals, readings, shelves

READER = "passages"
VERSION = 2
"""Raise it when a change to `cutting.py`, `closets.py` or `language/` makes a drawer read differently."""

# Other writers wait for each batch.
_BATCH_DRAWERS, _BATCH_CHARACTERS = 50, 100_000
# Then today's drawers have their turn for vectors.
_SECONDS_AT_A_TIME = 2


def save(ctx: Context, drawer_id: str, cut: Sequence[Passage], more_lines: Sequence[str] = ()) -> None:
    """Give a drawer its passages and closet. Call it inside a transaction."""
    passages.replace(ctx.db, drawer_id, cut)
    passages.save_closet(ctx.db, drawer_id, [*more_lines, *pointer_lines(cut)])
    readings.record(ctx.db, drawer_id, READER, VERSION)
    readings.record(ctx.db, drawer_id, proposals.READER, 0)  # a chore reads it later


def left(ctx: Context) -> int:
    """How many drawers were read by an older version."""
    return readings.count_behind(ctx.db, ctx.scope, READER, VERSION)


def redo(ctx: Context, deadline: float) -> bool:
    """Read some of them again, in the order of their filing. Returns whether none is left."""
    ctx.db.upgrade()
    deadline = min(deadline, time.monotonic() + _SECONDS_AT_A_TIME)
    while behind := readings.behind(ctx.db, READER, VERSION, _BATCH_DRAWERS):
        if not ctx.resources.background.has_time(deadline):
            total = shelves.drawer_count(ctx.db, ctx.scope)
            ctx.progress(total - left(ctx), total, "Reading drawers again")
            return False
        with turn(ctx.db.folder, "deriving") as is_ours:
            if is_ours:
                read_again(ctx, behind, ctx.resources.background.give_way)
    return True


def read_again(ctx: Context, drawer_ids: list[str], pause: Callable[[], None] = lambda: None) -> None:
    """The first of these, as many as make a batch."""
    read, size = [], 0
    for drawer_id in drawer_ids:
        if size < _BATCH_CHARACTERS and (drawer := drawers.get(ctx.db, ctx.scope, drawer_id)):
            pause()
            read.append((drawer_id, split(drawer, ctx.languages)))
            size += len(drawer.content)
    if not read:
        return
    with ctx.db.transaction():
        for drawer_id, cut in read:
            # One that was edited or deleted meanwhile is no longer behind.
            if readings.is_behind(ctx.db, drawer_id, READER, VERSION):
                # A language model's lines cannot be derived, so they stay.
                closet = passages.closet_lines(ctx.db, drawer_id)
                save(ctx, drawer_id, cut, [line for line in closet if not is_pointer_line(line)])
