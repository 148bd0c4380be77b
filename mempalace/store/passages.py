"""Passages, with their keyword index, figures and closet."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mempalace.language.terms import marker_count, terms
from mempalace.records import Passage
from mempalace.store import figures
from mempalace.store.database import Database, listed
from mempalace.store.drawers import digest
from mempalace.store.scope import Scope

_ADD_KEYWORDS = "INSERT INTO keywords (rowid, terms) SELECT id, terms FROM passages WHERE id > ?"


class Found(NamedTuple):
    """A stored passage, with what ranking and results need to know of its drawer."""

    id: int
    start: int
    heading: str
    text: str
    terms: str
    """With a space on each side of each, so that a term or a phrase is found by `in`."""
    drawer_id: str
    wing: str
    room: str
    date: str
    date_source: str
    kind: str
    source_file: str | None
    importance: float
    said_at: str
    filed_at: str
    tags: str

    @property
    def moment(self) -> tuple[str, str, int]:
        """Sorts passages in the order that they were said."""
        return self.date, self.said_at, self.id


def replace(db: Database, drawer_id: str, passages: Sequence[Passage]) -> None:
    """Give a drawer these passages. One whose text the palace has seen takes that vector."""
    with db.transaction():
        last = _insert(db, drawer_id, passages)
        ids = db.column("SELECT id FROM passages WHERE id > ? ORDER BY id", last)
        figures.insert(db, zip(ids, passages, strict=True))
        db.execute("INSERT INTO pending SELECT id FROM passages WHERE id > ?", last)
        db.execute(
            """INSERT INTO vectors (passage, digest, vector) SELECT p.id, p.digest, v.vector FROM passages p
            JOIN vectors v ON v.serial = (SELECT serial FROM vectors WHERE digest = p.digest) WHERE p.id > ?""",
            last,
        )
        db.execute(
            "DELETE FROM passages WHERE drawer = (SELECT id FROM drawers WHERE drawer_id = ?) AND id <= ?",
            *(drawer_id, last),
        )
        db.execute(_ADD_KEYWORDS, last)


def add_provisional(db: Database, drawer_id: str, passages: Sequence[Passage]) -> None:
    """A new drawer's, for its keywords alone. They get no vectors, since they are about to be replaced."""
    with db.transaction():
        db.execute(_ADD_KEYWORDS, _insert(db, drawer_id, passages))


def fetch(db: Database, scope: Scope, ids: Iterable[int]) -> dict[int, Found]:
    visible, parameters = scope.condition()
    rows = db.table(
        """p.id, p.start, p.heading, p.text, p.terms, d.drawer_id, d.wing_name, d.room_name, d.date,
        d.date_source, d.kind, d.source_file, d.importance, d.said_at, d.filed_at, d.tags""",
        f"""json_each(?) wanted CROSS JOIN passages p ON p.id = wanted.value
        CROSS JOIN named_drawers d ON d.id = p.drawer WHERE {visible}""",
        listed(ids),
        *parameters,
    )
    return {row[0]: Found(*row) for row in rows}


def of_drawer(db: Database, scope: Scope, drawer_id: str, limit: int) -> list[Found]:
    sql = "SELECT p.id FROM passages p JOIN drawers d ON d.id = p.drawer WHERE drawer_id = ? ORDER BY p.id LIMIT ?"
    return list(fetch(db, scope, db.column(sql, drawer_id, limit)).values())


def holding(db: Database, drawer_id: str, start: int, end: int) -> list[int]:
    """The passages that a slice of a drawer lies in, the one with most of it first."""
    return db.column(
        """SELECT p.id FROM passages p JOIN drawers d ON d.id = p.drawer
        WHERE drawer_id = ?1 AND p.start < ?3 AND p.start + length(p.text) > ?2
        ORDER BY min(p.start + length(p.text), ?3) - max(p.start, ?2) DESC""",
        *(drawer_id, start, end),
    )


def tags_of(passage: Found) -> list[str]:
    return list(json.loads(passage.tags))


def save_closet(db: Database, drawer_id: str, lines: Sequence[str]) -> None:
    text = "\n".join(lines)
    db.execute(
        "INSERT OR REPLACE INTO closets SELECT id, ?, ? FROM drawers WHERE drawer_id = ?",
        *(_spaced(dict.fromkeys(terms(text))), text, drawer_id),
    )


def closet_lines(db: Database, drawer_id: str) -> list[str]:
    sql = "SELECT lines FROM closets c JOIN drawers d ON d.id = c.drawer WHERE drawer_id = ?"
    return str(db.value(sql, drawer_id) or "").splitlines()


def closet_terms(db: Database, drawer_ids: Iterable[str]) -> dict[str, str]:
    """Of each drawer's pointer lines, and of its pins' topics."""
    rows = db.table(
        "drawer_id, terms, (SELECT group_concat(topic, ' ') FROM pins WHERE drawer = d.id)",
        "drawers d JOIN closets c ON c.drawer = d.id WHERE drawer_id IN (SELECT value FROM json_each(?))",
        listed(drawer_ids),
    )
    return {drawer_id: own + (_spaced(terms(topics)) if topics else "") for drawer_id, own, topics in rows}


def vector_of(db: Database, text: str) -> bytes | None:
    """That of any passage which is just this text."""
    vector: bytes | None = db.value("SELECT vector FROM vectors WHERE digest = ? LIMIT 1", _fingerprint(text))
    return vector


def _insert(db: Database, drawer_id: str, passages: Sequence[Passage]) -> int:
    """Returns the highest id before theirs."""
    last: int = db.value("SELECT coalesce(max(id), 0) FROM passages")
    [(drawer, shelf)] = db.rows(
        "SELECT d.id, s.id FROM drawers d JOIN shelves s USING (wing, room, date) WHERE drawer_id = ?",
        drawer_id,
    )
    db.execute_many(
        """INSERT INTO passages (drawer, shelf, length, digest, start, heading, terms, text)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        ((drawer, shelf, *_columns(passage)) for passage in passages),
    )
    return last


def _fingerprint(text: str) -> int:
    return int.from_bytes(digest(text)[:8], signed=True)


def _columns(passage: Passage) -> tuple[object, ...]:
    return (
        len(passage.terms) - marker_count(passage.terms),
        _fingerprint(passage.embedded_text),
        passage.start,
        passage.heading,
        _spaced(passage.terms),
        passage.text,
    )


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def sample(db: Database, scope: Scope, count: int) -> list[str]:
    """The texts of up to `count` passages, spread over the whole palace."""
    newest = db.value("SELECT max(id) FROM passages") or 0
    sql = "SELECT (SELECT id FROM passages WHERE id > value ORDER BY id LIMIT 1) FROM json_each(?)"
    ids = db.column(sql, listed(newest * step // count for step in range(count)))
    return [one.text for one in fetch(db, scope, sorted(filter(None, set(ids)))).values()]
