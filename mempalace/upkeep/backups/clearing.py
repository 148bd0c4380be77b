"""Clearing the copies that hold forgotten text.

Each such copy gets a notice beside it before the erasure commits. So no kill comes between the two, and
neither a restore nor the loss of the database can make the palace lose track of one.
"""

import datetime as dt
import shutil
from contextlib import suppress
from pathlib import Path

from mempalace import files
from mempalace.context import Context
from mempalace.upkeep.backups import copies
from mempalace.upkeep.backups.copies import Copy

GRACE = dt.timedelta(days=3)
"""How long a person has to undo an agent's erasure."""
WORKSHOP = ".unfinished"
"""In the folder of backups: where one is being made."""
GO_AHEAD = "go-ahead"
"""In the workshop. An erasure removes it, and the backup is then given up."""


def schedule(ctx: Context, *, at_once: bool) -> dt.datetime | None:
    """Have every copy cleared now, or after `GRACE`. Gives that time, or None if there is no copy.

    Call it last in the transaction that erases: a backup begins and ends under the same lock.
    """
    for folder in copies.folders(ctx):
        empty_workshop(folder)
    due = copies.now().replace(microsecond=0) + (dt.timedelta() if at_once else GRACE)
    found = copies.every(ctx)
    for copy in found:
        earlier = copy.cleared_at()
        if earlier is None or earlier > due:
            files.write_atomically(copy.notice, f"{due.isoformat()}\n")
    return due if found else None


def clear_due(ctx: Context) -> list[Path]:
    """Remove the copies whose time has come, and give those that could not be removed.

    Call it only when the database is known to be sound, since they may otherwise be all that is left.
    """
    files.sweep_partials(ctx.db.folder)
    for copy in filter(Copy.is_due, copies.every(ctx)):
        with suppress(OSError):
            remove(copy)
    return [copy.path for copy in copies.every(ctx) if copy.is_due()]


def undo(ctx: Context, restored: Path) -> None:
    """Going back to the last copy before an erasure undoes it, and the copies that it marked may stay."""
    found = copies.every(ctx)
    due = next((copy.cleared_at() for copy in found if copy.path.resolve() == restored), None)
    marked = [copy for copy in found if due and copy.cleared_at() == due]
    if marked and marked[0].path.resolve() == restored:
        for copy in marked:
            files.remove(copy.notice)


def remove(copy: Copy) -> None:
    # The notice goes last, so that a kill never leaves the copy without it.
    for path in (copy.path, Path(f"{copy.path}-wal"), Path(f"{copy.path}-shm"), copy.notice):
        files.remove(path)


def empty_workshop(folder: Path) -> None:
    if (folder / WORKSHOP).is_dir():
        files.remove(folder / WORKSHOP / GO_AHEAD)
        shutil.rmtree(folder / WORKSHOP, ignore_errors=True)
