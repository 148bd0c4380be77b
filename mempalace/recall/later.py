"""The passages that came after one, and may be about the same matter. Nothing here claims that they are."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mempalace.language.terms import marker, terms
from mempalace.recall import excerpts, nearness
from mempalace.recall.history.reports import Mention
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.store import passages
from mempalace.store.catalogue import Rows, Scores, View
from mempalace.store.passages import Found

MOST_LATER = 3
CHARACTERS = 240
# Up to this many later passages are all compared. Of more, only those that the query brings up.
_ALL_COMPARED = 1500
_SHORTLIST = 16
_SHARED_TERMS = 0.5
_SAID_BY_ASSISTANT = 0.3
_BY_ASSISTANT = marker("by", terms("assistant")[0])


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
    """Its cosine to the earlier passage plus that to the query, and a little for words in common."""
    text: str
    """An exact slice of the passage."""


def later_passages(
    asked: Asked,
    earlier: Found,
    *,
    least: float = nearness.LATER_FOR_THE_FIRST,
    size: int = CHARACTERS,
    shown: Container[str] = (),
) -> list[Later]:
    """Up to three from other drawers of the same wing, best first, each of `size` characters at most.

    Those that score under `least` are left out, and so are those whose `wording` is among `shown`.
    Call it inside the snapshot that the view was taken in.
    """
    view = asked.view
    own = view.rows_of([earlier.id])
    if not len(own):
        return []
    scores = _scores(asked, int(own[0]), view.shelves_of(earlier.wing))
    ids = [passage for passage, score in scores.items() if score >= least]
    found = passages.fetch(view.db, view.scope, ids)
    chosen: list[Later] = []
    said = {wording(earlier.text)}
    for passage in (found[one] for one in ids if one in found):
        words = wording(passage.text)
        if _moment(passage) > _moment(earlier) and words not in said and words not in shown:
            said.add(words)
            chosen.append(Later(passage, scores[passage.id], _quote(asked, passage.text, size)))
        if len(chosen) == MOST_LATER:
            break
    return chosen


def as_mentions(later: Iterable[Later]) -> list[Mention]:
    """As a reply gives them: oldest first."""
    return [
        Mention(date=one.passage.date, drawer_id=one.passage.drawer_id, text=one.text)
        for one in sorted(later, key=lambda one: _moment(one.passage))
    ]


def wording(text: str) -> str:
    """The same for two texts that differ only in case and spacing."""
    return " ".join(text.casefold().split())


def _moment(passage: Found) -> tuple[str, str, int]:
    return passage.date, passage.said_at, passage.id


def _scores(asked: Asked, own: int, wing: Rows) -> dict[int, float]:
    """By passage id, best first."""
    view, keywords = asked.view, asked.keywords
    days = np.zeros_like(view.shelf_day)
    days[wing] = view.shelf_day[wing]
    day = days[view.shelf[own]]
    is_few = view.shelf_sizes[days >= day].sum() <= _ALL_COMPARED
    rows = view.rows[(days >= day)[view.shelf[view.rows]]] if is_few else asked.rows
    rows = rows[(days[view.shelf[rows]] >= day) & (view.drawer[rows] != view.drawer[own])]
    scores = _SHARED_TERMS * keywords.matched[rows] / keywords.total_rarity
    if asked.vector is not None:
        scores += view.cosines(view.vectors(np.array([own]))[0] + asked.vector, rows)
    scores -= _SAID_BY_ASSISTANT * keywords.holding(_BY_ASSISTANT, rows)
    best = best_rows(scores, _SHORTLIST)
    return dict(zip(view.id[rows[best]].tolist(), scores[best].tolist(), strict=True))


def _quote(asked: Asked, text: str, size: int) -> str:
    if len(text) <= size:
        return text
    start, end = excerpts.best_run(text, excerpts.weigh(text, asked.keywords.rarity), size)
    return text[start:end]
