"""The record: drawers and their earlier revisions."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mempalace.records import Drawer, Json, name_key
from mempalace.store.database import Database, listed
from mempalace.store.scope import Scope

_WRITTEN = "d.date, d.said_at, d.id"
_NEWEST_FIRST = "d.date DESC, d.said_at DESC, d.id DESC"


class Revision(NamedTuple):
    replaced_at: str
    content: str


def digest(*parts: str) -> bytes:
    # As JSON, so that ("a_b", "c") and ("a", "b_c") differ.
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


def identity(drawer: Drawer) -> bytes:
    """What a duplicate shares."""
    if drawer.origin:
        return digest("origin", drawer.origin)
    return digest(name_key(drawer.wing), name_key(drawer.room), drawer.date, drawer.content)


def save(db: Database, drawer: Drawer) -> None:
    """Insert the drawer, or overwrite the one with its id."""
    wing, room = name_key(drawer.wing), name_key(drawer.room)
    columns = vars(drawer) | {
        "identity": identity(drawer),
        "wing": wing,
        "room": room,
        "tags": json.dumps(drawer.tags, ensure_ascii=False),
        "details": json.dumps(drawer.details, ensure_ascii=False),
    }
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns if name != "drawer_id")
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO wings VALUES (?, ?)", wing, drawer.wing)
        db.execute("INSERT OR IGNORE INTO rooms VALUES (?, ?, ?)", wing, room, drawer.room)
        db.execute(
            f"""INSERT INTO drawers ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})
            ON CONFLICT (drawer_id) DO UPDATE SET {changes}""",
            *columns.values(),
        )


def delete(db: Database, drawer_id: str) -> None:
    """Its revisions, passages, closet and vectors go with it."""
    db.execute("DELETE FROM drawers WHERE drawer_id = ?", drawer_id)


def get(db: Database, scope: Scope, drawer_id: str) -> Drawer | None:
    return next(_select(db, scope, "d.drawer_id = ?", drawer_id), None)


def part(db: Database, drawer_id: str, start: int, end: int) -> str:
    """Of a drawer that the caller has found in its scope. Empty past a NUL, where SQLite stops counting."""
    sql = "SELECT substr(content, ?, ?) FROM drawers WHERE drawer_id = ?"
    return str(db.value(sql, start + 1, end - start, drawer_id))


def duplicate_of(db: Database, scope: Scope, drawer: Drawer) -> Drawer | None:
    return next(_select(db, scope, "d.identity = ?", identity(drawer)), None)


def with_origin(db: Database, scope: Scope, origin: str) -> Drawer | None:
    return next(_select(db, scope, "d.identity = ?", digest("origin", origin)), None)


def in_written_order(db: Database, scope: Scope, offset: int = 0) -> Iterator[Drawer]:
    """Streamed, so use it inside a snapshot."""
    visible, parameters = scope.condition()
    sql = f"SELECT * FROM named_drawers d WHERE {visible} ORDER BY {_WRITTEN} LIMIT -1 OFFSET ?"
    return map(_drawer, db.stream(sql, *parameters, offset))


def written_ids(db: Database, scope: Scope) -> list[str]:
    visible, parameters = scope.condition()
    return db.column(f"SELECT drawer_id FROM drawers d WHERE {visible} ORDER BY {_WRITTEN}", *parameters)


def newest(db: Database, scope: Scope, limit: int, offset: int = 0) -> list[Drawer]:
    return list(_select(db, scope, "1", ending=f"ORDER BY {_NEWEST_FIRST} LIMIT {limit:d} OFFSET {offset:d}"))


def newest_important(db: Database, scope: Scope, limit: int) -> list[Drawer]:
    return list(_select(db, scope, "d.importance > 0", ending=f"ORDER BY d.date DESC LIMIT {limit:d}"))


def diary(db: Database, scope: Scope, agent: str | None, limit: int) -> list[Drawer]:
    """The newest entries of one agent, or of any."""
    whose, parameters = _diary_of(agent)
    ending = f"ORDER BY d.said_at DESC, d.id DESC LIMIT {limit:d}"
    return list(_select(db, scope, whose, *parameters, ending=ending))


def diary_length(db: Database, scope: Scope, agent: str) -> int:
    (whose, agents), (visible, parameters) = _diary_of(agent), scope.condition()
    return int(db.value(f"SELECT count(*) FROM drawers d WHERE {whose} AND {visible}", *agents, *parameters))


def ids(db: Database, scope: Scope) -> list[str]:
    visible, parameters = scope.condition()
    return db.column(f"SELECT drawer_id FROM drawers d WHERE {visible} ORDER BY d.id", *parameters)


def revisions(db: Database, drawer_id: str) -> list[Revision]:
    """Oldest first."""
    rows = db.rows(
        """SELECT r.replaced_at, r.content FROM revisions r JOIN drawers d ON d.id = r.drawer
        WHERE d.drawer_id = ? ORDER BY r.id""",
        drawer_id,
    )
    return [Revision(*row) for row in rows]


def add_revision(db: Database, drawer_id: str, revision: Revision) -> None:
    db.execute(
        "INSERT INTO revisions (drawer, replaced_at, content) SELECT id, ?, ? FROM drawers WHERE drawer_id = ?",
        *revision,
        drawer_id,
    )


def add_tombstones(db: Database, digests: Iterable[bytes]) -> None:
    db.execute_many("INSERT OR IGNORE INTO forgotten VALUES (?)", ((one,) for one in digests))


def get_many(db: Database, scope: Scope, drawer_ids: Iterable[str]) -> dict[str, Drawer]:
    found = _select(db, scope, "d.drawer_id IN (SELECT value FROM json_each(?))", listed(drawer_ids))
    return {drawer.drawer_id: drawer for drawer in found}


def _diary_of(agent: str | None) -> tuple[str, list[str]]:
    if agent is None:
        return "d.kind = 'diary'", []
    return "d.kind = 'diary' AND json_extract(d.details, '$.agent') = ?", [agent]


def _select(db: Database, scope: Scope, test: str, *values: object, ending: str = "") -> Iterator[Drawer]:
    visible, parameters = scope.condition()
    sql = f"SELECT * FROM named_drawers d WHERE {test} AND {visible} {ending}"
    return map(_drawer, db.rows(sql, *values, *parameters))


def _drawer(row: sqlite3.Row) -> Drawer:
    fields: Json = {name: row[name] for name in Drawer.__dataclass_fields__}
    fields |= {"wing": row["wing_name"], "room": row["room_name"]}
    fields |= {"tags": tuple(json.loads(row["tags"])), "details": json.loads(row["details"])}
    return Drawer(**fields)
