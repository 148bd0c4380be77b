"""The rows that hold each term, as the keyword index gave them. After a write, only the new ones are asked for."""

import threading
from collections import OrderedDict

import numpy as np
from numpy.typing import NDArray

from mempalace.store.columns import Rows, numbers, rows_of
from mempalace.store.database import Database

_MOST_KEPT = 4_000_000
# What keeping a term costs, counted in rows.
_A_TERM = 50
# Looking through this many passages' terms is quicker than asking the index for one term.
_LATEST = 100


class Postings:
    def __init__(self) -> None:
        self._known: OrderedDict[str, tuple[int, Rows]] = OrderedDict()
        """By term: the newest passage when it was last looked up, and its rows."""
        self._size = 0
        self._latest: tuple[int, list[tuple[int, str]]] = (0, [])
        """The newest passage, and the ids and terms of the last few up to it."""
        self._lock = threading.Lock()

    def of(self, db: Database, term: str, ids: NDArray[np.int64], newest: int) -> Rows:
        """`ids` are the passages as `db` sees them, and `newest` the last that was ever filed."""
        with self._lock:
            known, rows = self._known.get(term) or (0, np.zeros(0, np.intp))
            if known == newest and known:
                self._known.move_to_end(term)
                return rows
        if known < newest:
            if len(fresh := self._holders_after(db, term, known, newest)):
                rows = np.concatenate([rows, rows_of(ids, fresh)])
            known = newest
        self._remember(term, known, rows)
        return rows[: rows.searchsorted(len(ids))]

    def _holders_after(self, db: Database, term: str, known: int, newest: int) -> NDArray[np.int64]:
        """On a busy palace every search follows a write, and needs some thirty terms brought up to date."""
        reached, latest = self._latest
        if known and known >= max(reached, newest) - _LATEST:
            if reached < newest:
                sql = "SELECT id, terms FROM passages WHERE id > ? ORDER BY id"
                latest = [*latest, *map(tuple, db.rows(sql, max(reached, newest - _LATEST)))][-_LATEST:]
                self._latest = newest, latest
            wanted = f" {term[:-1]}" if term.endswith("*") else f" {term} "
            return np.array([one for one, terms in latest if one > known and wanted in terms], np.int64)
        # A term holds only letters, digits and "_", so inside quotes it is never syntax.
        sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ? AND rowid > ?"
        phrase = f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"'
        return np.sort(numbers(db.value(sql, phrase, known)))

    def _remember(self, term: str, known: int, rows: Rows) -> None:
        with self._lock:
            if previous := self._known.pop(term, None):
                self._size -= len(previous[1]) + _A_TERM
            self._known[term] = (known, rows)
            self._size += len(rows) + _A_TERM
            while self._size > _MOST_KEPT:
                _, (_, dropped) = self._known.popitem(last=False)
                self._size -= len(dropped) + _A_TERM
