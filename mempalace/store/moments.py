"""When a drawer counts as said, even if the clock has been set back."""

import datetime as dt

from mempalace.records import name_key, timestamp
from mempalace.store.database import Database


def next_moment(db: Database, wing: str, date: dt.date) -> str:
    """Now, or just after the wing's drawers of that day and those that the clock gave a later day."""
    last = db.value(
        """SELECT max(said_at) FROM (
            SELECT max(said_at) AS said_at FROM drawers WHERE wing = ?1 AND date = ?2
            UNION ALL SELECT said_at FROM drawers WHERE wing = ?1 AND date > ?3 AND date_source = 'filed')""",
        name_key(wing),
        date.isoformat(),
        dt.date.today().isoformat(),
    )
    now = timestamp()
    if last is None or last < now:
        return now
    return timestamp(dt.datetime.fromisoformat(last) + dt.timedelta(microseconds=1))
