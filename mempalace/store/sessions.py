"""Captured turns, by the session that they belong to."""

from mempalace.records import Drawer
from mempalace.store import drawers
from mempalace.store.database import Database
from mempalace.store.scope import Scope

_SESSION = "json_extract(d.details, '$.session')"


def latest(db: Database, scope: Scope, limit: int) -> list[str]:
    """The sessions whose turns are newest, newest first. Use it inside a snapshot."""
    visible, parameters = scope.condition()
    sql = f"""SELECT {_SESSION} FROM drawers d WHERE d.kind = 'exchange' AND {visible}
        ORDER BY d.date DESC, d.said_at DESC, d.id DESC"""
    found: dict[str, None] = {}
    for (session,) in db.stream(sql, *parameters):
        if session:
            found[str(session)] = None
        if len(found) == limit:
            break
    return list(found)


def beginning_with(db: Database, scope: Scope, start: str) -> list[str]:
    """Two at most, and an exact match first."""
    visible, parameters = scope.condition()
    sql = f"""SELECT DISTINCT {_SESSION} FROM drawers d
        WHERE d.kind = 'exchange' AND {_SESSION} BETWEEN ? AND ? AND {visible} ORDER BY 1 LIMIT 2"""
    return db.column(sql, start, f"{start}\U0010ffff", *parameters)


def turn_ids(db: Database, scope: Scope, session: str) -> list[str]:
    """In order."""
    visible, parameters = scope.condition()
    sql = f"""SELECT drawer_id FROM drawers d
        WHERE d.kind = 'exchange' AND {_SESSION} = ? AND {visible} ORDER BY d.said_at, d.id"""
    return db.column(sql, session, *parameters)


def turns(db: Database, scope: Scope, session: str) -> list[Drawer]:
    ids = turn_ids(db, scope, session)
    found = drawers.get_many(db, scope, ids)
    return [found[one] for one in ids]


def beside(db: Database, scope: Scope, turn: Drawer, *, later: bool) -> str | None:
    """The id of the turn before or after. A log that names no session is one."""
    visible, parameters = scope.condition()
    session = turn.details.get("session")
    column, value = (_SESSION, str(session)) if session else ("d.source_file", turn.source_file)
    comparison, order = (">", "ASC") if later else ("<", "DESC")
    found: str | None = db.value(
        f"""SELECT drawer_id FROM drawers d WHERE d.kind = 'exchange' AND {column} = ? AND {visible}
        AND (d.said_at, d.id) {comparison} (SELECT said_at, id FROM drawers WHERE drawer_id = ?)
        ORDER BY d.said_at {order}, d.id {order} LIMIT 1""",
        *(value, *parameters, turn.drawer_id),
    )
    return found
