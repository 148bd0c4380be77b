"""An outline of the passages, so that a search scores them all at once.

It follows the database by reading only what is new. A passage is known here by its row: its place in order.
"""

import datetime as dt
import threading
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mempalace.language.terms import marker, terms
from mempalace.language.voices import voice_marker
from mempalace.store import catalogue_files, vectors
from mempalace.store.catalogue_files import Build, State
from mempalace.store.columns import Columns, numbers, rows_of
from mempalace.store.database import Database
from mempalace.store.postings import Postings
from mempalace.store.scope import Scope
from mempalace.store.signs import Signs

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
Days = NDArray[np.int32]

_CACHED_VIEWS = 8
# Converted to floats, this many vectors still fit the processor's cache.
_BLOCK = 512


class Catalogue:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._build: Build | None = None
        self._columns, self._postings = Columns(""), Postings()
        self._views: dict[tuple[object, ...], View] = {}

    def view(self, db: Database, scope: Scope, *, with_vectors: bool = False) -> "View":
        """The passages as `db` sees them. Take it, and use it, inside one snapshot."""
        now = catalogue_files.state_of(db)
        build = catalogue_files.latest(db, now)
        key = (db, scope, now, with_vectors)
        with self._lock:
            if self._columns.state.epoch != now.epoch or build not in (None, self._build):
                self._columns, self._postings = Columns.opened(db, now.epoch, build), Postings()
                self._build, self._views = build, {}
            if view := self._views.get(key):
                return view
            columns, postings = self._columns, self._postings
            columns.follow(db, now, with_vectors=with_vectors)
            count = int(columns.arrays["id"][: columns.count].searchsorted(now.newest, "right"))
            arrays = {name: array[:count] for name, array in columns.arrays.items()}
        days = _shelf_days(db, scope, int(arrays["shelf"].max(initial=0)) + 1)
        visible = (days > 0).take(arrays["shelf"]) & arrays.pop("alive")
        if scope.picks_drawers:
            test, parameters = scope.condition()
            visible &= np.isin(
                arrays["drawer"], db.column(f"SELECT id FROM drawers d WHERE {test}", *parameters)
            )
        for voice in scope.unheard:
            visible[postings.of(db, voice_marker(voice), arrays["id"], now.newest)] = False
        for term in (terms(scope.speaker) or [""]) if scope.speaker else ():
            spoken = postings.of(db, marker("by", term), arrays["id"], now.newest)
            visible &= np.isin(np.arange(count), spoken)
        view = View(db, scope, now, postings, columns.signs, visible, days, **arrays)
        with self._lock:
            if columns is self._columns:
                current = [(k, v) for k, v in self._views.items() if v.state == now]
                self._views = dict([*current[1 - _CACHED_VIEWS :], (key, view)])
        return view


@dataclass(frozen=True, eq=False)
class View:
    """One array entry for each row. Rows that are not `visible` are deleted or out of scope."""

    db: Database
    scope: Scope
    state: State
    postings: Postings
    signs: Signs | None
    visible: Mask
    shelf_day: Days
    """Each visible shelf's date as an ordinal, and 0 for the others."""
    id: NDArray[np.int64]
    drawer: NDArray[np.int32]
    shelf: NDArray[np.int32]
    length: NDArray[np.int32]
    serial: NDArray[np.int64]
    """Of its vector, or 0 while it has none."""
    scale: Scores
    vector: NDArray[np.int8]
    _wing_days: dict[str, Days] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.visible)

    @cached_property
    def embedder(self) -> str | None:
        """The identity of the model that made the vectors."""
        return vectors.embedder(self.db)

    @cached_property
    def pending(self) -> int:
        """How many visible rows have no vector yet."""
        return int(np.count_nonzero(self.visible & (self.serial == 0)))

    @cached_property
    def average_length(self) -> float:
        return max(float(self.length.sum(where=self.visible)) / max(len(self.rows), 1), 1)

    @cached_property
    def shelf_sizes(self) -> Rows:
        return np.bincount(self.shelf[self.rows], minlength=len(self.shelf_day))

    @cached_property
    def filled_days(self) -> list[dt.date]:
        return [dt.date.fromordinal(day) for day in np.unique(self.shelf_day).tolist() if day]

    @cached_property
    def stating(self) -> Mask:
        """The visible rows that say how things are, as code and the record of a turn's actions do not."""
        stating = self.visible.copy()
        for voice in ("code", "tool"):
            stating[self.rows_with(voice_marker(voice))] = False
        return stating

    def rows_with(self, term: str) -> Rows:
        """The visible rows that hold a term, in order. One that ends in `*` is any that begins so."""
        rows = self.postings.of(self.db, term, self.id, self.state.newest)
        return rows[self.visible[rows]] if len(rows) > 0 and len(self.rows) < len(self.id) else rows

    def last_with(self, term: str) -> int | None:
        """The last row that holds a term, whether or not it is visible."""
        rows = self.postings.of(self.db, term, self.id, self.state.newest)
        return int(rows[-1]) if len(rows) else None

    def rows_of(self, passages: list[int]) -> Rows:
        rows = rows_of(self.id, np.array(passages, np.int64))
        return rows[self.visible[rows]]

    def days_of(self, wing: str) -> Days:
        """As `shelf_day`, for the shelves of one wing alone."""
        if wing not in self._wing_days:
            self._wing_days[wing] = _shelf_days(self.db, self.scope.within([wing]), len(self.shelf_day))
        return self._wing_days[wing]

    def vectors(self, rows: Rows) -> Scores:
        """Of unit length, and all zeros for a row that has none."""
        unit: Scores = self.vector[rows] * self.scale[rows, np.newaxis]
        return unit

    def cosines(self, query: Scores, rows: Rows) -> Scores:
        """Exact, and 0 for a row that has no vector."""
        result = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _BLOCK):
            block = self.vector.take(rows[start : start + _BLOCK], axis=0)
            result[start : start + _BLOCK] = block.astype(np.float32) @ query
        return result * self.scale[rows]


def _shelf_days(db: Database, scope: Scope, count: int) -> Days:
    visible, parameters = scope.shelf_condition("s")
    ordinal = "CAST(julianday(date) - 1721424.5 AS INTEGER)"
    sql = f"SELECT group_concat(id), group_concat({ordinal}) FROM shelves s WHERE {visible}"
    shelf, day = map(numbers, db.rows(sql, *parameters)[0])
    days = np.zeros(count, np.int32)
    days[shelf[shelf < count]] = day[shelf < count]
    return days
