"""From ranked passages to hits: repeats folded, a day's passages gathered, and the budget kept."""

import datetime as dt
import heapq
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from mempalace.language.dates.reading import find_dates
from mempalace.language.dates.spans import Calendar
from mempalace.language.languages import Languages
from mempalace.language.terms import without_markers
from mempalace.recall import excerpts
from mempalace.recall.later import Later, wording
from mempalace.recall.search.ranking import Candidate
from mempalace.records import Json
from mempalace.store import drawers
from mempalace.store.database import Database
from mempalace.store.passages import Found

# A passage loses this much of its score for saying just what a higher hit says.
_REPETITION = 1.3
# Below this likeness, two passages are merely on one subject.
_MERELY_RELATED = 0.15
# And this much, times its length squared, for each passage of its day that is shown above it. After a
# long passage or two the days nearby get a place, whereas a conversation's short turns stay together.
_CROWDING = 0.45 / 600**2
_SMALLEST_HIT = 60
_OPENING_WORDS = 8
# A hit may be this long, however many share the budget. For an item of a list, less will do.
_ALLOWANCE, _ITEM_ALLOWANCE = 400, 200
_LONGEST_ITEM = 300
# A drawer's further passage is another item if it has this share of the first one's score.
_ANOTHER_ITEM = 0.65
_RELATIVE = re.compile(r"(?:[Yy]esterday|[Tt]omorrow| ago| hence|[Ll]ast |[Nn]ext )")


Layout = Literal["varied", "items", "whole"]
"""Hits that each add something; one short hit for each item of a list; or every passage, in its order."""


@dataclass
class Hit:
    """One or more passages of a drawer, under the score of the first."""

    best: Candidate
    shown: list[tuple[Candidate, list[excerpts.Slice]]] = field(default_factory=list)
    also_on: set[str] = field(default_factory=set)
    """Other days that say the same."""
    later: list[Later] = field(default_factory=list)
    notes: Json = field(default_factory=dict)
    text: str = ""

    @property
    def drawer_id(self) -> str:
        return self.best.passage.drawer_id

    @property
    def size(self) -> int:
        return sum(excerpts.length(spans) + len(excerpts.GAP) for _, spans in self.shown) - len(excerpts.GAP)

    def assemble(self, db: Database) -> None:
        """Set `text`, with a gap marked only where words were left out."""
        pieces = sorted(
            (one.passage.start + start, one.passage.text[start:end])
            for one, spans in self.shown
            for start, end in spans
        )
        self.text = pieces[0][1]
        for (left_start, left), (start, piece) in pairwise(pieces):
            end = left_start + len(left)
            is_near = 0 < start - end <= len(excerpts.GAP)
            between = drawers.part(db, self.drawer_id, end, start) if is_near else ""
            self.text += (between if between.isspace() or start == end else excerpts.GAP) + piece

    def speaks_of(self, languages: Languages) -> dict[str, str]:
        """When things happened, as against when they were written down: each "yesterday" as its day."""
        calendar = Calendar(
            dt.date.fromisoformat(self.best.passage.date), looks_ahead=True, languages=languages
        )
        texts = [
            one for one in self.text.splitlines() if _RELATIVE.search(one) or not languages.is_english(one)
        ]
        mentions = [(text[m.start + m.lead : m.end], m) for text in texts for m in find_dates(text, calendar)]
        return {words: m.spans[0].in_words for words, m in mentions[:8] if _RELATIVE.search(m.english)}


