"""Backing up and clearing, in a process of their own: no caller waits, and a short command can start one."""

import json
import sys
import time
from contextlib import suppress

from mempalace import files
from mempalace.background import turn
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.inbox import read_record, start_detached
from mempalace.records import Json
from mempalace.store import health
from mempalace.upkeep.backups import clearing, copies, making

_ATTEMPT = "backup-attempt.json"
_STARTING_SECONDS, _RETRY_SECONDS = 10, 3600


def start_if_due(ctx: Context) -> None:
    """It never fails a caller: `doctor` is where a backup that is not made shows."""
    if ctx.read_only or not ctx.db.path.exists():
        return
    with suppress(PalaceError, OSError):
        files.sweep_partials(ctx.db.folder)
        if _is_too_soon(ctx) or not (_has_clearing(ctx) or making.is_due(ctx)):
            return
        with turn(ctx.db.folder, "backup", wait=0) as is_free:
            if not is_free:
                return
            _note_attempt(ctx, {})
        start_detached([sys.executable, "-P", "-m", "mempalace.upkeep.backups", str(ctx.db.folder)])


def run(ctx: Context) -> None:
    """Do what is due, here and now, unless another process is at it."""
    if not ctx.db.path.exists():
        return
    with turn(ctx.db.folder, "backup") as is_ours:
        if not is_ours:
            return
        try:
            _work(ctx)
        except (PalaceError, OSError) as error:
            _note_attempt(ctx, {"problem": str(error)})
            raise
        files.remove(ctx.db.folder / _ATTEMPT)


def last_problem(ctx: Context) -> str | None:
    problem = read_record(ctx.db.folder / _ATTEMPT).get("problem")
    return str(problem) if problem else None


def _work(ctx: Context) -> None:
    try:
        while making.is_due(ctx):  # again, if an erasure came between
            making.make(ctx)
    finally:
        # Even if there was no room for a new one.
        if _has_clearing(ctx) and ctx.db.path.exists():
            health.require_sound(ctx.db, "So the copies that hold forgotten text are kept for now.")
            if left := clearing.clear_due(ctx):
                raise PalaceError(f"{left[0]} cannot be removed.", "Close what has it open, or delete it.")


def _has_clearing(ctx: Context) -> bool:
    return any(copy.is_due() for copy in copies.every(ctx))


def _is_too_soon(ctx: Context) -> bool:
    attempt = read_record(ctx.db.folder / _ATTEMPT)
    pause = _RETRY_SECONDS if "problem" in attempt else _STARTING_SECONDS
    return isinstance(at := attempt.get("at"), float) and 0 <= time.time() - at < pause


def _note_attempt(ctx: Context, outcome: Json) -> None:
    if ctx.db.path.exists():  # or this would bring a deleted folder back
        files.write_atomically(ctx.db.folder / _ATTEMPT, json.dumps({"at": time.time(), **outcome}))
