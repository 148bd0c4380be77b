"""A topic's history: the slot that it names, or else what was said about it."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from mempalace.context import Context
from mempalace.language.terms import terms
from mempalace.recall.question import without_time_words
from mempalace.recall.timelines import Slot, Timelines, Version, is_same_thing, versions
from mempalace.store import figures, passages
from mempalace.store.database import Database
from mempalace.store.figures import Stated
from mempalace.store.scope import Scope

# Words that ask for a history, and are no part of its topic.
_ASKING = frozenset(terms("history change much many over project happen"))
# A term counts in full in a figure's label, and for less the farther off it is.
_AS_OWNER, _IN_PASSAGE, _AS_KIND = 0.9, 0.6, 0.9
_LEAST_FIT = 0.62
_LATEST_DRAWERS, _MOST_SUSPECTS = 60, 10
# Words that say which kind of value is wanted.
_KINDS = {
    term: kind
    for kind, words in {
        "money": "price cost amount",
        "time": "time",
        "date": "date day",
        "mass": "dose dosage",
    }.items()
    for term in terms(words)
} | dict.fromkeys(terms("version number count"), "number")


@dataclass(frozen=True)
class History:
    slot: Slot
    versions: list[Version]
    others: list[Stated]
    """One figure for each other thing that fits the topic about as well."""


def topic_terms(topic: str) -> list[str]:
    own = list(dict.fromkeys(terms(without_time_words(topic))))[:24]
    return [term for term in own if term not in _ASKING] or own


def value_history(
    db: Database, scope: Scope, rarity: dict[str, float], kind: str | None = None
) -> History | None:
    """`rarity` has the topic's terms."""
    timelines = Timelines(db, scope)
    nearby = {one.order: one for term in rarity for one in timelines.about(term)}
    said = [
        one
        for _, one in sorted(nearby.items())
        if one.figure.mood != "former" and kind in (None, one.figure.kind)
    ]
    fits = _fits(db, said, rarity)
    if not fits:
        return None
    weights = Counter[Slot]()
    for stated, fit in fits.items():
        weights[Slot.of(stated)] = max(weights[Slot.of(stated)], round(1000 * fit))
    uses = Counter(map(Slot.of, fits))
    slots = sorted(weights, key=lambda slot: -(weights[slot] + 15 * math.log(uses[slot])))
    slot = slots[0]
    statements = _within(timelines.of(slot), slot, fits) or [one for one in fits if Slot.of(one) == slot]
    rivals: list[Slot] = [slot]
    for other in slots:
        if weights[other] >= weights[slot] - 100 and not any(is_same_thing(other, one) for one in rivals):
            rivals.append(other)
    latest = {Slot.of(one): one for one in fits}
    return History(slot, versions(statements), [latest[other] for other in rivals[1:6]])


def changes(ctx: Context, scope: Scope, most_drawers: int = 400) -> Iterator[History]:
    """The histories of what the latest drawers give a value to, newest first. Use it inside a snapshot."""
    return _histories(ctx.db, scope, reversed(figures.latest(ctx.db, scope, most_drawers)))


def lately_changed(db: Database, scope: Scope, since: dt.date) -> Iterator[History]:
    """It looks only where a change is announced or a thing has two values, which keeps it quick."""
    said = figures.latest(db, scope.narrowed(since=since), _LATEST_DRAWERS)
    keys = {(Slot.of(one), one.figure.key) for one in said if one.figure.mood == "state"}
    counts, repeats = Counter(slot for slot, _ in keys), Counter(one.figure.key for one in said)
    suspects = [one for one in reversed(said) if one.figure.mood == "change" or counts[Slot.of(one)] > 1]
    # What is said once is news. What is said every day is not.
    suspects += [one for one in reversed(said) if repeats[one.figure.key] == 1]
    timelines = Timelines(db, scope)
    for found in islice(_histories(db, scope, suspects), _MOST_SUSPECTS):
        if len(found.versions) > 1 and found.versions[-1].first.date >= str(since):
            before, now = found.versions[-2:]
            if timelines.revisions(before.last) and not timelines.revisions(now.first):
                yield found


def _histories(db: Database, scope: Scope, said: Iterable[Stated]) -> Iterator[History]:
    timelines, seen = Timelines(db, scope), list[Slot]()
    for slot in dict.fromkeys(Slot.of(one) for one in said if one.figure.mood in ("state", "change")):
        if not any(is_same_thing(slot, one) for one in seen):
            seen.append(slot)
            yield History(slot, versions(timelines.of(slot)), [])


def quote(db: Database, scope: Scope, stated: Stated) -> str:
    passage = passages.fetch(db, scope, [stated.passage])[stated.passage]
    return passage.text[stated.figure.start : stated.figure.end]


def _fits(db: Database, said: list[Stated], rarity: dict[str, float]) -> dict[Stated, float]:
    """How well each figure answers the topic, for those that do."""
    total = sum(rarity.values())
    names = {term for one in said for term in one.figure.owners} & rarity.keys()
    holders = {term: passages.holding(db, term, {one.passage for one in said}) for term in rarity}
    fits = {}
    for one in said:
        label, owners = one.figure.label, one.figure.owners
        if owners and names and names.isdisjoint([*owners, *label]) and not set(owners).isdisjoint(label):
            continue  # it is someone else's
        if not any(term in rarity for term in label if term not in owners) and set(label) != set(owners):
            continue  # it is theirs, but another thing
        fit = 0.0
        for term, weight in rarity.items():
            nearness = _AS_OWNER if term in owners else _AS_KIND if _KINDS.get(term) == one.figure.kind else 0
            fit += (
                weight
                / total
                * (1 if term in label else nearness or _IN_PASSAGE * (one.passage in holders[term]))
            )
        fit -= 0.04 * sum(term not in rarity for term in label) + 0.1 * (label[-1] not in rarity)
        fit -= 0.1 * (one.figure.mood == "event") + 0.05 * (one.figure.kind in ("weekday", "date", "number"))
        if fit >= _LEAST_FIT:
            fits[one] = fit
    return fits


def _within(statements: Sequence[Stated], slot: Slot, fits: dict[Stated, float]) -> list[Stated]:
    """Without the figures of a longer label, where the palace shows that it is a thing of its own."""
    keys_by_drawer: dict[str, set[str]] = {}
    for one in statements:
        if one.figure.label == slot.label and one.figure.mood != "former":
            keys_by_drawer.setdefault(one.drawer_id, set()).add(one.figure.key)
    apart = {
        one.figure.label
        for one in statements
        if one.figure.mood == "state"
        and one.figure.key not in keys_by_drawer.get(one.drawer_id, [one.figure.key])
    }
    return [one for one in statements if one.figure.label not in apart]
