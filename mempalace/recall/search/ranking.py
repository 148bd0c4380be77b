"""One ranking, in which each signal counts once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from mempalace.language.terms import is_identifier, marker, terms
from mempalace.recall import nearness
from mempalace.recall.question import Question
from mempalace.recall.search.candidates import PAGE, Candidates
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
# An item counts however briefly it is told, and whatever stands beside it.
_NOT_FOR_LISTS = frozenset({"substance", "surroundings"})
_LONG_SPAN_DAYS = 92
_ROLES = terms("user assistant tool")


@dataclass(slots=True)
class Candidate:
    passage: Found
    parts: list[float]
    """What each of `SIGNALS` added to the score."""
    score: float
    cosine: float
    coverage: float
    """The share of the query's terms that it holds, weighed by their rarity."""
    closeness: float
    """To a date in the query, from 0 to 1."""
    adjustments: dict[str, float] = field(default_factory=dict)
    is_pinned: bool = False
    """It stands for one version of a value, so it is no repeat however like the others it reads."""

    @property
    def signals(self) -> dict[str, float]:
        return dict(zip(SIGNALS, self.parts, strict=True)) | self.adjustments

    def adjust(self, reason: str, amount: float) -> None:
        self.adjustments[reason] = self.adjustments.get(reason, 0) + amount
        self.score += amount


