"""Counts of drawers by wing, room and date."""

import datetime as dt
from collections import Counter
from typing import NamedTuple

from mempalace.store.database import Database
from mempalace.store.scope import Scope


class Shelf(NamedTuple):
    """The drawers of one room and date."""

    wing: str
    room: str
    date: str
    drawers: int


def shelves(db: Database, scope: Scope) -> list[Shelf]:
    """By wing, room and date, with names as they were first written."""
    visible, parameters = scope.shelf_condition("s")
    rows = db.rows(
        f"""SELECT w.name, r.name, s.date, s.drawers
        FROM shelves s JOIN wings w USING (wing) JOIN rooms r USING (wing, room)
        WHERE {visible} ORDER BY s.wing, s.room, s.date""",
        *parameters,
    )
    return [Shelf(*row) for row in rows]


def wing_counts(db: Database, scope: Scope) -> dict[str, int]:
    visible, parameters = scope.shelf_condition("s")
    sql = f"SELECT name, sum(drawers) FROM shelves s JOIN wings USING (wing) WHERE {visible} GROUP BY wing"
    return {name: count for name, count in db.rows(sql, *parameters)}  # noqa: C416


def drawer_count(db: Database, scope: Scope) -> int:
    return sum(wing_counts(db, scope).values())


def room_counts(db: Database, scope: Scope, limit: int = -1) -> dict[str, int]:
    """With `limit`, the rooms that were used last."""
    visible, parameters = scope.shelf_condition("s")
    rows = db.rows(
        f"""SELECT (SELECT name FROM rooms r WHERE (r.wing, r.room) = (s.wing, s.room)), sum(drawers)
        FROM shelves s WHERE {visible} GROUP BY room ORDER BY max(date) DESC LIMIT ?""",
        *parameters,
        limit,
    )
    return dict(sorted(map(tuple, rows)))


def taxonomy(db: Database, scope: Scope) -> dict[str, Counter[str]]:
    wings: dict[str, Counter[str]] = {}
    for shelf in shelves(db, scope):
        wings.setdefault(shelf.wing, Counter())[shelf.room] += shelf.drawers
    return wings


def filled_days(db: Database, scope: Scope) -> list[dt.date]:
    visible, parameters = scope.shelf_condition("s")
    days = db.column(f"SELECT DISTINCT date FROM shelves s WHERE {visible} ORDER BY date", *parameters)
    return [dt.date.fromisoformat(day) for day in days]
