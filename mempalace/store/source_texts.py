"""What the source of a mined or captured drawer last said."""

from dataclasses import dataclass

from mempalace.store.database import Database

_DRAWER = "(SELECT id FROM drawers WHERE drawer_id = ?)"


@dataclass(frozen=True)
class SourceText:
    characters: int
    sentences: str
    """A digest of each, with spaces between."""


UNCORRECTED = SourceText(0, "")
"""The drawer says just what its source said."""


def get(db: Database, drawer_id: str) -> SourceText | None:
    row = db.row(f"SELECT characters, sentences FROM source_texts WHERE drawer = {_DRAWER}", drawer_id)
    return SourceText(*row) if row else None


def save(db: Database, drawer_id: str, source: SourceText | None) -> None:
    """None says that it is not known."""
    if source is None:
        db.execute(f"DELETE FROM source_texts WHERE drawer = {_DRAWER}", drawer_id)
    else:
        sql = f"INSERT OR REPLACE INTO source_texts VALUES ({_DRAWER}, ?, ?)"
        db.execute(sql, drawer_id, source.characters, source.sentences)


def last_revised(db: Database, drawer_id: str) -> str:
    """When its source last replaced its text, or nothing."""
    sql = "SELECT max(at) FROM writes WHERE action = 'revise' AND target = ?"
    return str(db.value(sql, drawer_id) or "")
