"""Making the day's backup."""

import hashlib
import shutil

from mempalace import files
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.store import backup_folders, backups, schema, write_log
from mempalace.upkeep.backups import clearing, copies, retention

SPARE_BYTES = 500_000_000
"""What must stay free, so that a backup is never what fills the disk."""


def is_on(ctx: Context) -> bool:
    """For the configured palace alone: one that is named with --palace may be anyone's, or a trial."""
    return ctx.settings.auto_backup and ctx.db.folder.resolve() == load_settings().palace.resolve()


def is_due(ctx: Context) -> bool:
    """Once on each day, if something has changed since the last. An older format waits for its first write."""
    if not is_on(ctx) or ctx.db.format() < schema.FORMAT or (change := _last_change(ctx)) is None:
        return False
    staying = [copy for copy in copies.daily(ctx) if not copy.is_due()]
    return not any(copy.last_change == change or copy.made.date() == copies.now().date() for copy in staying)


def make(ctx: Context) -> None:
    """Make one and thin out the old ones, unless an erasure comes between. One process at a time may call it."""
    folder = files.private_folder(copies.folder(ctx))
    workshop = folder / clearing.WORKSHOP
    go_ahead = workshop / clearing.GO_AHEAD
    clearing.empty_workshop(folder)
    # The plain copy, and then the compressed one beside it.
    if (free := shutil.disk_usage(folder).free) < SPARE_BYTES + 2 * ctx.db.path.stat().st_size:
        raise PalaceError(
            f"The disk of {folder} is nearly full, with {free / 1e6:,.0f} MB free.",
            "Free some space, or set `backup_path` to another disk.",
        )
    # From here on an erasure, which takes the same lock, finds the workshop.
    with ctx.db.connection(), ctx.db.transaction():
        backup_folders.note(ctx.db, folder)
        files.private_folder(workshop)
        go_ahead.touch(0o600)
        name = copies.name(copies.now(), _last_change(ctx) or "0" * 8)
    try:
        backups.compress(backups.write(ctx.db, workshop, go_ahead.exists), workshop / name)
        files.sync(workshop / name)
        with ctx.db.connection(), ctx.db.transaction():
            if not go_ahead.exists():
                return
            files.replace(workshop / name, folder / name)
    except Exception:
        if go_ahead.exists():
            raise
        return
    finally:
        clearing.empty_workshop(folder)
    # The new one leads even if a wrong clock has dated others after it.
    found = sorted(copies.daily(ctx), key=lambda copy: copy.path.name != name)
    for copy in retention.surplus(found, ctx.settings.backup_megabytes * 1_000_000):
        clearing.remove(copy)


def _last_change(ctx: Context) -> str | None:
    last = write_log.last(ctx.db)
    return last and hashlib.sha256(repr(last).encode()).hexdigest()[:8]
