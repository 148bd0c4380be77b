"""Tidying in the background, once a day. A person turns it on for one palace and one recipient."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from mempalace import files
from mempalace.background import turn
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import read_record, start_detached
from mempalace.pins.tidying import ways
from mempalace.records import Json
from mempalace.store import tidying

_DAY_SECONDS = 24 * 3600


def consent(ctx: Context) -> Json:
    """`using`, `max_tokens` and `recipient`, and `at` once a run was started. Empty while it is off."""
    return read_record(_path(ctx))


def turn_on(ctx: Context, way: ways.Way, most_tokens: int) -> None:
    files.private_folder(ctx.db.folder)
    _save(ctx, {"using": way, "max_tokens": most_tokens, "recipient": ways.recipient(ctx.settings, way)})


def turn_off(ctx: Context) -> None:
    files.remove(_path(ctx))


def start_if_due(ctx: Context) -> None:
    """In a process of its own, since a run takes minutes. It never fails a caller."""
    if ctx.read_only or not _is_due(ctx):
        return
    with suppress(PalaceError, OSError), turn(ctx.db.folder, "auto-tidy", wait=0) as is_ours:
        if is_ours and _is_due(ctx) and tidying.waiting_count(ctx.db, ctx.scope):
            given = consent(ctx)
            _save(ctx, given | {"at": time.time()})
            program = [sys.executable, "-P", "-m", "mempalace", "--palace", str(ctx.db.folder)]
            limits = ["--using", given["using"], "--max-tokens", str(given["max_tokens"])]
            start_detached([*program, "tidy", "--yes", *limits])


def has_lapsed(ctx: Context) -> bool:
    """The endpoint is no longer the one that the person was told of."""
    given = consent(ctx)
    return given.get("using") == "endpoint" and given.get("recipient") != ways.recipient(
        ctx.settings, "endpoint"
    )


def _is_due(ctx: Context) -> bool:
    given = consent(ctx)
    is_recent = isinstance(at := given.get("at"), float) and 0 <= time.time() - at < _DAY_SECONDS
    return {"using", "max_tokens"} <= given.keys() and not is_recent and not has_lapsed(ctx)


def _save(ctx: Context, given: Json) -> None:
    files.write_atomically(_path(ctx), json.dumps(given))


def _path(ctx: Context) -> Path:
    return ctx.db.folder / "auto-tidy.json"
