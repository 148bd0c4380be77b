"""The figures that passages state, from which histories and revision notes are drawn."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from mempalace.language.terms import marker
from mempalace.records import Figure, Passage
from mempalace.store.database import Database, listed
from mempalace.store.scope import Scope


class Stated(NamedTuple):
    """A figure, and where and when it was stated."""

    figure: Figure
    passage: int
    drawer_id: str
    wing: str
    date: str
    order: tuple[str, str, int, int]
    """Sorts in the order that things were said."""


def insert(db: Database, passages: Iterable[tuple[int, Passage]]) -> None:
    rows = (
        (row, position, *_columns(figure))
        for row, passage in passages
        for position, figure in enumerate(passage.figures)
    )
    db.execute_many("INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def state(db: Database) -> tuple[object, ...]:
    """It differs whenever the figures do."""
    sql = "SELECT seq FROM sqlite_sequence WHERE name IN ('passages', 'removals') UNION ALL SELECT value FROM meta"
    return tuple(db.column(sql))


def in_passages(db: Database, scope: Scope, ids: Iterable[int]) -> list[Stated]:
    return _select(db, scope, "f.passage IN (SELECT value FROM json_each(?))", listed(ids))


def labelled(db: Database, scope: Scope, term: str, most_passages: int) -> list[Stated]:
    """The figures with a term in their label, from the passages that were filed last."""
    visible, parameters = scope.shelf_condition("s")
    test = f"""f.passage IN (
        SELECT k.rowid FROM keywords k CROSS JOIN passages p INDEXED BY passage_outlines ON p.id = k.rowid
        CROSS JOIN shelves s ON s.id = p.shelf WHERE keywords MATCH ? AND {visible} ORDER BY k.rowid DESC LIMIT ?
    ) AND instr(' ' || f.label || ' ', ?)"""
    return _select(db, scope, test, f'"{marker("of", term)}"', *parameters, most_passages, f" {term} ")


def latest(db: Database, scope: Scope, most_drawers: int) -> list[Stated]:
    """The figures of the drawers with the latest dates."""
    visible, parameters = scope.condition()
    test = f"""f.passage IN (SELECT id FROM passages WHERE drawer IN (
        SELECT id FROM drawers d WHERE {visible} ORDER BY date DESC, said_at DESC LIMIT ?))"""
    return _select(db, scope, test, *parameters, most_drawers)


def _select(db: Database, scope: Scope, test: str, *values: object) -> list[Stated]:
    """In the order that they were said."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT f.*, d.drawer_id, d.wing, d.date, d.said_at
        FROM figures f CROSS JOIN passages p ON p.id = f.passage CROSS JOIN drawers d ON d.id = p.drawer
        WHERE {test} AND {visible} ORDER BY d.date, d.said_at, f.passage, f.position""",
        *values,
        *parameters,
    )
    return [_stated(row) for row in rows]


def _stated(row: sqlite3.Row) -> Stated:
    passage, position, kind, key, label, owners, mood, written, start, end, drawer_id, wing, date, said_at = (
        row
    )
    values = tuple(written.split("\n"))
    figure = Figure(kind, values, key, tuple(label.split()), tuple(owners.split()), mood, start, end)
    return Stated(figure, passage, drawer_id, wing, date, (date, said_at, passage, position))


def _columns(figure: Figure) -> tuple[object, ...]:
    label, owners, written = " ".join(figure.label), " ".join(figure.owners), "\n".join(figure.values)
    return figure.kind, figure.key, label, owners, figure.mood, written, figure.start, figure.end
