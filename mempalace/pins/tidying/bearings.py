"""What a batch's drawers may change: the wing's open pins, and the passages nearest to theirs."""

import datetime as dt
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from mempalace.context import Context
from mempalace.language import voices
from mempalace.language.dates.spans import DAY
from mempalace.language.terms import terms
from mempalace.pins.tidying.batches import OpenPin, Passage, Reading, ShownDrawer, size
from mempalace.recall import excerpts
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.store import passages, pins, tidying
from mempalace.store.catalogue import Rows, View
from mempalace.store.passages import Found
from mempalace.store.pins import PinKind, Quotation

# The note that a new one changes is nearly always among its eight nearest.
_NEAREST = 8
_SHARED_TERMS = 0.5
_EXCERPT = 240
# So that each passage's nearest comes before any other's fifth.
_EACH_PLACE_LOWER = 0.05
_OPEN: tuple[PinKind, ...] = ("todo", "event", "rule")
_MOST_OPEN = 100
_MOST_PASSAGES = 10_000


class Offer(NamedTuple):
    score: float
    reading: int
    """Which of the batch's drawers it goes beside."""
    key: Literal["earlier", "later", "open_pins"]
    words: Quotation
    kind: PinKind | None = None

    def shown(self) -> Passage | OpenPin:
        passage = Passage(
            drawer_id=self.words.drawer_id, date=self.words.date, text=self.words.text[:_EXCERPT]
        )
        return OpenPin(**passage, kind=self.kind) if self.kind else passage


def with_bearings(ctx: Context, readings: list[Reading], room: int) -> list[ShownDrawer]:
    """Nothing is shown twice in a batch, and the likeliest come first. Call it inside a snapshot."""
    shown: list[Any] = [reading.shown() for reading in readings]
    seen = [Quotation.of(one.drawer, one.part.start, one.part.end) for one in readings]
    offers = sorted(_nearest(ctx, readings), key=lambda offer: -offer.score)
    opened = sorted(_open_pins(ctx, readings, offers), key=lambda offer: -offer.score)
    # Open pins may take two fifths of the room, and then what the passages leave.
    for some, kept in ((opened, room * 3 // 5), (offers, 0), (opened, 0)):
        for offer in some:
            beside = shown[offer.reading]
            cost = size(offer.shown()) + (0 if offer.key in beside else size(offer.key) + 2)
            if cost <= room - kept and not any(_covers(other, offer.words) for other in seen):
                beside.setdefault(offer.key, []).append(offer.shown())
                seen.append(offer.words)
                room -= cost
    return shown


def _covers(shown: Quotation, words: Quotation) -> bool:
    return shown.overlaps(words) and shown.start <= words.start and words.end <= shown.end


def _nearest(ctx: Context, readings: list[Reading]) -> Iterator[Offer]:
    scope = ctx.scope.narrowed(readings[0].drawer.wing)
    view = ctx.resources.catalogue.view(ctx.db, scope, with_vectors=True)
    own = [
        [
            one
            for one in passages.of_drawer(ctx.db, scope, reading.drawer.drawer_id, _MOST_PASSAGES)
            if one.start + len(one.text) > reading.part.start
        ]
        for reading in readings
    ]
    others = np.setdiff1d(view.rows, view.rows_of([one.id for some in own for one in some]))
    rows = others[np.isin(view.drawer[others], tidying.read_rows(ctx.db, scope))]
    for number, reading in enumerate(readings if len(rows) else ()):
        for passage in own[number]:
            if any(
                start < passage.start + len(passage.text) and passage.start < end
                for start, end in reading.spans
            ):
                yield from _near(ctx, view, rows, passage, number)


def _near(ctx: Context, view: View, rows: Rows, passage: Found, reading: int) -> Iterator[Offer]:
    keywords = Keywords(view, set(terms(passage.text)))
    scores = _SHARED_TERMS * keywords.matched[rows] / keywords.total_rarity
    for vector in view.vectors(view.rows_of([passage.id])):
        scores += view.cosines(vector, rows) if len(vector) else 0
    best = best_rows(scores, 2 * _NEAREST)
    score_of = dict(zip(view.id[rows[best]].tolist(), scores[best].tolist(), strict=True))
    found = passages.fetch(view.db, view.scope, score_of).values()
    stated = [one for one in found if (voices.voice_in(one.terms) or "user") in voices.STATING]
    links = pins.pointing_to(ctx.db, ctx.scope, {one.drawer_id for one in stated})
    offers = []
    for one in stated:
        weights = excerpts.weigh(one.text, keywords.rarity, ctx.languages)
        start, end = excerpts.best_run(one.text, weights, _EXCERPT)
        words = Quotation.within(one, start, end)
        is_later = (one.date, one.said_at) > (passage.date, passage.said_at)
        # What was replaced whole is no longer the latest link of its chain.
        if not any(
            link.is_replacing(words) and link.replaces and _covers(link.replaces, words) for link in links
        ):
            offers.append(Offer(score_of[one.id], reading, "later" if is_later else "earlier", words))
    offers.sort(key=lambda offer: -offer.score)
    for place, offer in enumerate(offers[:_NEAREST]):
        yield offer._replace(score=offer.score - _EACH_PLACE_LOWER * place)


def _open_pins(ctx: Context, readings: list[Reading], near: list[Offer]) -> Iterator[Offer]:
    """Each beside the drawer that is most like it. Of those that none is like, the newest come first."""
    said = [set(terms(reading.shown()["text"])) for reading in readings]
    first, last = readings[0].drawer, readings[-1].drawer
    scope = ctx.scope.narrowed(before=dt.date.fromisoformat(last.date) + DAY)
    for kind in _OPEN:
        due_from = first.date if kind == "event" else None
        for pin in pins.in_force(
            ctx.db, scope, kind, wing=first.wing, limit=_MOST_OPEN, due_from=due_from, or_everywhere=True
        ):
            words = set(terms(pin.quote.text))
            likeness = [len(words & one) / (len(words) or 1) for one in said]
            for offer in near:
                if offer.words.overlaps(pin.quote):
                    likeness[offer.reading] = max(likeness[offer.reading], offer.score)
            yield Offer(max(likeness), likeness.index(max(likeness)), "open_pins", pin.quote, kind)
