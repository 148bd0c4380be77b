"""Which drawers a model has read for pins, and the batches in which it was given them."""

import datetime as dt
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict, cast

from mempalace.records import timestamp
from mempalace.store import shelves
from mempalace.store.database import Database, listed
from mempalace.store.scope import Scope

_ROW = "(SELECT id FROM drawers WHERE drawer_id = ?)"
_UNREAD = "NOT EXISTS (SELECT 1 FROM tidied WHERE drawer = d.id)"
_MARKS = ("tidied", "partly_tidied")
_BATCHES_KEPT = dt.timedelta(days=7)


class Part(NamedTuple):
    """What a batch holds of one drawer."""

    drawer_id: str
    start: int
    end: int
    checksum: int


class Batch(NamedTuple):
    batch: str
    keeps_to_wing: bool
    """Its run was asked for one wing: that of its drawers."""
    parts: list[Part]


class TidyRun(TypedDict):
    run: str
    started: str
    ended: str
    drawers: int
    pins: int


def waiting(db: Database, scope: Scope, limit: int, every: int = 1) -> dict[str, int]:
    """The oldest unread drawers, each with how far it has been read. `every` takes a sample of them."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT drawer_id, coalesce((SELECT reached FROM partly_tidied WHERE drawer = d.id), 0) AS reached
        FROM drawers d WHERE {visible} AND d.id % {every:d} = 0 AND {_UNREAD}
        ORDER BY d.date, d.said_at, d.id LIMIT {limit:d}""",
        *parameters,
    )
    return {row["drawer_id"]: row["reached"] for row in rows}


def waiting_count(db: Database, scope: Scope) -> int:
    return shelves.drawer_count(db, scope) - read_count(db, scope)


def read_count(db: Database, scope: Scope) -> int:
    if scope == Scope():
        return int(db.value("SELECT count(*) FROM tidied"))
    visible, parameters = scope.condition()
    sql = f"SELECT count(*) FROM tidied t CROSS JOIN drawers d ON d.id = t.drawer WHERE {visible}"
    return int(db.value(sql, *parameters))


def read_rows(db: Database, scope: Scope) -> list[int]:
    """The drawers that a model has read some of, as the catalogue knows them."""
    visible, parameters = scope.condition()
    has_mark = " OR ".join(f"d.id IN (SELECT drawer FROM {table})" for table in _MARKS)
    return db.column(f"SELECT id FROM drawers d WHERE {visible} AND ({has_mark})", *parameters)


def read_among(db: Database, drawer_ids: Iterable[str]) -> set[str]:
    sql = f"SELECT drawer_id FROM drawers d WHERE drawer_id IN (SELECT value FROM json_each(?)) AND NOT {_UNREAD}"
    return set(db.column(sql, listed(drawer_ids)))


def every_read(db: Database, scope: Scope) -> Iterator[sqlite3.Row]:
    """Each drawer's id and wing, the run that read it, and when. Streamed, so use it inside a snapshot."""
    visible, parameters = scope.condition()
    return db.stream(
        f"""SELECT drawer_id, wing_name, run, at FROM tidied t CROSS JOIN named_drawers d ON d.id = t.drawer
        WHERE {visible} ORDER BY d.date, d.said_at, d.id""",
        *parameters,
    )


def mark_read(db: Database, drawer_id: str, run: str, at: str | None = None) -> bool:
    """Returns whether it was unread."""
    db.execute(f"DELETE FROM partly_tidied WHERE drawer = {_ROW}", drawer_id)
    return bool(
        db.execute(f"INSERT OR IGNORE INTO tidied VALUES ({_ROW}, ?, ?)", drawer_id, run, at or timestamp())
    )


def mark_reached(db: Database, drawer_id: str, run: str, reached: int) -> None:
    db.execute(
        f"""INSERT INTO partly_tidied VALUES ({_ROW}, ?, ?, ?) ON CONFLICT (drawer)
        DO UPDATE SET (run, at, reached) = (excluded.run, excluded.at, excluded.reached)
        WHERE excluded.reached > reached""",
        *(drawer_id, run, timestamp(), reached),
    )


def mark_unread(db: Database, drawer_id: str) -> None:
    for table in _MARKS:
        db.execute(f"DELETE FROM {table} WHERE drawer = {_ROW}", drawer_id)


def unread_run(db: Database, scope: Scope, run: str) -> int:
    """Returns how many drawers wait again."""
    visible, parameters = scope.condition()
    in_scope = f"EXISTS (SELECT 1 FROM drawers d WHERE d.id = drawer AND {visible})"
    return sum(
        db.execute(f"DELETE FROM {table} WHERE run = ? AND {in_scope}", run, *parameters) for table in _MARKS
    )


def runs(db: Database, scope: Scope, limit: int) -> list[TidyRun]:
    """Newest first."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT run, min(at) AS started, max(at) AS ended, sum(NOT is_pin) AS drawers, sum(is_pin) AS pins
        FROM (
            SELECT drawer, run, at, 0 AS is_pin FROM tidied
            UNION ALL SELECT drawer, run, at, 0 FROM partly_tidied
            UNION ALL SELECT drawer, run, made_at, 1 FROM pins WHERE run IS NOT NULL
        ) CROSS JOIN drawers d ON d.id = drawer WHERE {visible} GROUP BY run ORDER BY ended DESC LIMIT {limit:d}""",
        *parameters,
    )
    return [cast(TidyRun, dict(row)) for row in rows]


def save_batch(db: Database, batch: Batch) -> None:
    with db.transaction():
        db.execute("DELETE FROM batches WHERE at < ?", timestamp(dt.datetime.now(dt.UTC) - _BATCHES_KEPT))
        db.execute(
            "INSERT INTO batches VALUES (?, ?, ?, ?)",
            batch.batch,
            timestamp(),
            batch.keeps_to_wing,
            json.dumps(batch.parts),
        )


def get_batch(db: Database, batch: str) -> Batch | None:
    row = db.row("SELECT keeps_to_wing, parts FROM batches WHERE batch = ?", batch)
    return (
        Batch(batch, bool(row["keeps_to_wing"]), [Part(*part) for part in json.loads(row["parts"])])
        if row
        else None
    )
