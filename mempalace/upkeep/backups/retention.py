"""Which daily backups are kept."""

from mempalace.upkeep.backups.copies import Copy

DAILY, WEEKLY = 7, 4


def surplus(found: list[Copy], most_bytes: int) -> list[Copy]:
    """Of backups given newest first: all but seven daily ones and four weekly ones before those, within the cap."""
    days = _newest_of_each(found, "%F")
    kept = days[:DAILY] + _newest_of_each(days[DAILY:], "%G-%V")[:WEEKLY]
    # The newest stays whatever it takes, and so does the way back from each erasure that may yet be undone.
    ways_back = {at: copy for copy in reversed(found) if (at := copy.cleared_at())}
    needed = {*found[:1], *ways_back.values()}
    room = most_bytes - sum(copy.size() for copy in needed)
    for copy in kept:
        if copy not in needed and (room := room - copy.size()) >= 0:
            needed.add(copy)
    return [copy for copy in found if copy not in needed]


def _newest_of_each(found: list[Copy], period: str) -> list[Copy]:
    newest: dict[str, Copy] = {}
    for copy in found:
        newest.setdefault(copy.made.strftime(period), copy)
    return [*newest.values()]
