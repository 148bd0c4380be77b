"""The stored copy of each vector, and the backlog of passages that have none."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from mempalace.errors import PalaceError
from mempalace.records import Passage
from mempalace.store.database import Database
from mempalace.store.scope import Scope


class Position(NamedTuple):
    """How far something has followed the `vectors` and `removals` tables."""

    epoch: str
    added: int = 0
    removed: int = 0


class Stored(NamedTuple):
    serial: int
    passage: int
    vector: bytes
    wing: str
    room: str
    date: str


def position(db: Database) -> Position:
    row = db.rows(
        """SELECT (SELECT value FROM meta WHERE key = 'epoch'),
            coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'vectors'), 0),
            coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'removals'), 0)"""
    )[0]
    return Position(*row)


def embedder(db: Database) -> str | None:
    """The identity of the model that made this palace's vectors."""
    identity: str | None = db.value("SELECT value FROM meta WHERE key = 'embedder'")
    return identity


def check_width(db: Database, width: int) -> None:
    """An endpoint can change its model and keep its name."""
    stored = db.value("SELECT length(vector) FROM vectors LIMIT 1")
    if stored not in (None, width):
        raise PalaceError(
            f"The model now gives vectors of {width} numbers, and this palace's have {stored}.",
            "Run `mempalace reindex` to change model, or restore the old one.",
        )


def pending_count(db: Database, scope: Scope) -> int:
    return _count(db, scope, "pending")


def count_after(db: Database, scope: Scope, serial: int) -> int:
    return _count(db, scope, f"(SELECT passage FROM vectors WHERE serial > {serial:d})")


def next_pending(db: Database, limit: int) -> dict[int, str]:
    """Texts by passage. The newest come first, so that a long import does not hold up today's turn."""
    rows = db.rows(
        """SELECT id, start, text, heading FROM pending CROSS JOIN passages ON id = passage
        ORDER BY passage DESC LIMIT ?""",
        limit,
    )
    return {row[0]: Passage(*row[1:]).embedded_text for row in rows}


def known_vector(db: Database, passage: int) -> bytes | None:
    """The vector of another passage with the same text."""
    sql = "SELECT vector FROM passages p JOIN vectors v USING (digest) WHERE p.id = ? LIMIT 1"
    vector: bytes | None = db.value(sql, passage)
    return vector


def save(db: Database, identity: str, vectors: Iterable[tuple[int, bytes]]) -> None:
    """Passages deleted meanwhile are skipped, and so is everything if the palace has changed model."""
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO meta VALUES ('embedder', ?)", identity)
        if embedder(db) == identity:
            db.execute_many(
                """INSERT INTO vectors (passage, digest, vector)
                SELECT id, digest, ?2 FROM pending JOIN passages ON id = passage WHERE passage = ?1""",
                vectors,
            )


def added_after(db: Database, serial: int, limit: int) -> list[Stored]:
    rows = db.rows(
        """SELECT v.serial, v.passage, v.vector, s.wing, s.room, s.date FROM vectors v
        CROSS JOIN passages p ON p.id = v.passage CROSS JOIN shelves s ON s.id = p.shelf
        WHERE v.serial > ? ORDER BY v.serial LIMIT ?""",
        serial,
        limit,
    )
    return [Stored(*row) for row in rows]


def removed_after(db: Database, serial: int) -> list[int]:
    return db.column("SELECT passage FROM removals WHERE serial > ?", serial)


def is_mostly_dead(db: Database) -> bool:
    """Whether removed vectors, which Chroma never frees, outweigh a third of the index."""
    dead = int(db.value("SELECT coalesce(max(serial) - min(serial), 0) FROM removals"))
    if dead <= 1000:
        return False
    alive = count_after(db, Scope(), 0)
    # A passage may have been removed before it had a vector.
    return min(dead, position(db).added - alive) * 2 > alive


def schedule_compaction(db: Database) -> None:
    """Have the index built afresh, which is the only way that a vector leaves Chroma's files."""
    with db.transaction():
        db.execute("UPDATE meta SET value = ? WHERE key = 'epoch'", secrets.token_hex(8))
        db.execute("DELETE FROM removals")


def change_model(db: Database, identity: str) -> None:
    with db.transaction():
        db.execute("DELETE FROM vectors")
        db.execute("INSERT OR IGNORE INTO pending SELECT id FROM passages")
        db.execute("INSERT OR REPLACE INTO meta VALUES ('embedder', ?)", identity)
        schedule_compaction(db)


def _count(db: Database, scope: Scope, passages: str) -> int:
    if scope == Scope():
        return int(db.value(f"SELECT count(*) FROM {passages}"))
    visible, parameters = scope.shelf_condition("s")
    sql = f"""SELECT count(*) FROM {passages} CROSS JOIN passages p ON p.id = passage
        CROSS JOIN shelves s ON s.id = p.shelf WHERE {visible}"""
    return int(db.value(sql, *parameters))
