"""Running operations for a command: with a progress bar, and with no background thread."""

from typing import Any

from mempalace.cli.terminal import progress_bar, warn
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.ops import route
from mempalace.records import Json
from mempalace.store import vectors
from mempalace.upkeep import chores

# A command that meets someone else's long backlog helps for this long, and no more.
_HELPING_SECONDS = 3


def call(ctx: Context, operation: str, arguments: Json) -> Any:
    with progress_bar(ctx) as watched:
        return route.call(watched, operation, arguments)


def catch_up(ctx: Context, *, briefly: bool = False) -> None:
    """A command has no background, so it catches up before it ends. What it filed is safe either way."""
    if ctx.read_only or ctx.url:
        return
    try:
        with progress_bar(ctx) as watched:
            seconds = _HELPING_SECONDS if briefly else float("inf")
            chores.catch_up(watched, seconds)
    except PalaceError as error:
        if ctx.settings.chroma_url or vectors.pending_count(ctx.db, ctx.scope):
            warn(error)
