"""Which wing each project has."""

from dataclasses import dataclass
from typing import Literal

from mempalace.records import name_key
from mempalace.store.database import Database
from mempalace.store.drawers import digest
from mempalace.store.scope import Scope

KeyKind = Literal["repository", "folder", "name"]


@dataclass(frozen=True)
class Key:
    """As an export holds it."""

    digest: str
    kind: KeyKind
    wing: str


def everything(db: Database, scope: Scope) -> list[Key]:
    visible, parameters = scope.wing_condition("wing")
    rows = db.rows(f"SELECT key, kind, name FROM projects WHERE {visible} ORDER BY key", *parameters)
    return [Key(key.hex(), kind, name) for key, kind, name in rows]


def add(db: Database, key: Key) -> bool:
    """False if it leads to a wing already."""
    values = (bytes.fromhex(key.digest), key.kind, name_key(key.wing), key.wing)
    return bool(db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?, ?)", *values))


def wing_by(db: Database, scope: Scope, kind: KeyKind, key: str) -> str | None:
    visible, parameters = scope.wing_condition("wing")
    sql = f"SELECT name FROM projects WHERE key = ? AND {visible}"
    wing: str | None = db.value(sql, digest(kind, key), *parameters)
    return wing


def has_repository(db: Database, wing: str) -> bool:
    return bool(db.value("SELECT 1 FROM projects WHERE wing = ? AND kind = 'repository'", name_key(wing)))


def save(db: Database, scope: Scope, kind: KeyKind, key: str, wing: str) -> None:
    """A key that leads to a wing outside the scope is left as it is."""
    visible, parameters = scope.wing_condition("projects.wing")
    db.execute(
        f"""INSERT INTO projects VALUES (?, ?, ?, ?)
        ON CONFLICT (key) DO UPDATE SET wing = excluded.wing, name = excluded.name WHERE {visible}""",
        *(digest(kind, key), kind, name_key(wing), wing, *parameters),
    )


def erase(db: Database, wing: str) -> None:
    """A trigger does this with a wing's last drawer, but a wing may never have had one."""
    db.execute("DELETE FROM projects WHERE wing = ?", name_key(wing))


def transcripts(db: Database, wing: str, limit: int) -> list[str]:
    """Those that a wing's latest turns came from."""
    return db.column(
        """SELECT DISTINCT source_file FROM (SELECT source_file FROM drawers
            WHERE wing = ? AND kind = 'exchange' AND source_file IS NOT NULL ORDER BY date DESC LIMIT 5000)
        LIMIT ?""",
        name_key(wing),
        limit,
    )
