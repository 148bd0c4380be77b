"""This process's in-memory outline of the passages, so that a search scores them all at once.

It follows the database by reading only what is new. A passage is known here by its row: its place in order.
"""

import datetime as dt
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mempalace.language.terms import marker, terms
from mempalace.language.voices import voice_marker
from mempalace.store import vectors
from mempalace.store.database import Database
from mempalace.store.scope import Scope

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
Days = NDArray[np.int32]

_CACHED_POSTINGS = 4_000_000
_CACHED_VIEWS = 8
# Converted to floats, this many vectors still fit the processor's cache.
_BLOCK = 512


class Catalogue:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._contents = _Contents("")
        self._views: dict[tuple[object, ...], View] = {}

    def view(self, db: Database, scope: Scope, *, with_vectors: bool = False) -> "View":
        """The passages as `db` sees them. Take it, and use it, inside one snapshot."""
        position = vectors.position(db)
        newest = db.value("SELECT seq FROM sqlite_sequence WHERE name = 'passages'") or 0
        key = (db, scope, position, newest, with_vectors)
        with self._lock:
            if view := self._views.get(key):
                return view
            if self._contents.position.epoch != position.epoch:
                self._contents = _Contents(position.epoch)
            contents = self._contents
            contents.follow(db, position, newest, with_vectors)
            count = int(np.searchsorted(contents.columns["id"][: contents.count], newest, "right"))
            columns = {name: column[:count] for name, column in contents.columns.items()}
        days = _shelf_days(db, scope, int(columns["shelf"].max(initial=0)) + 1)
        visible = (days > 0)[columns["shelf"]] & columns.pop("alive")
        if scope.picks_drawers:
            test, parameters = scope.condition()
            visible &= np.isin(
                columns["drawer"], db.column(f"SELECT id FROM drawers d WHERE {test}", *parameters)
            )
        for voice in scope.unheard:
            visible[contents.postings(db, voice_marker(voice), columns["id"], newest)] = False
        for term in (terms(scope.speaker) or [""]) if scope.speaker else ():
            spoken = contents.postings(db, marker("by", term), columns["id"], newest)
            visible &= np.isin(np.arange(count), spoken)
        view = View(db, scope, position, newest, contents, visible, days, **columns)
        with self._lock:
            current = [(k, v) for k, v in self._views.items() if (v.position, v.newest) == (position, newest)]
            self._views = dict([*current[1 - _CACHED_VIEWS :], (key, view)])
        return view


@dataclass(frozen=True, eq=False)
class View:
    """One array entry for each row. Rows that are not `visible` are deleted or out of scope."""

    db: Database
    scope: Scope
    position: vectors.Position
    newest: int
    contents: "_Contents"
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
        rows = self.contents.postings(self.db, term, self.id, self.newest)
        return rows[self.visible[rows]] if len(rows) > 0 and len(self.rows) < len(self.id) else rows

    def rows_of(self, passages: list[int]) -> Rows:
        rows = _rows_of(self.id, np.array(passages, np.int64))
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


