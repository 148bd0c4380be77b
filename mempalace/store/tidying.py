"""Which drawers a model has read for pins."""

from mempalace.store.database import Database


def mark_unread(db: Database, drawer_id: str) -> None:
    db.execute("DELETE FROM tidied WHERE drawer = (SELECT id FROM drawers WHERE drawer_id = ?)", drawer_id)
