"""Candidates from separate lists, then one ranking in which each signal counts once."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mempalace.context import Context
from mempalace.language.terms import day_marker, is_identifier, marker, month_marker, terms
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.recall.meaning import nearest_rows
from mempalace.recall.question import ASKING_TERMS, Question
from mempalace.store import passages
from mempalace.store.catalogue import Rows, Scores, View
from mempalace.store.passages import Found

# Each signal lies between 0 and 1. The weights were tuned on the corpora of docs/benchmarks.md.
SIGNALS = {
    "keywords": 0.5,  # BM25
    "meaning": 1.3,  # cosine
    "identifier": 2.0,  # holds the query's code, path or version
    "phrase": 0.5,  # holds its words side by side
    "surroundings": 1.2,  # holds its words, counting the passages next to it
    "answer": 0.6,  # follows a question that matches
    "date": 1.8,  # is dated near the query's date
    "mentions_date": 0.7,  # speaks of that date
    "when": 0.8,  # gives a date, for a query that asks for one
    "day": 0.25,  # BM25 of its whole day
    "best_of_day": 1.0,  # the best passage of its day
    "speaker": 0.85,  # is said by the person asked about
    "names": 0.2,  # holds the query's names
    "figure": 0.6,  # gives a value to what is asked about
    "substance": 1.1,  # is more than a few words
    "tags": 0.5,
    "importance": 0.6,
    "closet": 0.1,
}
_FROM_EACH_LIST = 120
_PAGE = 80
# A passage that shares no term with the query must be at least this near it.
_LEAST_COSINE = 0.12
# An event is often written down a day or two after it happens, and seldom just before.
_DAYS_LATE = 2.5
_DAYS_EARLY = 1.2
_ROLES = terms("user assistant")


@dataclass(slots=True)
class Candidate:
    passage: Found
    signals: dict[str, float]
    """What each added to the score."""
    score: float
    cosine: float
    coverage: float
    """The share of the query's terms that it holds, weighed by their rarity."""
    closeness: float
    """To a date in the query, from 0 to 1."""
    is_pinned: bool = False
    """It stands for one version of a value, so it is no repeat however like the others it reads."""

    def adjust(self, reason: str, amount: float) -> None:
        self.signals[reason] = self.signals.get(reason, 0) + amount
        self.score += amount


