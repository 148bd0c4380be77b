"""What proposing pins reads: passages' vectors, earlier proposals, and the drawers that may end them."""

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

from mempalace.records import Drawer, Passage, name_key
from mempalace.store.database import Database
from mempalace.store.pins import PinKind, Quotation

READER = "proposals"


class Earlier(NamedTuple):
    kind: PinKind
    quote: Quotation
    due: str | None


def passages_of(db: Database, drawer_id: str) -> dict[Passage, bytes | None]:
    """In order, with their vectors."""
    rows = db.rows(
        """SELECT p.start, p.text, p.heading, v.vector FROM drawers d CROSS JOIN passages p ON p.drawer = d.id
        LEFT JOIN vectors v ON v.passage = p.id WHERE d.drawer_id = ? ORDER BY p.start""",
        drawer_id,
    )
    return {Passage(*row[:3]): row[3] for row in rows}


def before(db: Database, drawer: Drawer, kind: PinKind, limit: int) -> list[Earlier]:
    """The latest in its wing that no earlier drawer has ended."""
    rows = db.rows(
        """SELECT d.drawer_id, p.start, p.end, p.quote, p.date, d.said_at, p.due
        FROM pins p CROSS JOIN drawers d ON d.id = p.drawer
        WHERE p.kind = ? AND p.date <= ?2 AND p.made_by = 'rule' AND p.removed_by IS NULL
        AND d.wing = ?4 AND (p.date, d.said_at) < (?2, ?3) AND NOT EXISTS (
            SELECT 1 FROM pins n CROSS JOIN drawers e ON e.id = n.drawer WHERE n.replaced = p.drawer
            AND n.replaced_start = p.start AND n.removed_by IS NULL AND (e.date, e.said_at) < (?2, ?3))
        ORDER BY p.date DESC LIMIT ?5""",
        *(kind, drawer.date, drawer.said_at, name_key(drawer.wing), limit),
    )
    return [
        Earlier(kind, Quotation(drawer_id, start, end, text, drawer.wing, date, said_at), due)
        for drawer_id, start, end, text, date, said_at, due in rows
    ]


def is_any_read_after(db: Database, drawer: Drawer) -> bool:
    """Whether a later drawer of its wing has been read already."""
    sql = """SELECT 1 FROM drawers d CROSS JOIN readings r ON r.drawer = d.id AND r.reader = ?
        WHERE d.wing = ? AND (d.date, d.said_at) > (?, ?) AND r.version > 0 ORDER BY d.date, d.said_at LIMIT 1"""
    return bool(db.value(sql, READER, name_key(drawer.wing), drawer.date, drawer.said_at))


def unread_sequels(db: Database, drawer: Drawer, terms: Collection[str], limit: int) -> None:
    """Have the first later drawers read again that hold two of these terms, or one of few."""
    groups = combinations([f'"{term}"' for term in terms], 2 if len(terms) > 3 else 1)
    db.execute(
        """UPDATE readings SET version = 0 WHERE reader = ? AND drawer IN (
            SELECT DISTINCT d.id FROM keywords k CROSS JOIN passages p ON p.id = k.rowid
            CROSS JOIN drawers d ON d.id = p.drawer
            WHERE keywords MATCH ? AND d.wing = ? AND (d.date, d.said_at) > (?, ?) ORDER BY d.date LIMIT ?)""",
        READER,
        " OR ".join(f"({' AND '.join(group)})" for group in groups),
        *(name_key(drawer.wing), drawer.date, drawer.said_at, limit),
    )


def unread_all(db: Database) -> None:
    with db.transaction():
        db.execute("UPDATE readings SET version = 0 WHERE reader = ?", READER)
