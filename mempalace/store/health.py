"""Checks of the database against itself, and the repair of what is derived."""

from mempalace.errors import DamagedError
from mempalace.store.database import Database, listed

_COUNTED = "SELECT wing, room, date, count(*) FROM drawers GROUP BY wing, room, date"
_SHELVED = "SELECT wing, room, date, drawers FROM shelves"
_UNQUEUED = "SELECT id FROM passages EXCEPT SELECT passage FROM vectors EXCEPT SELECT passage FROM pending"


def damage(db: Database) -> list[str]:
    """What SQLite finds wrong with the file, in its own words."""
    try:
        # A connection that has read the file before would check its cache.
        db.close()
        faults = [fault for fault in db.column("PRAGMA integrity_check(5)") if fault != "ok"]
        return faults or [
            f"a row of {row[0]} has lost its {row[2]}" for row in db.rows("PRAGMA foreign_key_check")
        ]
    except DamagedError as error:
        return [str(error.__cause__)]


def rebuild_indexes(db: Database) -> None:
    db.execute("REINDEX")


def keywords_agree(db: Database) -> bool:
    """It changes nothing, but FTS5 takes it as a write."""
    try:
        db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
    except DamagedError:
        return False
    return True


def counts_agree(db: Database) -> bool:
    return not any(
        db.row(f"{one} EXCEPT {other}") for one, other in ((_COUNTED, _SHELVED), (_SHELVED, _COUNTED))
    )


def recount(db: Database) -> None:
    with db.transaction():
        db.execute(
            f"""INSERT INTO shelves (wing, room, date, drawers) {_COUNTED}
            ON CONFLICT (wing, room, date) DO UPDATE SET drawers = excluded.drawers"""
        )
        db.execute(f"UPDATE shelves SET drawers = 0 WHERE (wing, room, date, drawers) NOT IN ({_COUNTED})")


def unfindable_drawers(db: Database) -> list[str]:
    """Those with no passage on a shelf, which no search would reach."""
    return db.column(
        """SELECT drawer_id FROM drawers d
        WHERE NOT EXISTS (SELECT 1 FROM passages p JOIN shelves s ON s.id = p.shelf WHERE p.drawer = d.id)"""
    )


def unqueued_passages(db: Database) -> int:
    """Those that have no vector and would never be given one."""
    return int(db.value(f"SELECT count(*) FROM ({_UNQUEUED})"))


def requeue(db: Database) -> None:
    db.execute(f"INSERT INTO pending {_UNQUEUED}")


def any_has_vector(db: Database, passages: list[int], vector: bytes) -> bool:
    sql = "SELECT 1 FROM vectors WHERE passage IN (SELECT value FROM json_each(?)) AND vector = ?"
    return bool(db.row(sql, listed(passages), vector))