class Ranking:
    def __init__(
        self, ctx: Context, view: View, question: Question, vector: Scores | None, without: frozenset[str]
    ) -> None:
        self._ctx, self._view, self._question, self._vector = ctx, view, question, vector
        self._weights = {name: weight for name, weight in SIGNALS.items() if name not in without}
        self.keywords = Keywords(
            view, [t for t in question.terms if t not in ASKING_TERMS or len(view.rows_with(t))]
        )
        self._closeness = _closeness(view.shelf_day, question)
        self._mentions = self._rows_mentioning_dates()
        self.rows = self._gather()
        self._floor, self._reach = self._cosine_range()
        self._best_of_day = np.zeros(len(view.shelf_day), np.float32)
        np.maximum.at(self._best_of_day, view.shelf[self.rows], self._relevance(self.rows))

    def pages(self) -> Iterator[list[Candidate]]:
        """Best first. Pages have a fixed size, so that asking for more never reorders what came before."""
        signals = self._signals(self.rows)
        order = np.argsort(sum(signals.values(), np.zeros(len(self.rows))), kind="stable")[::-1]
        for start in range(0, len(order), _PAGE):
            places = order[start : start + _PAGE]
            yield self._page(self.rows[places], {name: column[places] for name, column in signals.items()})

    def candidates_for(self, ids: list[int]) -> list[Candidate]:
        rows = self._view.rows_of(ids)
        return self._page(rows, self._signals(rows))

    def drawer_ids(self) -> set[str]:
        found = passages.fetch(self._view.db, self._view.scope, self._view.id[self.rows].tolist())
        return {one.drawer_id for one in found.values()}

    def _gather(self) -> Rows:
        view, scores = self._view, self.keywords.scores
        if self._question.wants_whole_days:
            # The day's own passages, or failing that those that speak of it.
            own = view.visible & (self._closeness >= 1)[view.shelf]
            return np.flatnonzero(own)[: 10 * _FROM_EACH_LIST] if own.any() else self._mentions
        lists = [best_rows(scores, _FROM_EACH_LIST)]
        if self._vector is not None:
            nearest = nearest_rows(self._ctx, view, self._vector, _FROM_EACH_LIST)
            lists.append(nearest[self._cosines_of(nearest) >= _LEAST_COSINE])
        # The answer to a matching question is often the next turn.
        leaders = np.concatenate([rows[:20] for rows in lists])
        lists += [self._beside(leaders, step) for step in (-1, 1, 2)]
        if self._question.periods:
            near = self._closeness[view.shelf] * view.visible
            lists.append(best_rows(near * (near > 0.1) * (scores + 0.2), 2 * _FROM_EACH_LIST))
            lists.append(self._mentions[best_rows(scores[self._mentions] + 0.01, _FROM_EACH_LIST)])
        if view.scope.room:
            lists.append(best_rows((scores + 1) * view.visible, 10 * _FROM_EACH_LIST))
        # One common word must not crowd out the few passages that hold a rare one.
        lists += [rows for rows in self.keywords.rows.values() if len(rows) <= 10]
        return np.unique(np.concatenate(lists))

    def _signals(self, rows: Rows) -> dict[str, Scores]:
        """Those that need no text, weighted."""
        view, question, keywords = self._view, self._question, self.keywords

        def share(terms: list[str], kind: str | None = None) -> Scores:
            held = np.zeros(len(rows), np.float32)
            for term in terms:
                held += keywords.rarity.get(term, 1) * keywords.holding(
                    marker(kind, term) if kind else term, rows
                )
            return held / (sum(keywords.rarity.get(term, 1) for term in terms) or 1)

        before = self._beside(rows, -1)
        around = [rows, before, self._beside(rows, -2), self._beside(rows, 1)]
        surroundings = np.zeros(len(rows), np.float32)
        for term, rarity in keywords.rarity.items():
            surroundings += rarity * keywords.holding(term, np.concatenate(around)).reshape(4, -1).any(axis=0)
        follows_question = keywords.holding(marker("has", "question"), before) & (before != rows)
        signals = {
            "keywords": keywords.scores[rows],
            "meaning": self._meaning(rows),
            "identifier": share([term for term in question.terms if is_identifier(term)]),
            "surroundings": surroundings / keywords.total_rarity,
            "answer": follows_question * self._relevance(before),
            "date": self._closeness[view.shelf[rows]],
            "mentions_date": np.isin(rows, self._mentions) * np.float32(1),
            "when": share([marker("has", "date")] if question.asks_when else []),
            "day": keywords.shelf_scores[view.shelf[rows]],
            "best_of_day": self._best_of_day[view.shelf[rows]],
            "speaker": share(speakers(view, question)[:1], "by"),
            "names": share([term for name in question.names.values() for term in name]),
            "figure": share(list(keywords.rarity), "of"),
            "substance": np.minimum(np.log1p(view.length[rows], dtype=np.float32) / 4, 1),
            "tags": np.minimum(3 * share(list(keywords.rarity), "tag"), 1),
        }
        return {name: signals[name] * weight for name, weight in self._weights.items() if name in signals}

    def _meaning(self, rows: Rows) -> Scores:
        return np.clip((self._cosines_of(rows) - self._floor) / self._reach, 0, 1)

    def _relevance(self, rows: Rows) -> Scores:
        return (self.keywords.scores[rows] + 2 * self._meaning(rows)) / 3

    def _page(self, rows: Rows, row_signals: dict[str, Scores]) -> list[Candidate]:
        view, weights = self._view, self._weights
        ids = view.id[rows].tolist()
        found = passages.fetch(view.db, view.scope, ids)
        closets = passages.closet_terms(view.db, {one.drawer_id for one in found.values()})
        pointed = {drawer: self._share_in(terms) for drawer, terms in closets.items()}
        pairs = [f" {a} {b} " for a, b in dict.fromkeys(pairwise(self._question.sequence))]
        columns = {name: column.tolist() for name, column in row_signals.items()}
        cosines, closeness = self._cosines_of(rows).tolist(), self._closeness[view.shelf[rows]].tolist()
        coverage = (self.keywords.matched[rows] / self.keywords.total_rarity).tolist()
        page = []
        for at, passage in enumerate(map(found.get, ids)):
            if passage is None:
                continue
            from_text = {
                "phrase": sum(pair in passage.terms for pair in pairs) / max(len(pairs), 1),
                "closet": pointed.get(passage.drawer_id, 0.0),
                "importance": (passage.importance / 10) ** 0.5,
            }
            signals = {name: column[at] for name, column in columns.items()}
            signals |= {name: value * weights[name] for name, value in from_text.items() if name in weights}
            page.append(
                Candidate(passage, signals, sum(signals.values()), cosines[at], coverage[at], closeness[at])
            )
        return sorted(page, key=lambda one: (one.score, one.passage.date), reverse=True)

    def _share_in(self, terms: str) -> float:
        held = sum(rarity for term, rarity in self.keywords.rarity.items() if f" {term} " in terms)
        return held / self.keywords.total_rarity

    def _beside(self, rows: Rows, step: int) -> Rows:
        """The next or the previous passage of the same drawer, or else the row itself."""
        beside = np.clip(rows + step, 0, max(len(self._view.id) - 1, 0))
        return np.where(
            (self._view.drawer[beside] == self._view.drawer[rows]) & self._view.visible[beside], beside, rows
        )

    def _cosines_of(self, rows: Rows) -> Scores:
        if self._vector is None:
            return np.zeros(len(rows), np.float32)
        return self._view.cosines(self._vector, rows)

    def _cosine_range(self) -> tuple[float, float]:
        """From an ordinary passage's cosine up to the best one's, since models spread them differently."""
        visible = np.flatnonzero(self._view.visible)
        sample = self._cosines_of(visible[:: len(visible) // 256 + 1])
        floor = float(np.median(sample)) if len(sample) >= 20 else 0.0
        return floor, max(float(self._cosines_of(self.rows).max(initial=0)) - floor, 0.25)

    def _rows_mentioning_dates(self) -> Rows:
        markers = set()
        for span in (period.span for period in self._question.periods if not period.is_open):
            days = (span.first + dt.timedelta(n) for n in range(min(span.days, 366)))
            markers |= set(map(day_marker if span.days <= 14 else month_marker, days))
        return np.unique(np.concatenate([np.zeros(0, np.intp), *map(self._view.rows_with, markers)]))


def speakers(view: View, question: Question) -> list[str]:
    """The query's terms that name someone who speaks in these drawers."""
    return [term for term in question.terms if term not in _ROLES and len(view.rows_with(marker("by", term)))]


def _closeness(days: np.ndarray, question: Question) -> Scores:
    closeness = np.zeros(len(days), np.float32)
    for period in question.periods:
        late = np.maximum(days - period.span.last.toordinal(), 0) / _DAYS_LATE
        early = np.maximum(period.span.first.toordinal() - days, 0) / _DAYS_EARLY
        own = 1 / (1 + (late + early) ** 2) * np.where(late + early > 0, 0.85, 1)
        closeness = np.maximum(
            closeness, own * (0.5 if period.is_open and not question.wants_whole_days else 1)
        ).astype(np.float32)
    return closeness
