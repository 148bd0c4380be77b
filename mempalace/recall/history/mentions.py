"""The few passages on a topic that may give it a value. No rule here knows any language."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.language.names import find_names
from mempalace.language.sentence import terms_of
from mempalace.recall import nearness
from mempalace.recall.history.reports import QuotedVersion
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.store import passages
from mempalace.store.catalogue import Rows, Scores, View
from mempalace.store.passages import Found

# Not the digits of a file's name or of a timestamp.
_NUMBER = re.compile(r"(?<![A-Za-z\d_.:-])(?!\d{4}-\d\d-)\d+(?:[.,:]\d+)*")
# Of the best passage's score.
_LEAST_SHARE = 0.3
_MOST_READ = 500
_WHOLE_PASSAGE = 320
# What adds to a passage's cosine to the topic.
_HOLDS_TOPIC, _LIKE_THE_BEST = 0.5, 0.5
# And what adds to that for its best sentence.
_SENTENCE_IS_PLAIN, _HAS_NUMBER = 0.3, 0.1
# And, by the share of the topic that the sentence holds, for that alone, a number, or a version's value said early.
_SENTENCE_HOLDS_TOPIC, _GIVES_NUMBER, _GIVES_VERSION = 0.15, 0.3, 0.8
# A value that is said more often than this is shown only where it was first said.
_OFTEN = 3
_NEARLY_AS_GOOD = 0.7
# Of the topic's terms, weighed by their rarity.
_ON_TOPIC = 0.75


class Said(NamedTuple):
    """A passage, by its sentence that is most about the topic."""

    passage: Found
    sentence: str
    score: float
    holds_topic: bool
    value: frozenset[str]
    """The sentence's numbers, or else its names, or else its terms."""
    last_seen: str

    @property
    def line(self) -> str:
        own = next((line.strip() for line in self.passage.text.split("\n") if self.sentence in line), "")
        return own if 0 < len(own) <= _WHOLE_PASSAGE else self.sentence

    @property
    def text(self) -> str:
        return self.passage.text if len(self.passage.text) <= _WHOLE_PASSAGE else self.line


def find_mentions(
    view: View, keywords: Keywords, vector: Scores | None, versions: list[QuotedVersion]
) -> list[Said]:
    """Best first, one to a drawer, and without what the versions already show."""
    scores = _scores(view, keywords, vector)
    languages = view.db.languages
    shown = {version["drawer_id"] for version in versions}
    by_value: defaultdict[frozenset[str], list[Said]] = defaultdict(list)
    for passage in sorted(passages.fetch(view.db, view.scope, scores).values(), key=lambda one: one.moment):
        said = _best_sentence(passage, scores[passage.id], keywords, versions, languages)
        if passage.drawer_id not in shown and not _repeats(said, versions):
            by_value[said.value].append(said)
    news = [one for same in by_value.values() for one in (same if len(same) <= _OFTEN else [_first(same)])]
    best_of_drawer = {one.passage.drawer_id: one for one in sorted(news, key=lambda one: one.score)}
    return sorted(best_of_drawer.values(), key=lambda one: -one.score)


def _scores(view: View, keywords: Keywords, vector: Scores | None) -> dict[int, float]:
    """By passage id: the best, and the earliest of the good, which any number of repeats cannot crowd out."""
    rows = view.rows
    held = keywords.matched[rows] / keywords.total_rarity
    cosines = np.zeros_like(held) if vector is None else view.cosines(vector, rows)
    scores = cosines + _HOLDS_TOPIC * held
    if scores.max(initial=0) < (nearness.of(view).least_mention if vector is not None else _HOLDS_TOPIC / 2):
        return {}
    if vector is not None:  # a change that is told in other words is still like the note that it changes
        scores += _LIKE_THE_BEST * view.cosines(view.vectors(rows[best_rows(scores, 3)]).mean(axis=0), rows)
    good: Rows = np.flatnonzero(scores >= _LEAST_SHARE * scores.max())
    close = good[scores[good] >= _NEARLY_AS_GOOD * scores.max()]
    earliest = close[np.argsort(view.shelf_day[view.shelf[rows[close]]], kind="stable")[:_MOST_READ]]
    chosen = np.union1d(good[best_rows(scores[good], _MOST_READ)], earliest)
    return dict(zip(view.id[rows[chosen]].tolist(), scores[chosen].tolist(), strict=True))


def _best_sentence(
    passage: Found, score: float, keywords: Keywords, versions: list[QuotedVersion], languages: Languages
) -> Said:
    to_come = [value for one in versions if passage.date < one["first_seen"] for value in one["values"]]

    def merit(sentence: str) -> float:
        own = terms_of(sentence)
        held = math.fsum(keywords.rarity.get(term, 0) for term in set(own)) / keywords.total_rarity
        plain = sum(term in keywords.rarity for term in own) / (len(own) + 2)
        has_number = bool(_NUMBER.search(layout.without_markup(sentence)))
        gives_version = any(value in sentence for value in to_come)
        given = _SENTENCE_HOLDS_TOPIC + _GIVES_NUMBER * has_number + _GIVES_VERSION * gives_version
        return held * given + _SENTENCE_IS_PLAIN * plain + _HAS_NUMBER * has_number

    sentences = [
        passage.text[start:end] for start, end in layout.sentences(passage.text, languages=languages)
    ]
    sentence = max([one for one in sentences if one[0] != "#"] or sentences, key=merit)
    plain = layout.without_markup(sentence)
    early = [value for value in to_come if value in sentence]
    value = early or _NUMBER.findall(plain) or _other_names(plain, keywords.rarity) or terms_of(plain)
    held = sum(rarity for term, rarity in keywords.rarity.items() if f" {term} " in passage.terms)
    holds_topic = held >= _ON_TOPIC * keywords.total_rarity
    return Said(passage, sentence, score + merit(sentence), holds_topic, frozenset(value), passage.date)


def _other_names(sentence: str, topic: Collection[str]) -> list[str]:
    return [name for name in find_names(sentence) if not set(terms_of(name)) <= set(topic)]


def _repeats(said: Said, versions: list[QuotedVersion]) -> bool:
    """Whether it only gives the value that a version shows for its day."""
    begun = [version for version in versions if version["first_seen"] <= said.passage.date]
    if not begun:
        return False
    values = begun[-1]["values"]
    return said.sentence == begun[-1]["quote"] or said.value == set(
        _NUMBER.findall(" ".join(values)) or values
    )


def _first(same: list[Said]) -> Said:
    """The earliest that is on the topic, with the best one's score."""
    best = max(one.score for one in same)
    return next(one for one in same if one.score >= _NEARLY_AS_GOOD * best)._replace(
        score=best, last_seen=same[-1].last_seen
    )
