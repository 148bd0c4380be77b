"""Whole copies of the palace: backup and restore."""

from contextlib import suppress
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.archive import exports, paths
from mempalace.context import Context
from mempalace.errors import DamagedError, PalaceError, UsageError
from mempalace.ops.registry import operation
from mempalace.store import backups, health, shelves
from mempalace.upkeep.backups import clearing, copies


class BackedUp(TypedDict):
    success: bool
    file: str
    bytes: int


@operation(local=True, runs_here=True, tool=False, command="backup", positional=("file",))
def backup(ctx: Context, file: str) -> BackedUp:
    """Copy the whole palace, vectors included, into one checked file. Others may write meanwhile."""
    _require_every_wing(ctx)
    paths.require_palace(ctx)
    with paths.replacing(ctx, file) as (path, folder):
        paths.put_in_place(backups.write(ctx.db, folder), path)
    return {"success": True, "file": str(path), "bytes": path.stat().st_size}


class ListedBackup(TypedDict):
    file: str
    made: str
    bytes: int
    cleared_at: NotRequired[str]
    """It holds forgotten text, and goes then."""
    problem: NotRequired[str]


class Restored(TypedDict):
    success: bool
    file: NotRequired[str]
    """What was restored or, with `dry_run`, the newest sound backup."""
    total_drawers: NotRequired[int]
    set_aside: NotRequired[str]
    dry_run: NotRequired[bool]
    backups: NotRequired[list[ListedBackup]]
    hint: NotRequired[str]


@operation(
    writes=True,
    destroys=True,
    local=True,
    runs_here=True,
    tool=False,
    command="restore",
    positional=("file",),
)
def restore(ctx: Context, file: str | None = None, replace: bool = False, newest: bool = False) -> Restored:
    """Put the palace back as it was in a backup, or list the automatic backups. Servers may stay open.

    Args:
        file: The backup. Without one, nothing changes: the automatic backups are listed.
        replace: Discard what the palace holds now. To keep both, use `import`.
        newest: Restore the newest automatic backup that is sound.
    """
    _require_every_wing(ctx)
    if file and newest:
        raise UsageError("Both a file and --newest were given.", "Give one of them.")
    if not file:
        offer = _offer(ctx)
        if not newest:
            return offer
        if "file" not in offer:
            raise PalaceError(f"{ctx.db.folder} has no sound automatic backup.", "Give a backup's file.")
        file = offer["file"]
    with paths.reaching(file) as path:
        return _put_back(ctx, path, replace)


def _put_back(ctx: Context, path: Path, replace: bool) -> Restored:
    if not paths.is_database(ctx, path):
        raise PalaceError(f"{path} is not a backup.", "An export is read by `mempalace import`.")
    if not replace and not _is_empty(ctx):
        raise PalaceError(
            f"The palace at {ctx.db.folder} is not empty, and restoring would discard what it holds.",
            "Add --replace to do so, or use `mempalace import` to keep both.",
        )
    with backups.opened(path, ctx.db.folder) as saved:
        aside = backups.restore(ctx.db, saved)
    with ctx.db.transaction():
        ctx.log("restore", "the palace")
        clearing.undo(ctx, path)
    count = shelves.drawer_count(ctx.db, ctx.scope)
    report: Restored = {"success": True, "file": str(path), "total_drawers": count}
    return {**report, "set_aside": str(aside)} if aside else report


def _offer(ctx: Context) -> Restored:
    """Checking one means reading all of it, so those older than the newest sound one are only listed."""
    listed: list[ListedBackup] = []
    offer: Restored = {"success": True, "dry_run": True, "backups": listed}
    for copy in copies.every(ctx):
        one: ListedBackup = {"file": str(copy.path), "made": copy.made.isoformat(), "bytes": copy.size()}
        listed.append(one)
        if at := copy.cleared_at():
            one["cleared_at"] = at.isoformat()
        if "file" not in offer:
            ctx.progress(0, 0, f"Checking {copy.path.name}")
            try:
                with backups.opened(copy.path, ctx.db.folder) as saved:
                    offer |= {"file": one["file"], "total_drawers": shelves.drawer_count(saved, ctx.scope)}
            except PalaceError as error:
                one["problem"] = error.message
    if "file" in offer:
        offer["hint"] = "Nothing was changed. To go back to it, add --newest --replace."
    else:
        offer["hint"] = f"There is no sound automatic backup in {copies.folder(ctx)}. Give a backup's file."
    return offer


def _is_empty(ctx: Context) -> bool:
    with suppress(DamagedError), health.blaming_damage(ctx.db), ctx.db.snapshot():
        return not any(exports.entries(ctx.db, ctx.scope))
    return False


def _require_every_wing(ctx: Context) -> None:
    if ctx.scope.wings is not None:
        raise PalaceError("A backup holds every wing, and you see only some.", "Use export and import.")
