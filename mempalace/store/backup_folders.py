"""Where automatic backups of this database have been kept, so that none is missed once a path has changed."""

from pathlib import Path

from mempalace.store.database import Database

PREFIX = "backups in "


def note(db: Database, folder: Path) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", PREFIX + str(folder), str(db.path.resolve()))


def noted(db: Database) -> list[Path]:
    """Not those of the palace that this one was copied from, while that is still there."""
    rows = db.rows("SELECT key, value FROM meta WHERE key GLOB ?", f"{PREFIX}*")
    return [
        Path(key.removeprefix(PREFIX))
        for key, owner in rows
        if Path(owner) == db.path.resolve() or not Path(owner).exists()
    ]