class Ranking:
    def __init__(self, candidates: Candidates, without: frozenset[str]) -> None:
        self._found, self._view, self._question = candidates, candidates.view, candidates.question
        self.keywords, self.rows = candidates.keywords, candidates.rows
        self.asked = candidates.asked
        if self._question.wants_list:
            is_long = any(period.span.days > _LONG_SPAN_DAYS for period in self._question.periods)
            without |= _NOT_FOR_LISTS | ({"mentions_date"} if is_long else set())
        self._weights = np.array([0 if name in without else w for name, w in SIGNALS.items()], np.float32)
        cosines = candidates.cosines(self.rows)
        # From an ordinary passage's cosine up to the best one's, since models spread them differently.
        sample = np.sort(candidates.cosines(self._view.rows[:: len(self._view.rows) // 256 + 1]))
        self._floor = float(sample[len(sample) // 2]) if len(sample) >= 20 else 0.0
        self._reach = max(float(cosines.max(initial=0)) - self._floor, nearness.of(self._view).least_reach)
        self._best_of_day = np.zeros(len(self._view.shelf_day), np.float32)
        np.maximum.at(self._best_of_day, self._view.shelf[self.rows], self._relevance(self.rows, cosines))

    def pages(self) -> Iterator[list[Candidate]]:
        """Best first. Pages have a fixed size, so that asking for more never reorders what came before."""
        signals = self._signals(self.rows)
        order = np.argsort(signals @ self._weights, kind="stable")[::-1]
        for start in range(0, len(order), PAGE):
            places = order[start : start + PAGE]
            yield self._page(self.rows[places], signals[places])

    def candidates_for(self, ids: list[int]) -> list[Candidate]:
        rows = self._view.rows_of(ids)
        return self._page(rows, self._signals(rows))

    def drawer_ids(self) -> set[str]:
        found = passages.fetch(self._view.db, self._view.scope, self._view.id[self.rows].tolist())
        return {one.drawer_id for one in found.values()}

    def _signals(self, rows: Rows) -> Scores:
        """A column for each signal. `_page` fills in those that need the passage itself."""
        view, question, keywords, found = self._view, self._question, self.keywords, self._found
        shelves, before, cosines = view.shelf[rows], found.beside(rows, -1), found.cosines(rows)
        around = np.concatenate([rows, before, found.beside(rows, -2), found.beside(rows, 1)])
        nearby = (
            r * keywords.holding(t, around).reshape(4, -1).any(axis=0) for t, r in keywords.rarity.items()
        )
        follows_question = keywords.holding(marker("has", "question"), before) & (before != rows)
        columns = {
            "keywords": keywords.scores[rows],
            "meaning": self._meaning(cosines),
            "identifier": self._share(rows, [term for term in question.terms if is_identifier(term)]),
            "surroundings": sum(nearby) / keywords.total_rarity,
            "answer": follows_question * self._relevance(before, found.cosines(before))
            if follows_question.any()
            else 0,
            "date": found.closeness[shelves],
            "mentions_date": np.isin(rows, found.mentions) if len(found.mentions) else 0,
            "when": keywords.holding(marker("has", "date"), rows) if question.asks_when else 0,
            "day": keywords.shelf_scores[shelves],
            "best_of_day": self._best_of_day[shelves],
            "speaker": self._share(rows, speakers(view, question)[:1], "by"),
            "names": self._share(rows, [term for name in question.names.values() for term in name]),
            "figure": self._share(rows, list(keywords.rarity), "of"),
            "substance": np.minimum(np.log1p(view.length[rows]) / 4, 1),
            "tags": np.minimum(3 * self._share(rows, list(keywords.rarity), "tag"), 1),
        }
        signals = np.zeros((len(rows), len(SIGNALS)), np.float32)
        for at, name in enumerate(SIGNALS):
            signals[:, at] = columns.get(name, 0)
        return signals

    def _page(self, rows: Rows, signals: Scores) -> list[Candidate]:
        view = self._view
        found = passages.fetch(view.db, view.scope, view.id[rows].tolist())
        present = np.array([one in found for one in view.id[rows].tolist()], bool)
        rows, signals = rows[present], signals[present]
        page = [found[one] for one in view.id[rows].tolist()]
        for name, column in self._text_signals(page).items():
            signals[:, list(SIGNALS).index(name)] = column
        parts = signals * self._weights
        coverage = self.keywords.matched[rows] / self.keywords.total_rarity
        columns = (
            parts,
            parts.sum(axis=1),
            self._found.cosines(rows),
            coverage,
            self._found.closeness[view.shelf[rows]],
        )
        candidates = map(Candidate, page, *(column.tolist() for column in columns))
        return sorted(candidates, key=lambda one: (round(one.score, 4), one.passage.date), reverse=True)

    def _text_signals(self, page: list[Found]) -> dict[str, list[float]]:
        rarity = [(f" {term} ", r / self.keywords.total_rarity) for term, r in self.keywords.rarity.items()]
        closets = passages.closet_terms(self._view.db, {one.drawer_id for one in page})
        pointed = {drawer: sum(r for term, r in rarity if term in held) for drawer, held in closets.items()}
        pairs = [f" {a} {b} " for a, b in dict.fromkeys(pairwise(self._question.sequence))]
        return {
            "phrase": [sum(map(one.terms.__contains__, pairs)) / max(len(pairs), 1) for one in page],
            "closet": [pointed.get(one.drawer_id, 0) for one in page],
            "importance": [(one.importance / 10) ** 0.5 for one in page],
        }

    def _share(self, rows: Rows, wanted: list[str], kind: str | None = None) -> Scores:
        """Of these terms, or of their markers of one kind, weighed by rarity."""
        held, rarity = np.zeros(len(rows), np.float32), [self.keywords.rarity.get(term, 1) for term in wanted]
        for term, weight in zip(wanted, rarity, strict=True):
            held[self.keywords.holding(marker(kind, term) if kind else term, rows)] += weight
        return held / (sum(rarity) or 1)

    def _meaning(self, cosines: Scores) -> Scores:
        return np.minimum(np.maximum((cosines - self._floor) / self._reach, 0), 1)

    def _relevance(self, rows: Rows, cosines: Scores) -> Scores:
        return (self.keywords.scores[rows] + 2 * self._meaning(cosines)) / 3


def speakers(view: View, question: Question) -> list[str]:
    """The query's terms that name someone who speaks in these drawers."""
    return [term for term in question.terms if term not in _ROLES and len(view.rows_with(marker("by", term)))]
