"""Running operations for a command: on the palace or its team server, and with no background thread."""

from typing import Any

from mempalace.cli.terminal import progress_bar, warn
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.language.plurals import counted
from mempalace.ops.registry import operations
from mempalace.records import Json
from mempalace.store import vectors

# A command that meets someone else's long backlog helps for this long, and no more.
_HELPING_SECONDS = 3


def call(ctx: Context, operation: str, arguments: Json) -> Any:
    """Run an operation through the gate, with a progress bar. With `url` set, tools run on that server."""
    declared = operations()[operation]
    if url := ctx.settings.url:
        if declared.is_served:
            return _call_server(ctx, url, operation, arguments)
        if declared.writes and not (declared.command or "").startswith(("hook ", "logstream ")):
            warn(f"This works on the local palace, {ctx.settings.palace}, and not on {url}.")
    with progress_bar(ctx) as watched:
        return declared(watched, arguments)


def _call_server(ctx: Context, url: str, operation: str, arguments: Json) -> Any:
    from mempalace.remote import Remote

    server = Remote(url, ctx.settings.token, read_only=ctx.read_only)
    if operation != "status":
        return server.call(operation, arguments)
    # Turns wait on this machine, above all while the server is away.
    capture = Inbox(ctx.settings.palace).summary()
    try:
        return server.call(operation, arguments) | {"url": url, "capture": capture}
    except PalaceError as error:
        waiting = f"{counted(capture['waiting'], 'turn')} waiting in this machine's inbox."
        raise PalaceError(error.message, f"{error.hint} {waiting}") from error


def make_vectors(ctx: Context, *, briefly: bool = False) -> None:
    """A command has no background, so it catches up before it ends. What it filed is safe either way."""
    if ctx.read_only:
        return
    try:
        with progress_bar(ctx) as watched:
            seconds = _HELPING_SECONDS if briefly else float("inf")
            ctx.indexer.catch_up(seconds, watched.progress, thorough=False)
    except PalaceError as error:
        if ctx.settings.chroma_url or vectors.pending_count(ctx.db, ctx.scope):
            warn(error)
