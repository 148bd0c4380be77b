"""Drawers whose date is only a guess."""

from mempalace.store.database import Database
from mempalace.store.scope import Scope


def by_source(db: Database, scope: Scope) -> dict[str, int]:
    """How many each file has, most first. A note filed without a date is about that day, and is not one."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT coalesce(source_file, drawer_id), count(*) FROM drawers d
        WHERE (date_source = 'mtime' OR date_source = 'filed' AND kind NOT IN ('note', 'diary')) AND {visible}
        GROUP BY 1 ORDER BY 2 DESC, 1""",
        *parameters,
    )
    return dict(map(tuple, rows))
