"""The latest changes: those that pins record, those that rules read, and the facts that ended."""

import datetime as dt
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from mempalace.drawers.finding import preview
from mempalace.recall.history import lookup
from mempalace.store import facts, passages, pins, relevant_facts
from mempalace.store.database import Database
from mempalace.store.pins import Quotation
from mempalace.store.scope import Scope
from mempalace.store.standing import Standing

_LONGEST = 500


class News(TypedDict):
    date: str
    wing: str | None
    text: str
    was: str | None
    """The earlier value or words. None if `text` is a fact that ended with nothing in its place."""
    drawer_id: str | None
    topic: NotRequired[str]
    """What `history` takes."""
    entity: NotRequired[str]
    """For a fact, what `kg_timeline` takes."""


def latest_news(db: Database, scope: Scope, wing: str | None, limit: int) -> list[News]:
    """Newest first. Use it inside a snapshot."""
    decided = Standing(db, scope, wing, limit).changes(dt.date.min)
    found = [
        _of_words(pin.quote, pin.replaces.text, pin.topic or pin.quote.text)
        for pin in decided
        if pin.replaces
    ]
    found += _by_rule(db, scope, wing)
    told = {one["drawer_id"] for one in found}
    found += [one for one in _of_facts(db, scope, wing, limit) if one["drawer_id"] not in told]
    return sorted(found, key=lambda one: one["date"], reverse=True)[:limit]


def _of_words(words: Quotation, was: str, topic: str) -> News:
    return News(
        date=words.date,
        wing=words.wing,
        text=preview(words.text, _LONGEST),
        was=preview(was, _LONGEST),
        drawer_id=words.drawer_id,
        topic=topic[:_LONGEST],
    )


def _by_rule(db: Database, scope: Scope, wing: str | None) -> Iterator[News]:
    for history in lookup.lately_changed(db, scope.narrowed(wing), dt.date.min):
        before, now = history.versions[-2].first, history.versions[-1].first
        passage = passages.fetch(db, scope, [now.passage])[now.passage]
        words = Quotation.within(passage, now.figure.start, now.figure.end)
        # A pin that links these words to others has the last word on them.
        linked = [pin.replaces for pin in pins.pointing_to(db, scope, [now.drawer_id]) if pin.is_decided]
        own = pins.on_drawers(db, scope, [now.drawer_id])
        linked += [pin.quote for pin in own if pin.replaces and pin.by != "rule"]
        if not any(other and words.overlaps(other) for other in linked):
            yield _of_words(words, " to ".join(before.figure.values), lookup.topic_of(now, passage))


def _of_facts(db: Database, scope: Scope, wing: str | None, limit: int) -> Iterator[News]:
    for ended, successor in relevant_facts.standing(db, facts.scope_for(scope, wing), limit)[1]:
        yield News(
            date=facts.local_day(ended.valid_to or ""),
            wing=ended.wing,
            text=(successor or ended).sentence,
            was=ended.object if successor else None,
            drawer_id=successor.source_drawer_id if successor else None,
            entity=ended.subject,
        )
