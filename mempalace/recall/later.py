"""The passages that came after one, and may be about the same matter. Nothing here claims that they are."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from mempalace.language.names import capitalised
from mempalace.language.terms import terms
from mempalace.language.voices import voice_in
from mempalace.recall import excerpts, nearness
from mempalace.recall.history.chains import Chains
from mempalace.recall.history.reports import Mention
from mempalace.recall.keywords import BY_ASSISTANT, Keywords, best_rows, holding
from mempalace.store import passages, pins
from mempalace.store.catalogue import Rows, Scores, View
from mempalace.store.passages import Found
from mempalace.store.pins import Quotation

MOST_LATER = 3
CHARACTERS = 240
# Up to this many later passages are all compared. Of more, only those that the query or a rare name brings up.
_ALL_COMPARED = 1500
_SHORTLIST = 16
_MOST_NAMES, _RARE = 8, 30
# Weights beside the two cosines, tuned on the worlds of docs/benchmarks.md.
_SHARED_NAMES = 0.3
_SHARED_WORDS = 0.1
_SAID_BY_ASSISTANT = 0.3
_PINNED = 2.0


@dataclass(frozen=True)
class Asked:
    """A query, a claim or a topic, as one view of the palace sees it."""

    view: View
    keywords: Keywords
    vector: Scores | None
    """None if only keywords can be compared."""
    rows: Rows
    """The passages that it brought up, such as those that hold its words."""


class Later(NamedTuple):
    passage: Found
    score: float
    """Its cosine to the earlier passage plus that to the query, and a little for names in common."""
    text: str
    """An exact slice of the passage."""


def later_passages(
    asked: Asked,
    earlier: Found,
    *,
    least: float | None = None,
    most: int = MOST_LATER,
    size: int = CHARACTERS,
    shown: Container[str] = (),
) -> list[Later]:
    """Up to `most` from other drawers of the same wing, best first, each of `size` characters at most.

    Those that score under `least` are left out, and so are those whose `wording` is among `shown`.
    Call it inside the snapshot that the view was taken in.
    """
    view = asked.view
    own = view.rows_of([earlier.id])
    if not len(own) or voice_in(earlier.terms) == "code":
        return []
    least = nearness.of(view).later_for_the_first if least is None else least
    scores = _scores(asked, earlier, int(own[0]))
    scores = _pinned(view, earlier) | {one: score for one, score in scores.items() if score >= least}
    if not scores:
        return []
    apart = pins.unrelated_to(view.db, earlier.id)
    ids = [passage for passage in scores if passage not in apart]
    found = passages.fetch(view.db, view.scope, ids)
    chosen: list[Later] = []
    said = {wording(earlier.text)}
    for passage in (found[one] for one in ids if one in found):
        words = wording(passage.text)
        if passage.moment > earlier.moment and words not in said and words not in shown:
            said.add(words)
            chosen.append(Later(passage, scores[passage.id], _quote(asked, passage.text, size)))
        if len(chosen) == most:
            break
    return chosen


def as_mentions(later: Iterable[Later]) -> list[Mention]:
    """As a reply gives them: oldest first."""
    return [
        Mention(date=one.passage.date, drawer_id=one.passage.drawer_id, text=one.text)
        for one in sorted(later, key=lambda one: one.passage.moment)
    ]


def wording(text: str) -> str:
    """The same for two texts that differ only in case and spacing."""
    return " ".join(text.casefold().split())


def _pinned(view: View, earlier: Found) -> dict[int, float]:
    """The passages that pins say came of it, the latest of each chain first."""
    if not pins.have_links(view.db):
        return {}
    chains = Chains(view.db, view.scope)
    onward = [chains.onward(link) for link in chains.replacing(Quotation.within(earlier))[:MOST_LATER]]
    said = [chain[at].new for at in (-1, 0) for chain in onward]
    holding = (passages.holding(view.db, words.drawer_id, words.start, words.end) for words in said)
    return {ids[0]: _PINNED for ids in holding if ids}


def _scores(asked: Asked, earlier: Found, own: int) -> dict[int, float]:
    """Of the likeliest few, by passage id, best first. `own` is the earlier passage's row."""
    view, keywords = asked.view, asked.keywords
    days = view.days_of(earlier.wing)
    is_later = days >= days[view.shelf[own]]
    names = _rare_names(view, earlier.text)
    is_few = view.shelf_sizes[is_later].sum() <= _ALL_COMPARED
    rows = view.rows if is_few else np.unique(np.concatenate([asked.rows, *names]))
    rows = rows[is_later[view.shelf[rows]] & (view.drawer[rows] != view.drawer[own]) & view.stating[rows]]

    shared = sum(holding(holders, rows) / (len(holders) - 1) for holders in names)
    scores = np.zeros(len(rows), np.float32)
    scores += _SHARED_NAMES * np.minimum(shared, 1)
    scores -= _SAID_BY_ASSISTANT * keywords.holding(BY_ASSISTANT, rows)
    coverage = keywords.matched[rows] / keywords.total_rarity
    if asked.vector is None:
        scores += coverage
    else:
        scores += view.cosines(view.vectors(np.array([own]))[0] + asked.vector, rows)
        # Words stand in for meaning while a passage has no vector.
        scores += np.where(view.serial[rows] > 0, _SHARED_WORDS, 1) * coverage
    best = best_rows(scores, _SHORTLIST)
    return dict(zip(view.id[rows[best]].tolist(), scores[best].tolist(), strict=True))


def _rare_names(view: View, text: str) -> list[Rows]:
    """The rows that hold each of a text's capitalised words, where those are few."""
    own = dict.fromkeys(term for name in capitalised(text) for term in terms(name.text))
    holders = (view.rows_with(term) for term in islice(own, _MOST_NAMES))
    return [rows for rows in holders if 1 < len(rows) <= _RARE]


def _quote(asked: Asked, text: str, size: int) -> str:
    if len(text) <= size:
        return text
    start, end = excerpts.best_run(
        text, excerpts.weigh(text, asked.keywords.rarity, asked.view.db.languages), size
    )
    return text[start:end]
