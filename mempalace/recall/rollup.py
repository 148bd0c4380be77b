"""From ranked passages to hits: repeats folded, a day's passages gathered, and the budget kept."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from mempalace.language.dates import find_dates
from mempalace.language.spans import Calendar
from mempalace.language.terms import is_marker
from mempalace.recall import excerpts
from mempalace.recall.ranking import Candidate
from mempalace.records import Json

# A passage loses this much of its score for saying just what a higher hit says.
_REPETITION = 1.5
# Below this likeness, two passages are merely on one subject.
_MERELY_RELATED = 0.25
# And this much, times its length squared, for each passage of its day that is shown above it. After a
# long passage or two the days nearby get a place, whereas a conversation's short turns stay together.
_CROWDING = 0.3 / 600**2
_SMALLEST_HIT = 60
_RELATIVE = re.compile(r"(?:[Yy]esterday|[Tt]omorrow| ago|[Ll]ast |[Nn]ext )")
_WORD = re.compile(r"\w+")


@dataclass
class Hit:
    """One or more passages of a drawer, under the score of the first."""

    best: Candidate
    shown: list[tuple[Candidate, list[excerpts.Slice]]] = field(default_factory=list)
    also_on: set[str] = field(default_factory=set)
    """Other days that say the same."""
    notes: Json = field(default_factory=dict)

    @property
    def drawer_id(self) -> str:
        return self.best.passage.drawer_id

    @property
    def size(self) -> int:
        return sum(excerpts.length(spans) + len(excerpts.GAP) for _, spans in self.shown) - len(excerpts.GAP)

    @property
    def text(self) -> str:
        parts = sorted(self.shown, key=lambda part: part[0].passage.start)
        return excerpts.GAP.join(excerpts.joined(one.passage.text, spans) for one, spans in parts)

    def speaks_of(self) -> dict[str, str]:
        """When things happened, as against when they were written down: each "yesterday" as its day."""
        calendar = Calendar(dt.date.fromisoformat(self.best.passage.date), looks_ahead=True)
        texts = [sentence for sentence in self.text.splitlines() if _RELATIVE.search(sentence)]
        mentions = [
            (text[m.start + m.lead : m.end], m.spans[0]) for text in texts for m in find_dates(text, calendar)
        ]
        return {words: span.in_words for words, span in mentions[:8] if _RELATIVE.search(words)}


class Rollup:
    """Nothing here looks at `limit` before the last hit is opened, so a larger one keeps the order."""

    def __init__(self, rarity: Mapping[str, float], limit: int, budget: int, *, folds: bool) -> None:
        self._rarity, self._limit, self._budget, self._folds = rarity, limit, budget, folds
        self._allowance = max(budget // limit, min(budget, 400))
        self._used = 0
        self._by_words: dict[tuple[str, ...], Hit] = {}
        self.hits: list[Hit] = []
        self.ranked: list[Candidate] = []
        """Every passage that was considered, in its final order."""

    def fill(self, pages: Iterable[list[Candidate]]) -> None:
        for page in pages:
            for candidate in _varied(page) if self._folds else page:
                self.ranked.append(candidate)
                self._place(candidate)
            if len(self.hits) >= self._limit or self._budget - self._used < _SMALLEST_HIT:
                return

    def _place(self, candidate: Candidate) -> None:
        passage = candidate.passage
        words = tuple(_WORD.findall(passage.text.casefold())) if self._folds else ()
        if words and (twin := self._by_words.get(words)):
            twin.also_on.add(passage.date)
            if twin.drawer_id == passage.drawer_id or candidate.closeness < 1:
                return
        if hit := self._join(candidate) or self._open(candidate):
            self._by_words.setdefault(words, hit)

    def _join(self, candidate: Candidate) -> Hit | None:
        """A drawer's first hit keeps to its allowance. A later one may use what others left over."""
        own = [hit for hit in self.hits if hit.drawer_id == candidate.passage.drawer_id]
        cost = len(candidate.passage.text) + len(excerpts.GAP)
        if not own or self._used + cost > min(self._allowance * len(self.hits), self._budget):
            return None
        if len(own) == 1 and own[0].size + cost > self._allowance:
            return None
        own[-1].shown.append((candidate, [(0, len(candidate.passage.text))]))
        self._used += cost
        return own[-1]

    def _open(self, candidate: Candidate) -> Hit | None:
        text, room = candidate.passage.text, min(self._allowance, self._budget - self._used)
        if len(self.hits) >= self._limit or (self.hits and room < min(len(text), _SMALLEST_HIT)):
            return None
        spans = [(0, len(text))]
        if len(text) > room:
            spans = excerpts.excerpt(text, excerpts.weigh(text, self._rarity), room)
        self.hits.append(Hit(candidate, [(candidate, spans)]))
        self._used += excerpts.length(spans)
        return self.hits[-1]


def _varied(page: list[Candidate]) -> Iterator[Candidate]:
    """Maximal marginal relevance (Carbonell and Goldstein, 1998), sparing the days that the query names."""
    likeness = _likeness(page)
    scores = np.array([one.score for one in page], np.float32)
    exposure = np.array([_REPETITION * (1 - one.closeness) * (not one.is_pinned) for one in page], np.float32)
    days = np.array([one.passage.date for one in page])
    repeats, crowding = np.zeros((2, len(page)), np.float32)
    for _ in page:
        at = int(np.argmax(scores - repeats - crowding))
        page[at].adjust("repeats", -float(repeats[at]))
        page[at].adjust("same_day", -float(crowding[at]))
        yield page[at]
        scores[at] = -np.inf
        repeats = np.maximum(repeats, exposure * likeness[at])
        crowding += (days == days[at]) * np.float32(_CROWDING * len(page[at].passage.text) ** 2)


def _likeness(page: list[Candidate]) -> np.ndarray:
    """At [a, b], how much of passage b is already in passage a. Figures weigh most."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(term, len(columns)))
        for row, one in enumerate(page)
        for term in set(one.passage.terms.split())
    ]
    holds = np.zeros((len(page), len(columns)), np.float32)
    if cells:
        holds[tuple(zip(*cells, strict=True))] = 1
    weights = np.array([0 if is_marker(t) else 3 if t[0].isdigit() else 1 for t in columns], np.float32)
    shared = (holds * weights) @ holds.T / np.maximum(holds @ weights, 1)
    likeness: np.ndarray = np.maximum(shared - _MERELY_RELATED, 0) / (1 - _MERELY_RELATED)
    return likeness
