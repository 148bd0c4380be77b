"""Checks of the database against itself, and the repair of what is derived."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from mempalace.errors import DamagedError, PalaceError
from mempalace.store import schema
from mempalace.store.database import REPAIR, Database, listed

CHECK_KEYWORDS = "INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)"
_JSON_COLUMNS = {"drawers": "tags, details", "events": "artifact_ids, metadata", "artifacts": "metadata"}
_COUNTED = "SELECT wing, room, date, count(*) FROM drawers GROUP BY wing, room, date"
_SHELVED = "SELECT wing, room, date, drawers FROM shelves"
_UNQUEUED = "SELECT id FROM passages EXCEPT SELECT passage FROM vectors EXCEPT SELECT passage FROM pending"


def damage(db: Database) -> list[str]:
    """What is wrong with the file. It reads all of it."""
    # A connection that has read the file before would check its cache.
    db.close()
    try:
        with db.snapshot():
            return _broken_structure(db) or _missing_parts(db) or _garbled_text(db)
    except DamagedError as error:
        return [error.message.partition(f"{db.path} (")[2].removesuffix(").")]
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return ["some of its tables cannot be read"]


def require_sound(db: Database, consequence: str) -> None:
    if faults := damage(db):
        raise DamagedError(
            f"The database is damaged: {db.path} ({summary(faults)}).", f"{consequence} {REPAIR}"
        )


def summary(faults: list[str]) -> str:
    return " ".join(faults[0].split())[:200]


@contextmanager
def blaming_damage(db: Database) -> Iterator[None]:
    """Garbled bytes can fail in any way, far from the query that read them. If there are some, say so."""
    try:
        yield
    except (PalaceError, OSError):
        raise
    except Exception as error:
        if damage(db):
            raise DamagedError(f"The database is damaged: {db.path}.", REPAIR) from error
        raise


def _broken_structure(db: Database) -> list[str]:
    # Not `quick_check`, which in SQLite 3.40 finds NULLs in sound tables WITHOUT ROWID.
    faults = [fault for fault in db.column("PRAGMA integrity_check(5)") if fault != "ok"]
    return faults or [
        f"a row of {row[0]} has lost its {row[2]}" for row in db.rows("PRAGMA foreign_key_check")
    ]


def _missing_parts(db: Database) -> list[str]:
    present = {row["name"]: row["sql"] for row in db.rows("SELECT name, sql FROM main.sqlite_master")}
    if lost := [name for name, sql in schema.first_statements().items() if present.get(name) != sql]:
        return [f"its definition of {lost[0]} is missing or garbled"]
    # An export would leave these out without a word.
    if db.value("SELECT (SELECT count(*) FROM drawers) != (SELECT count(*) FROM named_drawers)"):
        return ["some drawers have lost the name of their wing or room"]
    return []


def _garbled_text(db: Database) -> list[str]:
    """SQLite's own check does not look inside values."""
    for table in db.column("SELECT name FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0"):
        for _ in db.stream(f'SELECT * FROM "{table}"'):
            pass  # text that is not UTF-8 raises
    for table, columns in _JSON_COLUMNS.items():
        for values in db.stream(f"SELECT {columns} FROM {table}"):
            json.loads(f"[{', '.join(values)}]")  # so does this
    for row, content in db.stream("SELECT id, content FROM drawers"):
        # A drawer's text is stored twice, so each witnesses for the other.
        passages = db.rows("SELECT start, text FROM passages WHERE drawer = ?", row)
        if not all(content.startswith(text, start) for start, text in passages):
            return ["the text of a drawer is garbled"]
    return []


def rebuild_indexes(db: Database) -> None:
    db.execute("REINDEX")


def keywords_agree(db: Database) -> bool:
    """It changes nothing, but FTS5 takes it as a write."""
    try:
        db.execute(CHECK_KEYWORDS)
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