class Rollup:
    """Nothing here looks at `limit` before the last hit is opened, so a larger one keeps the order."""

    def __init__(
        self,
        rarity: Mapping[str, float],
        languages: Languages,
        layout: Layout,
        limit: int,
        budget: int,
        held_back: int = 0,
    ) -> None:
        """`held_back` is the part of the budget that is spent on something else."""
        self._rarity, self._layout, self._limit, self._budget = rarity, layout, limit, budget - held_back
        self._languages = languages
        least = _ITEM_ALLOWANCE if layout == "items" else _ALLOWANCE
        self._allowance = max(budget // limit, min(budget, least))
        self._used = 0
        self._by_opening: dict[str, dict[str, Hit]] = {}
        """And then by the whole wording, which few passages thus need worked out."""
        self._by_drawer: dict[str, list[Hit]] = {}
        self._shown: list[Candidate] = []
        self.hits: list[Hit] = []
        self.ranked: list[Candidate] = []
        """Every passage that was considered, in its final order."""

    def fill(self, pages: Iterable[list[Candidate]]) -> None:
        for page in pages:
            for candidate in page if self._layout == "whole" else self._varied(page):
                self.ranked.append(candidate)
                self._place(candidate)
            if len(self.hits) >= self._limit or self._budget - self._used < _SMALLEST_HIT:
                return

    def _varied(self, page: list[Candidate]) -> Iterator[Candidate]:
        """Maximal marginal relevance (Carbonell and Goldstein, 1998). Scores only fall, so it can be lazy."""
        queue = [(-one.score, rank, 0) for rank, one in enumerate(page)]
        heapq.heapify(queue)
        while queue:
            _, rank, compared = heapq.heappop(queue)
            candidate = page[rank]
            if compared == len(self._shown) or not self._has_room_for(candidate):
                yield candidate
                continue
            _weigh_against(candidate, [above.passage for above in self._shown[compared:]])
            heapq.heappush(queue, (-candidate.score, rank, len(self._shown)))

    def _has_room_for(self, candidate: Candidate) -> bool:
        return len(self.hits) < self._limit or self._joinable(candidate) is not None

    def _place(self, candidate: Candidate) -> None:
        passage = candidate.passage
        opening = " ".join(passage.text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]).casefold()
        alike = self._by_opening.setdefault(opening, {})
        if alike and self._layout != "whole" and (twin := alike.get(wording(passage.text))):
            twin.also_on.add(passage.date)
            if twin.drawer_id == passage.drawer_id or not (candidate.closeness >= 1 or candidate.is_pinned):
                return
        if self._layout == "items" and self._adds_no_item(candidate):
            return
        if hit := self._join(candidate) or self._open(candidate):
            alike.setdefault(wording(passage.text), hit)
            self._shown.append(candidate)

    def _adds_no_item(self, candidate: Candidate) -> bool:
        """Once a drawer has given an item, what repeats its figures is no other, nor is what fits far worse."""
        own = self._by_drawer.get(candidate.passage.drawer_id)
        if not own:
            return False
        figures = {term for term in _content(candidate.passage.terms) if term[0].isdigit()}
        is_echo = figures and any(
            figures <= _content(one.passage.terms) for hit in own for one, _ in hit.shown
        )
        return bool(is_echo) or candidate.score < _ANOTHER_ITEM * own[0].best.score

    def _joinable(self, candidate: Candidate) -> Hit | None:
        """A drawer's first hit keeps to its allowance. A later one may use what others left over."""
        own = self._by_drawer.get(candidate.passage.drawer_id)
        cost = len(candidate.passage.text) + len(excerpts.GAP)
        if not own or self._used + cost > min(self._allowance * len(self.hits), self._budget):
            return None
        return None if len(own) == 1 and own[0].size + cost > self._allowance else own[-1]

    def _join(self, candidate: Candidate) -> Hit | None:
        if hit := self._joinable(candidate):
            hit.shown.append((candidate, [(0, len(candidate.passage.text))]))
            self._used += len(candidate.passage.text) + len(excerpts.GAP)
        return hit

    def _open(self, candidate: Candidate) -> Hit | None:
        text, room = candidate.passage.text, min(self._allowance, self._budget - self._used)
        if len(self.hits) >= self._limit or (self.hits and room < min(len(text), _SMALLEST_HIT)):
            return None
        spans = [(0, len(text))]
        # A passage of several lines may be the whole list, so it is not cut short.
        if self._layout == "items" and "\n" not in text:
            room = min(room, _LONGEST_ITEM)
        if len(text) > room:
            spans = excerpts.excerpt(text, excerpts.weigh(text, self._rarity, self._languages), room)
        self.hits.append(Hit(candidate, [(candidate, spans)]))
        self._by_drawer.setdefault(candidate.passage.drawer_id, []).append(self.hits[-1])
        self._used += excerpts.length(spans)
        return self.hits[-1]


def _weigh_against(candidate: Candidate, above: list[Found]) -> None:
    """Lower a passage's score for what those shown above it already give. Days near the query's are spared."""
    if candidate.is_pinned:
        return
    if crowding := sum(len(one.text) ** 2 for one in above if one.date == candidate.passage.date):
        candidate.adjust("same_day", -_CROWDING * crowding)
    own = _content(candidate.passage.terms)
    shared = max(len(own & _content(one.terms)) for one in above)
    likeness = (shared / max(len(own), 1) - _MERELY_RELATED) / (1 - _MERELY_RELATED)
    penalty = _REPETITION * (1 - candidate.closeness) * likeness + candidate.adjustments.get("repeats", 0)
    if penalty > 0:
        candidate.adjust("repeats", -penalty)


@lru_cache(maxsize=512)
def _content(terms: str) -> frozenset[str]:
    """A figure counts three times, since it is what a near repeat most often adds."""
    words = without_markers(terms.split())
    return frozenset(words + [term + mark for term in words if term[0].isdigit() for mark in ("'", "''")])
