"""The figures that passages plainly state, from which histories and revision notes are drawn."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from mempalace.language.terms import marker
from mempalace.records import Figure, Passage
from mempalace.store.database import Database, listed
from mempalace.store.scope import Scope

# The latest this many are read at once, which is a value said daily for thirteen years.
_MOST_FIGURES = 5000
_MOST_SLOTS = 200
# The index holds all that is needed of a passage, in far fewer pages than the table.
_TABLES = """figures f CROSS JOIN passages p INDEXED BY passage_outlines ON p.id = f.passage
    CROSS JOIN drawers d ON d.id = p.drawer"""
# The column `mood` holds a figure's role. Version 1.0.0 also stored figures that state nothing.
_STATED = "f.mood IN ('state', 'change', 'passing')"
_MATCHING = "f.passage IN (SELECT rowid FROM keywords WHERE keywords MATCH ?)"
_WORDS = "trim(f.label || ' ' || f.owners)"


class Slot(NamedTuple):
    """What a figure is the value of."""

    wing: str
    kind: str
    words: tuple[str, ...]
    """Of its label and its owners, sorted: "the Atlas budget" is the "Budget" under the heading "Atlas"."""


class Stated(NamedTuple):
    """A figure, and where and when it was stated."""

    figure: Figure
    passage: int
    drawer_id: str
    wing: str
    date: str
    said_at: str
    is_dated_by_clock: bool

    @property
    def slot(self) -> Slot:
        return Slot(self.wing, self.figure.kind, tuple(sorted(self.figure.label + self.figure.owners)))


class Outline(NamedTuple):
    """A slot, and how much is said of it."""

    slot: Slot
    label: tuple[str, ...]
    values: int
    statements: int


def insert(db: Database, passages: Iterable[tuple[int, Passage]]) -> None:
    rows = (
        (row, position, *_columns(figure))
        for row, passage in passages
        for position, figure in enumerate(passage.figures)
        if figure.role != "event"
    )
    db.execute_many("INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def in_passages(db: Database, scope: Scope, ids: Iterable[int]) -> list[Stated]:
    return _select(db, scope, "f.passage IN (SELECT value FROM json_each(?))", listed(ids))


def of_slot(db: Database, scope: Scope, slot: Slot) -> list[Stated]:
    test = f"{_MATCHING} AND d.wing = ? AND f.kind = ? AND length({_WORDS}) = ?"
    found = _select(db, scope, test, _match(slot.words), slot.wing, slot.kind, len(" ".join(slot.words)))
    return [one for one in found if one.slot == slot]


def outlines(db: Database, scope: Scope, terms: list[str]) -> list[Outline]:
    """The slots that one of the terms names, in the passages that hold them all. The shortest come first."""
    visible, parameters = scope.condition()
    rows = db.rows(
        f"""SELECT d.wing, f.kind, f.label, f.owners, count(DISTINCT f.key), count(*) FROM {_TABLES}
        WHERE {_MATCHING} AND {_STATED} AND {visible}
        AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(' ' || f.label || ' ', ' ' || value || ' '))
        GROUP BY 1, 2, 3, 4 ORDER BY length({_WORDS}) LIMIT {_MOST_SLOTS}""",
        _match(terms),
        *parameters,
        listed(terms),
    )
    return [
        Outline(Slot(wing, kind, tuple(sorted(f"{label} {owners}".split()))), tuple(label.split()), *counts)
        for wing, kind, label, owners, *counts in rows
    ]


def latest(db: Database, scope: Scope, most_drawers: int) -> list[Stated]:
    """The figures of the drawers with the latest dates."""
    visible, parameters = scope.condition()
    test = f"""f.passage IN (SELECT id FROM passages WHERE drawer IN (
        SELECT id FROM drawers d WHERE {visible} ORDER BY date DESC, said_at DESC LIMIT ?))"""
    return _select(db, scope, test, *parameters, most_drawers)


def _match(terms: Iterable[str]) -> str:
    """For the passages that hold every term, and have one of them in a label."""
    labels = {term: f'"{marker("of", term)}"' for term in terms}
    # A single letter is indexed only as part of a label.
    held = " AND ".join(f'("{term}" OR {label})' for term, label in labels.items())
    return f"{held} AND ({' OR '.join(labels.values())})"


def _select(db: Database, scope: Scope, test: str, *values: object) -> list[Stated]:
    """By date, and then in the order that they were said."""
    visible, parameters = scope.condition()
    rows = db.table(
        """date, said_at, passage, position, drawer_id, wing, date_source,
        kind, written, key, label, near, owners, mood, start, end""",
        f"""(SELECT f.*, d.drawer_id, d.wing, d.date, d.said_at, d.date_source FROM {_TABLES}
        WHERE {test} AND {_STATED} AND {visible}
        ORDER BY d.date DESC, d.said_at DESC, f.passage DESC, f.position DESC LIMIT {_MOST_FIGURES})""",
        *values,
        *parameters,
    )
    return [_stated(row) for row in sorted(rows)]


def _stated(row: list[Any]) -> Stated:
    date, said_at, passage, _, drawer_id, wing, date_source = row[:7]
    kind, written, key, label, near, owners, role, start, end = row[7:]
    words = tuple(label.split()), tuple(near.split()), tuple(owners.split())
    figure = Figure(kind, tuple(written.split("\n")), key, *words, role, start, end)
    return Stated(figure, passage, drawer_id, wing, date, said_at, date_source == "filed")


def _columns(figure: Figure) -> tuple[object, ...]:
    words = map(" ".join, (figure.label, figure.near, figure.owners))
    return figure.kind, figure.key, *words, figure.role, "\n".join(figure.values), figure.start, figure.end
