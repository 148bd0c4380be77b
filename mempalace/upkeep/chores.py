"""The work that follows a write or an upgrade. Whichever process is there does it, and any may be killed."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mempalace.context import Context, no_progress
from mempalace.drawers import deriving, skimming
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.index import mapping
from mempalace.pins.proposing import chore as proposing
from mempalace.store import health
from mempalace.store.scope import Scope
from mempalace.upkeep import auto_tidy
from mempalace.upkeep.backups import chore as backups

Chore = Callable[[Context, float], bool]
"""Works until a deadline at most, and returns whether it finished."""


def pending(ctx: Context) -> int:
    """How much is left of the work that a reply depends on."""
    return ctx.indexer.backlog(ctx.scope) + deriving.left(ctx) + proposing.left(ctx)


def catch_up(ctx: Context, seconds: float = float("inf"), *, thorough: bool = False) -> None:
    """Work until done or out of time. A chore that fails holds up no other, and its error is raised last."""
    deadline, ctx = time.monotonic() + seconds, replace(ctx, scope=Scope())
    # The most urgent first. When one stops short, those before it have their turn again.
    chores: list[Chore] = [
        _back_up,
        _embed,
        skimming.finish_some,
        deriving.redo,
        _embed,  # again, for the passages that those two made
        proposing.propose,
        _map,
        partial(_index, thorough=thorough),
    ]
    failures: dict[Chore, PalaceError] = {}

    def finishes(chore: Chore) -> bool:
        try:
            with health.blaming_damage(ctx.db):
                return chore in failures or chore(ctx, deadline)
        except PalaceError as error:
            failures[chore] = error
            return True

    while not all(map(finishes, chores)) and ctx.resources.background.has_time(deadline):
        pass
    auto_tidy.start_if_due(ctx)
    if failures:
        raise next(iter(failures.values()))


def wake(ctx: Context) -> None:
    """Call it after each operation of a process that lasts."""
    if ctx.url:
        _wake_worker(ctx)  # the server has answered, so the turns that waited for it can go
    elif not ctx.settings.read_only:
        own = replace(ctx, actor="background", read_only=False, is_remote=False, progress=no_progress)
        ctx.resources.background.wake(partial(catch_up, own))


def resume(ctx: Context) -> None:
    """Take up what other processes left: chores, and turns in the inbox."""
    if not ctx.url:
        wake(ctx)
        _wake_worker(ctx)


def _wake_worker(ctx: Context) -> None:
    if not ctx.read_only and (inbox := Inbox(ctx.settings.palace)).waiting():
        inbox.wake_worker()


def _back_up(ctx: Context, deadline: float) -> bool:
    backups.start_if_due(ctx)
    return True


def _embed(ctx: Context, deadline: float) -> bool:
    return ctx.indexer.embed(deadline, ctx.progress)


def _map(ctx: Context, deadline: float) -> bool:
    mapping.keep_up(ctx.db)
    return True


def _index(ctx: Context, deadline: float, *, thorough: bool) -> bool:
    return ctx.indexer.update_index(deadline, thorough=thorough)
