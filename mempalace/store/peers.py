"""How far the event log has been synced with each server."""

from typing import NamedTuple

from mempalace.store.database import Database


class Peer(NamedTuple):
    url: str
    view: str = ""
    """The wings that both sides could see. The cursors hold for those alone."""
    replica_id: str = ""
    sent: str | None = None
    fetched: str | None = None
    synced_at: str | None = None
    problem: str | None = None


def every(db: Database) -> list[Peer]:
    return [Peer(*row) for row in db.rows("SELECT * FROM peers ORDER BY url")]


def save(db: Database, peer: Peer) -> None:
    db.execute("INSERT OR REPLACE INTO peers VALUES (?, ?, ?, ?, ?, ?, ?)", *peer)
