"""Filing a long note by its words alone, and reading its dates and values just after the reply.

An operation that may need them first calls `wait`, so that no caller can tell.
"""

import datetime as dt
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from mempalace.context import Context
from mempalace.drawers import deriving
from mempalace.drawers.deriving import READER
from mempalace.errors import PalaceError
from mempalace.records import Draft, Passage
from mempalace.store import drawers, passages, readings
from mempalace.store.scope import Scope

# Below every version that reads values, so that whoever derives again takes these first.
_SKIMMED = -1
# A shorter one is read in less time than it takes to store its passages twice.
_LEAST_CHARACTERS = 8000
# A few seconds of reading, which is the most that a run of writes may leave to the next caller.
_MOST_PASSAGES = 6000
_DRAWERS_AT_A_TIME = 4
# A drawer that is still unread after this long has lost its writer.
_WRITERS_SECONDS = 20


def is_worthwhile(ctx: Context, draft: Draft) -> bool:
    """Only in a process that lasts, and never for a revision, whose passages would lose their vectors."""
    is_long = len(draft.content) >= _LEAST_CHARACTERS
    return is_long and not draft.origin and ctx.resources.background.is_running


def keep_up(ctx: Context) -> None:
    """Before skimming one more. A writer who is far ahead reads the oldest, so that passages keep their order."""
    while readings.passages_at(ctx.db, READER, _SKIMMED) >= _MOST_PASSAGES:
        if not _finish(ctx, _owed(ctx)[:_DRAWERS_AT_A_TIME]):
            break


def save(ctx: Context, drawer_id: str, skimmed: Sequence[Passage]) -> None:
    """Call it inside a transaction, and `follow_up` after that."""
    passages.add_provisional(ctx.db, drawer_id, skimmed)
    readings.record(ctx.db, drawer_id, READER, _SKIMMED)


def follow_up(ctx: Context) -> None:
    """On a thread of its own, since a read-only process may be waiting while the chores fetch a model."""
    background = ctx.resources.background
    background.follow_up(lambda: _finish(ctx, _owed(ctx), background.give_way))


def finish_some(ctx: Context, deadline: float) -> bool:
    """The chore. One drawer at a time, after which it returns False, so that its vectors are made next."""
    if (owed := _owed(ctx)[:1]) and ctx.resources.background.has_time(deadline):
        return not _finish(ctx, owed, ctx.resources.background.give_way)
    return not owed


def wait(ctx: Context) -> None:
    """Until every drawer that is filed by now has been read whole. Never call it inside a transaction."""
    # A palace that cannot be written still answers, and one that cannot be read fails in the caller's own query.
    with suppress(PalaceError):
        if (owed := _owed(ctx)) and ctx.settings.read_only:
            _wait_for_writer(ctx, owed)
        elif owed:
            _finish(ctx, owed)


def _finish(ctx: Context, owed: list[str], pause: Callable[[], None] = lambda: None) -> bool:
    """As the process, whoever the caller is. False if a drawer is too damaged to be read.

    Other processes are not waited for: at worst two read the same drawer, and one stores it.
    """
    own = replace(ctx, read_only=False, scope=Scope())
    while owed:
        pause()
        with ctx.resources.finishing:
            deriving.read_again(own, _still_owed(own, owed))
        before, owed = owed, _still_owed(own, owed)
        if owed == before:
            return False
    return True


def _wait_for_writer(ctx: Context, owed: list[str]) -> None:
    latest = drawers.get(ctx.db, Scope(), owed[-1])
    age = abs(time.time() - dt.datetime.fromisoformat(latest.filed_at).timestamp()) if latest else 0
    deadline = time.monotonic() + _WRITERS_SECONDS - age
    while ctx.resources.background.has_time(deadline) and _still_owed(ctx, owed):
        time.sleep(0.01)


def _owed(ctx: Context) -> list[str]:
    return readings.behind(ctx.db, READER, _SKIMMED + 1, _MOST_PASSAGES)


def _still_owed(ctx: Context, owed: list[str]) -> list[str]:
    now = set(_owed(ctx))
    return [drawer_id for drawer_id in owed if drawer_id in now]
