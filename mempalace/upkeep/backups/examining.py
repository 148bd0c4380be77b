"""The doctor's look at the automatic backups."""

import datetime as dt
import math
from functools import partial

from mempalace.context import Context
from mempalace.language.plurals import counted
from mempalace.upkeep.backups import chore, copies, making
from mempalace.upkeep.findings import FIX, Finding


def backups(ctx: Context) -> Finding:
    found = copies.daily(ctx)
    if found:
        size = math.ceil(sum(copy.size() for copy in found) / 1e6)
        state = (
            f"The newest of {counted(len(found), 'backup')} was made {_ago(found[0].made)}. "
            f"They take {size:,} of {ctx.settings.backup_megabytes:,} MB, in {found[0].path.parent}."
        )
    else:
        state = "None has been made yet."
    if not making.is_on(ctx):
        why = "They are for the configured palace alone." if ctx.settings.auto_backup else "They are off."
        return Finding("ok", f"{why} {state}" if found else why)
    if problem := chore.last_problem(ctx):
        return Finding("warning", f"{state} The last attempt failed: {problem}", FIX, partial(chore.run, ctx))
    return Finding("ok", state)


def forgotten_text(ctx: Context) -> Finding:
    times = sorted(at for copy in copies.every(ctx) if (at := copy.cleared_at()))
    if not times:
        return Finding("ok", "None holds forgotten text.")
    holders = f"Forgotten text is still in {len(times)} of the automatic copies."
    if times[0] <= copies.now():
        return Finding("problem", f"{holders} Clearing is overdue.", FIX, partial(chore.run, ctx))
    return Finding(
        "warning",
        f"{holders} An agent erased it, so they are cleared on {times[-1]:%Y-%m-%d at %H:%M}.",
        "To undo that erasure, see `mempalace restore`. To clear them now, run the same `mempalace forget` "
        "in a terminal.",
    )


def _ago(made: dt.datetime) -> str:
    days = (copies.now().date() - made.date()).days
    return f"today at {made:%H:%M}" if days == 0 else f"{counted(days, 'day')} ago"
