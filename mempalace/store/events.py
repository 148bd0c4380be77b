"""The event log. An event is never edited: it is added once, and can only be forgotten."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields

from mempalace.records import name_key
from mempalace.store import artifacts, tasks
from mempalace.store.database import Database, listed
from mempalace.store.log_records import Event
from mempalace.store.scope import Scope

_COLUMNS = [one.name for one in fields(Event)]
_CLOCK = re.compile(r"(\d{13})-([0-9a-f]{6})-")
_TICKS_A_MILLISECOND = 16**6


@dataclass(frozen=True)
class Selection:
    equal: Mapping[str, str | None] = field(default_factory=dict)
    """Values that an event's fields must have. None matches anything, and `to_agent` also matches "*"."""
    after: int = 0
    before: int | None = None
    since: str | None = None
    """The earliest `created_at`."""


def replica(db: Database) -> str:
    return str(db.value("SELECT value FROM meta WHERE key = 'replica'"))


def next_stamp(db: Database) -> tuple[str, int, str]:
    """The `origin_replica`, `origin_seq` and `hlc` of a new event. Call it in the event's transaction."""
    own = replica(db)
    serial = db.value("SELECT max(origin_seq) FROM events WHERE origin_replica = ?", own) or 0
    ticks = time.time_ns() // 1_000_000 * _TICKS_A_MILLISECOND
    if last := _CLOCK.match(db.value("SELECT max(hlc) FROM events") or ""):
        ticks = max(ticks, int(last[1]) * _TICKS_A_MILLISECOND + int(last[2], 16) + 1)
    milliseconds, counter = divmod(ticks, _TICKS_A_MILLISECOND)
    return own, serial + 1, f"{milliseconds:013}-{counter:06x}-{own}"


def insert(db: Database, scope: Scope, event: Event) -> bool:
    """False if it is already there or was forgotten. Insert its artifacts first, and within `scope`."""
    values = vars(event) | {"seq": None, "wing": event.wing, "stream_key": name_key(event.stream)}
    values |= {name: json.dumps(values[name], ensure_ascii=False) for name in ("artifact_ids", "metadata")}
    with db.transaction():
        if seq_of(db, Scope(), event.id) is not None:
            return False
        sql = f"INSERT INTO events ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        db.execute(sql, *values.values())
        if event.artifact_ids:
            db.execute_many(
                "INSERT INTO event_artifacts SELECT seq, ? FROM events WHERE id = ?",
                [(artifact, event.id) for artifact in artifacts.held(db, scope, event.artifact_ids)],
            )
        if event.correlation_id and (event.status or event.type == tasks.REQUEST):
            tasks.refresh(db, event.stream, event.correlation_id)
    return True


def get(db: Database, scope: Scope, event_id: str) -> Event | None:
    return next(iter(select(db, scope, Selection({"id": event_id}), 1)), None)


def seq_of(db: Database, scope: Scope, event_id: str) -> int | None:
    """Where an event stands, or stood before it was forgotten."""
    visible, parameters = scope.wing_condition("wing")
    seq: int | None = db.value(
        f"""SELECT seq FROM (SELECT id, wing, seq FROM events UNION ALL SELECT id, wing, seq FROM tombstones)
        WHERE id = ? AND {visible}""",
        event_id,
        *parameters,
    )
    return seq


def last_seq(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(seq), 0) FROM events"))


def select(
    db: Database, scope: Scope, selection: Selection, limit: int, *, newest_first: bool = False
) -> list[Event]:
    where, parameters = scope.wing_condition("wing")
    tests: dict[str, object] = {
        "seq > ?": selection.after,
        "seq < ?": selection.before,
        # Events from 3.x have no fraction of a second, so text order would not do.
        "julianday(created_at) >= julianday(?)": selection.since,
    }
    for name, value in selection.equal.items():
        if name == "stream":
            tests["stream_key = ?"] = value and name_key(value)
        else:
            tests["to_agent IN (?, '*')" if name == "to_agent" else f"{name} = ?"] = value
    for test, operand in tests.items():
        if operand is not None:
            where += f" AND {test}"
            parameters.append(operand)
    sql = f"SELECT * FROM events WHERE {where} ORDER BY seq {'DESC' if newest_first else ''} LIMIT ?"
    return [_event(row) for row in db.rows(sql, *parameters, limit)]


def every(db: Database, scope: Scope) -> Iterator[Event]:
    """In the order of the log. Use it inside a `snapshot`."""
    visible, parameters = scope.wing_condition("wing")
    return map(_event, db.stream(f"SELECT * FROM events WHERE {visible} ORDER BY seq", *parameters))


def version_vector(db: Database) -> dict[str, int]:
    """The last event that this palace holds from each replica."""
    sql = "SELECT origin_replica, max(origin_seq) FROM events WHERE origin_seq GROUP BY origin_replica"
    return dict(map(tuple, db.rows(sql)))


def unknown(db: Database, ids: Sequence[str]) -> list[str]:
    """Those ids, of events or artifacts, that this palace neither holds nor has forgotten."""
    return db.column(
        """SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM events)
        AND value NOT IN (SELECT id FROM artifacts) AND value NOT IN (SELECT id FROM tombstones)""",
        listed(ids),
    )


def erase(db: Database, ids: Iterable[str]) -> int:
    """Forget events and artifacts, leaving a tombstone for each. Returns how many there were."""
    chosen, among = listed(ids), "id IN (SELECT value FROM json_each(?1))"
    with db.transaction():
        threads = db.rows(f"SELECT DISTINCT stream, correlation_id FROM events WHERE {among}", chosen)
        count = db.execute(
            f"""INSERT OR REPLACE INTO tombstones SELECT id, wing, seq FROM events WHERE {among}
            UNION ALL SELECT id, wing, 0 FROM artifacts WHERE {among}""",
            chosen,
        )
        for table in ("events", "artifacts"):
            db.execute(f"DELETE FROM {table} WHERE {among}", chosen)
        for stream, correlation_id in threads:
            if correlation_id:
                tasks.refresh(db, stream, correlation_id)
    return count


def tombstones(db: Database, scope: Scope) -> list[tuple[str, str | None]]:
    """The id and wing of each forgotten event and artifact."""
    visible, parameters = scope.wing_condition("wing")
    return list(map(tuple, db.rows(f"SELECT id, wing FROM tombstones WHERE {visible}", *parameters)))


def add_tombstones(db: Database, forgotten: Iterable[tuple[str, str | None]]) -> None:
    """Take over another palace's `tombstones`. It erases nothing."""
    db.execute_many("INSERT OR IGNORE INTO tombstones VALUES (?, ?, 0)", forgotten)


def _event(row: sqlite3.Row) -> Event:
    values = {name: row[name] for name in _COLUMNS}
    return Event(**values | {name: json.loads(values[name]) for name in ("artifact_ids", "metadata")})
