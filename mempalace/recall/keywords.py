"""Keyword scores for every passage in scope at once."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from mempalace.language.queries import Forms
from mempalace.language.terms import marker, terms
from mempalace.store.catalogue import Mask, Rows, Scores, View

BY_ASSISTANT = marker("by", terms("assistant")[0])
# BM25's constants (Robertson and Zaragoza, 2009). A passage is short, so a term counts once in it.
_K1 = 1.2
_B = 0.4
_DAY_B = 0.5


class Keywords:
    """Rarity is measured inside the scope, so that no other wing's words affect a ranking."""

    def __init__(self, view: View, terms: Iterable[str], forms: Forms | None = None) -> None:
        self._view = view
        self.count = len(view.rows)
        self.rows = {term: view.rows_with(term) for term in terms}
        for term, others in (forms or {}).items():
            if term in self.rows:
                self.rows[term] = reduce(np.union1d, map(view.rows_with, others), self.rows[term])
        self.rarity = {term: _rarity(len(rows), self.count) for term, rows in self.rows.items()}
        self.total_rarity = sum(self.rarity.values()) or 1.0

    @cached_property
    def matched(self) -> Scores:
        """The summed rarity of the terms that each row holds."""
        matched = np.zeros(len(self._view.id), np.float32)
        for term, rows in self.rows.items():
            matched[rows] += self.rarity[term]
        return matched

    @cached_property
    def scores(self) -> Scores:
        rows, scores = np.flatnonzero(self.matched > 0), np.zeros(len(self.matched), np.float32)
        lengths = self._view.length[rows] * np.float32(_B / self._view.average_length)
        scores[rows] = _scaled(self.matched[rows] / (1 + _K1 * (1 - _B + lengths)))
        return scores

    @cached_property
    def shelf_scores(self) -> Scores:
        """BM25 with each day's drawers as one document."""
        view = self._view
        sizes = view.shelf_sizes
        shelves = np.count_nonzero(sizes)
        damping = _K1 * (1 - _DAY_B + _DAY_B * sizes * shelves / max(self.count, 1))
        scores = np.zeros(len(sizes), np.float32)
        for rows in self.rows.values():
            counts = np.bincount(view.shelf[rows], minlength=len(sizes))
            scores += _rarity(int(np.count_nonzero(counts)), int(shelves)) * counts / (counts + damping)
        return _scaled(scores)

    def holding(self, term: str, rows: Rows) -> Mask:
        """Which of `rows` hold a term, whether or not it is one of the query's."""
        return holding(self.rows[term] if term in self.rows else self._view.rows_with(term), rows)


def holding(holders: Rows, rows: Rows) -> Mask:
    """Which of `rows` are among `holders`, which are in order."""
    if not len(holders):
        return np.zeros(len(rows), bool)
    found: Mask = holders.take(np.searchsorted(holders, rows), mode="clip") == rows
    return found


def best_rows(scores: Scores, count: int) -> Rows:
    """The places of the highest positive scores, best first. Of equal scores, the later wins."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(scores[rows], kind="stable")[::-1][:count]]


def _rarity(holders: int, count: int) -> float:
    return float(np.log1p((count - holders + 0.5) / (holders + 0.5)))


def _scaled(scores: NDArray[np.floating]) -> Scores:
    return (scores / max(float(scores.max(initial=0)), 1e-9)).astype(np.float32)
