"""Which earlier proposals a sentence finishes, cancels, withdraws or moves."""

from collections.abc import Callable, Iterable

from mempalace.pins.proposing.classifier import Chances, unit
from mempalace.pins.proposing.sentences import Sentence, matter
from mempalace.store.proposals import Earlier

_SHARE_WEIGHT, _DOUBT_WEIGHT = 0.5, 0.4
_LEAST_CHANCE = {"todo": 0.25, "event": 0.25, "rule": 0.5, "fact": 0.5}
# Rules and appointments are few, and seldom called off, so less likeness tells which one is meant.
_LEAST_LIKENESS = {"todo": 0.6, "fact": 0.6, "event": 0.4, "rule": 0.33}
# What was said twice is ended twice.
_AS_GOOD, _MOST_ENDED = 0.2, 8


def bearing_on(sentence: Sentence, earlier: Iterable[Earlier]) -> list[Earlier]:
    """Those that it has words in common with, which costs no vector. A move may be of any appointment ahead."""
    is_move = "moved" in sentence.cues
    return [
        one
        for one in earlier
        if (is_move and _is_ahead(one, sentence)) or not sentence.matter.isdisjoint(matter(one.quote.text))
    ]


def ended(
    sentence: Sentence, chances: Chances, earlier: Iterable[Earlier], vector: Callable[[str], bytes]
) -> list[Earlier]:
    """The surer it is that the sentence ends something, the less alike the two need be."""
    if chances["none"] > 1 - min(_LEAST_CHANCE.values()):
        return []
    scores = {}
    for one in bearing_on(sentence, earlier):
        if (chance := _chance_of_ending(one, chances, sentence)) >= _LEAST_CHANCE[one.kind]:
            cosine = float(unit(vector(sentence.with_subject.text)) @ unit(vector(one.quote.text)))
            share = _share(sentence.matter, matter(one.quote.text))
            score = cosine + _SHARE_WEIGHT * share - _DOUBT_WEIGHT * (1 - chance)
            if score >= _LEAST_LIKENESS[one.kind]:
                scores[one] = score
    best = max(scores.values(), default=0)
    return [one for one, score in scores.items() if score >= best - _AS_GOOD][:_MOST_ENDED]


def _chance_of_ending(one: Earlier, chances: Chances, sentence: Sentence) -> float:
    if one.kind in ("rule", "fact"):
        return chances["dropped"] if sentence.is_users else 0
    # Without a word for moving, a second appointment of the same sort is one more.
    moved = chances["moved"] + chances["event"] * ("moved" in sentence.cues)
    if one.kind == "event":
        return chances["dropped"] + moved if _is_ahead(one, sentence) else 0
    return chances["dropped"] + chances["finished"] + (moved if one.due else 0)


def _is_ahead(one: Earlier, sentence: Sentence) -> bool:
    return one.kind == "event" and (one.due or "") >= sentence.words.date


def _share(said: frozenset[str], wanted: frozenset[str]) -> float:
    """Of the shorter of the two."""
    return len(said & wanted) / max(min(len(said), len(wanted)), 2)
