"""Which version of each reader has read each drawer."""

from mempalace.store import shelves
from mempalace.store.database import Database
from mempalace.store.scope import Scope

_BEHIND = "FROM readings r CROSS JOIN drawers d ON d.id = r.drawer WHERE r.reader = ? AND r.version < ?"


def record(db: Database, drawer_id: str, reader: str, version: int) -> None:
    sql = "INSERT OR REPLACE INTO readings SELECT id, ?, ? FROM drawers WHERE drawer_id = ?"
    db.execute(sql, reader, version, drawer_id)


def forget_all(db: Database) -> None:
    """Have every reader read every drawer again."""
    db.execute("UPDATE readings SET version = 0")


def behind(db: Database, reader: str, version: int, limit: int) -> list[str]:
    """The first drawers that an older version read. What a newer one read is left alone."""
    return db.column(
        f"SELECT drawer_id {_BEHIND} ORDER BY r.version, r.drawer LIMIT ?", reader, version, limit
    )


def is_behind(db: Database, drawer_id: str, reader: str, version: int) -> bool:
    sql = """SELECT r.version < ? FROM drawers d CROSS JOIN readings r ON r.drawer = d.id
        WHERE drawer_id = ? AND r.reader = ?"""
    return bool(db.value(sql, version, drawer_id, reader))


def passages_at(db: Database, reader: str, version: int) -> int:
    """How many passages the drawers have that this version read."""
    sql = """SELECT count(*) FROM readings r CROSS JOIN passages p ON p.drawer = r.drawer
        WHERE r.reader = ? AND r.version = ?"""
    return int(db.value(sql, reader, version))


def count_behind(db: Database, scope: Scope, reader: str, version: int) -> int:
    if db.format() == 1:  # it kept no versions
        return shelves.drawer_count(db, scope)
    visible, parameters = scope.condition()
    return int(db.value(f"SELECT count(*) {_BEHIND} AND {visible}", reader, version, *parameters))
