"""Who changed what and when. It holds ids, and never content."""

from typing import TypedDict, cast

from mempalace.records import name_key, timestamp
from mempalace.store.database import Database
from mempalace.store.scope import Scope


class Write(TypedDict):
    at: str
    actor: str
    action: str
    target: str
    wing: str | None


def record(db: Database, actor: str, action: str, target: str, wing: str | None) -> None:
    db.execute(
        "INSERT INTO writes (at, actor, action, target, wing) VALUES (?, ?, ?, ?, ?)",
        *(timestamp(), actor, action, target, wing and name_key(wing)),
    )


def last(db: Database) -> tuple[int, str] | None:
    """The number and time of the last change."""
    row = db.row("SELECT id, at FROM writes ORDER BY id DESC LIMIT 1")
    return (row[0], row[1]) if row else None


def former_wings(db: Database, wing: str) -> list[str]:
    """Those that were renamed to this one or merged into it, directly or not."""
    return db.column(
        """WITH RECURSIVE former (wing) AS (
            SELECT ?1 UNION SELECT target FROM former JOIN writes USING (wing) WHERE action = 'rename'
        ) SELECT wing FROM former WHERE wing != ?1""",
        name_key(wing),
    )


def latest(db: Database, scope: Scope, limit: int) -> list[Write]:
    visible, parameters = scope.wing_condition("wing")
    sql = f"SELECT at, actor, action, target, wing FROM writes WHERE {visible} ORDER BY id DESC LIMIT ?"
    return [cast(Write, dict(row)) for row in db.rows(sql, *parameters, limit)]
