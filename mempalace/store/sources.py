"""The files that drawers were mined from."""

import os
from typing import NamedTuple

from mempalace.store.database import Database
from mempalace.store.scope import Scope


class Mined(NamedTuple):
    path: str
    stamp: str
    """Changes when the file does, or the way in which it is read."""
    root: str
    """The folder that was mined."""
    device: str
    obeys_gitignore: bool


def get(db: Database, path: str) -> Mined | None:
    row = db.row("SELECT * FROM sources WHERE path = ?", path)
    return Mined(*row) if row else None


def roots(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT root FROM sources")


def record(db: Database, mined: Mined) -> None:
    """Only for a file that has a drawer, since nothing else would ever remove its row."""
    db.execute(
        """INSERT OR REPLACE INTO sources SELECT ?, ?, ?, ?, ?
        WHERE EXISTS (SELECT 1 FROM drawers WHERE source_file = ?)""",
        *mined,
        mined.path,
    )


def mirrored(db: Database, scope: Scope) -> dict[str, list[str]]:
    """For each file, the drawers that stand for it. Exchanges and an export's entries do not: they outlive it."""
    visible, parameters = scope.condition()
    found: dict[str, list[str]] = {}
    for path, drawer_id in db.rows(
        f"""SELECT source_file, drawer_id FROM drawers d
        WHERE source_file IS NOT NULL AND kind IN ('file', 'media')
        AND json_extract(details, '$.app') IS NULL AND {visible} ORDER BY source_file""",
        *parameters,
    ):
        found.setdefault(path, []).append(drawer_id)
    return found


def with_origins_like(db: Database, scope: Scope, path: str, pattern: str) -> list[str]:
    visible, parameters = scope.condition()
    sql = f"SELECT drawer_id FROM drawers d WHERE source_file = ? AND origin LIKE ? AND {visible}"
    return db.column(sql, path, pattern, *parameters)


def has_mirrors_under(db: Database, scope: Scope, path: str) -> bool:
    """Whether a drawer stands for this file, or for one in this folder."""
    visible, parameters = scope.condition()
    inside = (path + os.sep, path + chr(ord(os.sep) + 1))
    return bool(
        db.value(
            f"""SELECT 1 FROM drawers d WHERE (source_file = ? OR source_file BETWEEN ? AND ?)
            AND kind IN ('file', 'media') AND {visible}""",
            path,
            *inside,
            *parameters,
        )
    )