class _Contents:
    """Columns grow by doubling, and a row never moves, so a view stays valid while others append."""

    def __init__(self, epoch: str) -> None:
        self.position = vectors.Position(epoch)
        self.newest = 0
        self.count = 0
        kinds = {"id": "i8", "drawer": "i4", "shelf": "i4", "length": "i4", "serial": "i8", "scale": "f4"}
        self.columns: dict[str, Any] = {name: np.zeros(0, kind) for name, kind in kinds.items()}
        self.columns |= {"alive": np.zeros(0, bool), "vector": np.zeros((0, 0), np.int8)}
        self._postings: OrderedDict[str, tuple[int, Rows]] = OrderedDict()
        self._postings_size = 0
        self._postings_lock = threading.Lock()

    def follow(self, db: Database, position: vectors.Position, newest: int, with_vectors: bool) -> None:
        if newest > self.newest:
            self._append(db)
            self.newest = newest
        if position.removed > self.position.removed:
            removed = np.array(vectors.removed_after(db, self.position.removed), np.int64)
            self.columns["alive"][_rows_of(self.columns["id"][: self.count], removed)] = False
            self.position = self.position._replace(removed=position.removed)
        if with_vectors and position.added > self.position.added:
            self._load_vectors(db)
            self.position = self.position._replace(added=position.added)

    def postings(self, db: Database, term: str, ids: NDArray[np.int64], newest: int) -> Rows:
        with self._postings_lock:
            known, rows = self._postings.get(term) or (0, np.zeros(0, np.intp))
            if known == newest and known:
                self._postings.move_to_end(term)
                return rows
        if known < newest:
            # A term holds only letters, digits and "_", so inside quotes it is never syntax.
            sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ? AND rowid > ?"
            phrase = f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"'
            fresh = _rows_of(ids, np.sort(_numbers(db.value(sql, phrase, known))))
            known, rows = newest, np.concatenate([rows, fresh]) if len(fresh) else rows
        self._remember(term, known, rows)
        return rows[: np.searchsorted(rows, len(ids))]

    def _remember(self, term: str, known: int, rows: Rows) -> None:
        def cost(entry: tuple[int, Rows]) -> int:
            return len(entry[1]) + 50

        with self._postings_lock:
            if previous := self._postings.pop(term, None):
                self._postings_size -= cost(previous)
            self._postings[term] = (known, rows)
            self._postings_size += cost((known, rows))
            while self._postings_size > _CACHED_POSTINGS:
                self._postings_size -= cost(self._postings.popitem(last=False)[1])

    def _append(self, db: Database) -> None:
        names = ("id", "drawer", "shelf", "length")
        # As text, since a million rows would otherwise be four million Python objects.
        texts = db.rows(
            f"""SELECT {", ".join(f"group_concat({name})" for name in names)}
            FROM passages INDEXED BY passage_outlines WHERE id > ?""",
            self.newest,
        )[0]
        fresh = dict(zip(names, map(_numbers, texts), strict=True))
        start, end = self.count, self.count + len(fresh["id"])
        if end > len(self.columns["id"]):
            for name, column in self.columns.items():
                self.columns[name] = np.zeros((2 * end, *column.shape[1:]), column.dtype)
                self.columns[name][:start] = column[:start]
        order = np.argsort(fresh["id"], kind="stable")
        for name, numbers in fresh.items():
            self.columns[name][start:end] = numbers[order]
        self.columns["alive"][start:end] = True
        self.count = end

    def _load_vectors(self, db: Database) -> None:
        after = self.position.added
        sql = "SELECT serial, passage, vector FROM vectors WHERE serial > ? ORDER BY serial LIMIT 4096"
        while batch := db.rows(sql, after):
            serials, passages, blobs = zip(*batch, strict=True)
            block = np.frombuffer(b"".join(blobs), np.int8).reshape(len(batch), -1)
            if self.columns["vector"].shape[1] == 0:
                self.columns["vector"] = np.zeros((len(self.columns["id"]), block.shape[1]), np.int8)
            rows = np.searchsorted(self.columns["id"][: self.count], passages)
            self.columns["vector"][rows] = block
            self.columns["scale"][rows] = 1 / np.maximum(np.linalg.norm(block.astype(np.float32), axis=1), 1)
            self.columns["serial"][rows] = serials
            after = serials[-1]


def _shelf_days(db: Database, scope: Scope, count: int) -> Days:
    visible, parameters = scope.shelf_condition("s")
    ordinal = "CAST(julianday(date) - 1721424.5 AS INTEGER)"
    sql = f"SELECT group_concat(id), group_concat({ordinal}) FROM shelves s WHERE {visible}"
    shelf, day = map(_numbers, db.rows(sql, *parameters)[0])
    days = np.zeros(count, np.int32)
    days[shelf[shelf < count]] = day[shelf < count]
    return days


def _numbers(text: str | None) -> NDArray[np.int64]:
    return np.fromstring(text or "", np.int64, sep=",")


def _rows_of(ids: NDArray[np.int64], wanted: NDArray[np.int64]) -> Rows:
    rows: Rows = np.searchsorted(ids, wanted)
    inside = rows < len(ids)
    found: Rows = rows[inside][ids[rows[inside]] == wanted[inside]]
    return found
