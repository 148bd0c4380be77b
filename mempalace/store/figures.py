"""The figures that passages state, from which histories and revision notes are drawn."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from mempalace.language.terms import marker
from mempalace.records import Figure, Passage
from mempalace.store.database import Database, listed
from mempalace.store.scope import Condition, Scope

# Only this many passages are read for one term, the last that were filed, whatever the palace's size.
MOST_PASSAGES = 1500
# The index holds all that is needed of a passage, in far fewer pages than the table.
_WITH_PASSAGES = "figures f CROSS JOIN passages p INDEXED BY passage_outlines ON p.id = f.passage"
# The column `mood` holds a figure's role.
_ASSERTED = "f.mood IN ('state', 'change')"


class Slot(NamedTuple):
    """What a figure is the value of."""

    wing: str
    kind: str
    label: tuple[str, ...]
    owners: tuple[str, ...]


class Stated(NamedTuple):
    """A figure, and where and when it was stated."""

    figure: Figure
    passage: int
    drawer_id: str
    wing: str
    date: str
    order: tuple[str, str, int, int]
    """Sorts in the order that things were said."""

    @property
    def slot(self) -> Slot:
        return Slot(self.wing, self.figure.kind, self.figure.label, self.figure.owners)


class Outline(NamedTuple):
    """One value of one slot, however often it was said."""

    slot: Slot
    key: str
    is_change: bool
    last_seen: str


def insert(db: Database, passages: Iterable[tuple[int, Passage]]) -> None:
    rows = (
        (row, position, *_columns(figure))
        for row, passage in passages
        for position, figure in enumerate(passage.figures)
    )
    db.execute_many("INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def state(db: Database) -> tuple[object, ...]:
    """It differs whenever the figures do."""
    sql = "SELECT seq FROM sqlite_sequence WHERE name IN ('passages', 'removals') UNION ALL SELECT value FROM meta"
    return tuple(db.column(sql))


def in_passages(db: Database, scope: Scope, ids: Iterable[int]) -> list[Stated]:
    return _select(db, scope, "f.passage IN (SELECT value FROM json_each(?))", listed(ids))


def near(db: Database, scope: Scope, term: str) -> list[Stated]:
    """The figures with a term in their label or their clause."""
    test, parameters = _marked(scope, "of", term, "near")
    words = "' ' || f.label || ' ' || f.near || ' '"
    return _select(
        db, scope, f"{test} AND f.mood != 'former' AND instr({words}, ?)", *parameters, f" {term} "
    )


def labelled(db: Database, scope: Scope, term: str, labels: Iterable[tuple[str, ...]]) -> list[Stated]:
    """The asserted figures with one of these labels, all of which hold the term."""
    test, parameters = _marked(scope, "of", term)
    test += f" AND {_ASSERTED} AND f.label IN (SELECT value FROM json_each(?))"
    return _select(db, scope, test, *parameters, listed(map(" ".join, labels)))


def outline(db: Database, scope: Scope, term: str) -> list[Outline]:
    """The values asserted under the labels that hold a term."""
    test, parameters = _marked(scope, "of", term)
    rows = db.rows(
        f"""SELECT s.wing, f.kind, f.label, f.owners, f.key, f.mood, max(s.date)
        FROM {_WITH_PASSAGES} CROSS JOIN shelves s ON s.id = p.shelf
        WHERE {test} AND {_ASSERTED} AND instr(' ' || f.label || ' ', ?) GROUP BY 1, 2, 3, 4, 5, 6""",
        *parameters,
        f" {term} ",
    )
    return [
        Outline(Slot(wing, kind, tuple(label.split()), tuple(owners.split())), key, role == "change", last)
        for wing, kind, label, owners, key, role, last in rows
    ]


def latest(db: Database, scope: Scope, most_drawers: int) -> list[Stated]:
    """The asserted figures of the drawers with the latest dates."""
    visible, parameters = scope.condition()
    test = f"""{_ASSERTED} AND f.passage IN (SELECT id FROM passages WHERE drawer IN (
        SELECT id FROM drawers d WHERE {visible} ORDER BY date DESC, said_at DESC LIMIT ?))"""
    return _select(db, scope, test, *parameters, most_drawers)


def _marked(scope: Scope, kind: str, term: str, other_kind: str | None = None) -> Condition:
    visible, parameters = scope.shelf_condition("s")
    match = " OR ".join(f'"{marker(one, term)}"' for one in (kind, other_kind) if one)
    test = f"""f.passage IN (
        SELECT k.rowid FROM keywords k CROSS JOIN passages p INDEXED BY passage_outlines ON p.id = k.rowid
        CROSS JOIN shelves s ON s.id = p.shelf WHERE keywords MATCH ? AND {visible}
        ORDER BY k.rowid DESC LIMIT {MOST_PASSAGES})"""
    return test, [match, *parameters]


def _select(db: Database, scope: Scope, test: str, *values: object) -> list[Stated]:
    """In the order that they were said."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT f.*, d.drawer_id, d.wing, d.date, d.said_at
        FROM {_WITH_PASSAGES} CROSS JOIN drawers d ON d.id = p.drawer
        WHERE {test} AND {visible} ORDER BY d.date, d.said_at, f.passage, f.position""",
        *values,
        *parameters,
    )
    return [_stated(row) for row in rows]


def _stated(row: sqlite3.Row) -> Stated:
    (
        passage,
        position,
        kind,
        key,
        label,
        clause,
        owners,
        role,
        written,
        start,
        end,
        drawer_id,
        wing,
        date,
        said_at,
    ) = row
    words = tuple(label.split()), tuple(clause.split()), tuple(owners.split())
    figure = Figure(kind, tuple(written.split("\n")), key, *words, role, start, end)
    return Stated(figure, passage, drawer_id, wing, date, (date, said_at, passage, position))


def _columns(figure: Figure) -> tuple[object, ...]:
    words = map(" ".join, (figure.label, figure.near, figure.owners))
    return figure.kind, figure.key, *words, figure.role, "\n".join(figure.values), figure.start, figure.end
