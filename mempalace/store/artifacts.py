"""Patches, logs and files that events point to, kept exactly as they came."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from mempalace.records import name_key
from mempalace.store.database import Database, listed
from mempalace.store.log_records import Artifact
from mempalace.store.scope import Condition, Scope


def insert(db: Database, artifact: Artifact) -> bool:
    """False if it is already there or was forgotten."""
    values = vars(artifact) | {
        "wing": artifact.wing and name_key(artifact.wing),
        "metadata": json.dumps(artifact.metadata, ensure_ascii=False),
    }
    sql = f"""INSERT INTO artifacts ({", ".join(values)}) SELECT {", ".join("?" * len(values))}
        WHERE ? NOT IN (SELECT id FROM tombstones) ON CONFLICT DO NOTHING"""
    return db.execute(sql, *values.values(), artifact.id) > 0


def get(db: Database, scope: Scope, artifact_id: str) -> Artifact | None:
    visible, parameters = _visible(scope)
    row = db.row(f"SELECT * FROM artifacts a WHERE id = ? AND {visible}", artifact_id, *parameters)
    return _artifact(row) if row else None


def held(db: Database, scope: Scope, ids: Sequence[str]) -> list[str]:
    visible, parameters = _visible(scope)
    sql = f"SELECT id FROM artifacts a WHERE id IN (SELECT value FROM json_each(?)) AND {visible}"
    return db.column(sql, listed(ids), *parameters)


def every(db: Database, scope: Scope) -> Iterator[Artifact]:
    """Oldest first. Use it inside a `snapshot`."""
    visible, parameters = _visible(scope)
    return map(_artifact, db.stream(f"SELECT * FROM artifacts a WHERE {visible} ORDER BY rowid", *parameters))


def _visible(scope: Scope) -> Condition:
    """An artifact is seen from its own wing, and from the wing of any event that names it."""
    own, parameters = scope.wing_condition("a.wing")
    named, more = scope.wing_condition("e.wing")
    links = "SELECT 1 FROM event_artifacts l CROSS JOIN events e ON e.seq = l.event WHERE l.artifact = a.id"
    return f"({own} OR EXISTS ({links} AND {named}))", parameters + more


def _artifact(row: sqlite3.Row) -> Artifact:
    return Artifact(**dict(row) | {"metadata": json.loads(row["metadata"])})
