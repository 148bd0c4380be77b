"""The figures that passages state, from which histories and revision notes are drawn."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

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
    said_at: str


def insert(db: Database, passages: Iterable[tuple[int, Passage]]) -> None:
    rows = (
        (row, position, *_columns(figure))
        for row, passage in passages
        for position, figure in enumerate(passage.figures)
    )
    db.execute_many("INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def in_passages(db: Database, scope: Scope, ids: Iterable[int]) -> list[Stated]:
    """In the order that they were said."""
    return _select(db, scope, "SELECT value FROM json_each(?)", listed(ids))


def _select(db: Database, scope: Scope, passages: str, *values: object) -> list[Stated]:
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT f.*, d.drawer_id, d.wing, d.date, d.said_at
        FROM figures f CROSS JOIN passages p ON p.id = f.passage CROSS JOIN drawers d ON d.id = p.drawer
        WHERE f.passage IN ({passages}) AND {visible} ORDER BY d.date, d.said_at, f.passage, f.position""",
        *values,
        *parameters,
    )
    return [_stated(row) for row in rows]


def _stated(row: sqlite3.Row) -> Stated:
    passage, _, kind, key, label, owners, mood, written, start, end, *place = row
    values = tuple(written.split("\n"))
    figure = Figure(kind, values, key, tuple(label.split()), tuple(owners.split()), mood, start, end)
    return Stated(figure, passage, *place)


def _columns(figure: Figure) -> tuple[object, ...]:
    label, owners, written = " ".join(figure.label), " ".join(figure.owners), "\n".join(figure.values)
    return figure.kind, figure.key, label, owners, figure.mood, written, figure.start, figure.end
