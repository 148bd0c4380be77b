"""Printing to a terminal, where stored text must stay text."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.table import Table

from mempalace.cli.views import counted, view_of
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.ops.registry import operations
from mempalace.records import Json
from mempalace.store import vectors

# Escape sequences and direction overrides could redraw the screen or disguise what it shows.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A command that meets someone else's long backlog helps for this long, and no more.
_HELPING_SECONDS = 3


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def harmless(value: Any) -> Any:
    """The same JSON, without control characters."""
    if isinstance(value, str):
        return _CONTROL.sub("\ufffd", value.replace("\r\n", "\n"))
    if isinstance(value, dict):
        return {harmless(key): harmless(item) for key, item in value.items()}
    return [harmless(item) for item in value] if isinstance(value, list | tuple) else value


def show(operation: str, result: Any, *, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(result, indent=2))
        return
    out = console()
    for line in view_of(operation)(harmless(result)):
        # Tabs and wrapping are left to the terminal, so that piped text stays as it was.
        if isinstance(line, str):
            print(line)
        else:
            out.print(line, soft_wrap=not isinstance(line, Table))


def warn(message: object) -> None:
    console(stderr=True).print(harmless(str(message)), style="yellow", soft_wrap=True)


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


@contextmanager
def progress_bar(ctx: Context) -> Iterator[Context]:
    errors = console(stderr=True)
    if not errors.is_terminal:
        yield ctx
        return
    from rich.progress import Progress

    bar = Progress(console=errors, transient=True, redirect_stdout=False)
    task = bar.add_task("")

    def advance(done: int, total: int, words: str) -> None:
        bar.update(task, completed=done, total=total or None, description=escape(harmless(words)))
        bar.start()

    try:
        yield replace(ctx, progress=advance)
    finally:
        bar.stop()
