"""The history of the value that a topic names."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from mempalace.context import Context
from mempalace.language.terms import terms
from mempalace.recall.history.timelines import Timelines, Version, is_same_thing, versions, without_namesakes
from mempalace.recall.question import without_time_words
from mempalace.store import figures, passages
from mempalace.store.database import Database
from mempalace.store.figures import Slot, Stated
from mempalace.store.scope import Scope

# Words that ask for a history, and are no part of its topic.
_ASKING = frozenset(terms("history change much many over project happen take use pay"))
# Words that only say which kind of value is wanted.
_KIND_WORDS = {"money": "price cost amount", "time": "time", "date": "date day", "mass": "dose dosage weight"}
_KIND_WORDS["number"] = "version number count"
_KINDS = {term: kind for kind, words in _KIND_WORDS.items() for term in terms(words)}
# A topic's term counts in full in a figure's label, and for less the farther off it is.
_AS_OWNER_OR_KIND, _IN_CLAUSE, _IN_PASSAGE = 0.95, 0.8, 0.55
# Whoever announces a change shortens the name: "the opening is postponed".
_UNDERSTOOD = 0.5
_LEAST_FIT = 0.6
_LATEST_DRAWERS, _MOST_SUSPECTS = 60, 10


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
    # A word for the kind is no more telling than the others, even if no drawer has it.
    usual = min(rarity.values())
    rarity = {term: usual if term in _KINDS else weight for term, weight in rarity.items()}
    timelines = Timelines(db, scope)
    rarest = sorted(rarity, key=lambda term: (term in _KINDS, -rarity[term]))[:3]
    nearby = {
        one.order: one for term in rarest for one in timelines.near(term) if kind in (None, one.figure.kind)
    }
    fits = _fits(db, [one for _, one in sorted(nearby.items())], rarity)
    if not fits:
        return None
    uses = Counter(one.slot for one in fits)
    best = {one.slot: fit for one, fit in sorted(fits.items(), key=lambda pair: pair[1])}
    slot, *rest = sorted(best, key=lambda slot: -(best[slot] + 0.015 * math.log(uses[slot])))
    own = without_namesakes(slot, [one for one in fits if _continues(slot, one, rarity)], rarity)
    asserted = [one for one in own if one.figure.role != "event"] or own
    latest, rivals = {one.slot: one for one in fits}, list[Slot]()
    for other in rest:
        is_known = latest[other] in own or any(is_same_thing(other, rival) for rival in rivals)
        if best[other] >= best[slot] - 0.1 and not is_known and len(rivals) < 5:
            rivals.append(other)
    said = list(_best_of_each_drawer(asserted, fits))
    # An announced change implies an earlier value, however loosely that was worded.
    if said and said[0].figure.role == "change":
        said[:0] = [one for one in timelines.of(said[0].slot) if one.order < said[0].order]
    return History(slot, versions(said), [latest[rival] for rival in rivals])


def changes(ctx: Context, scope: Scope, most_drawers: int = 400) -> Iterator[History]:
    """The histories of what the latest drawers give a value to, newest first. Use it inside a snapshot."""
    timelines, said = Timelines(ctx.db, scope), figures.latest(ctx.db, scope, most_drawers)
    return (_history(timelines, slot) for slot in _things(reversed(said)))


def lately_changed(db: Database, scope: Scope, since: dt.date) -> Iterator[History]:
    """It looks only at the likeliest few things, which keeps it quick."""
    said = figures.latest(db, scope.narrowed(since=since), _LATEST_DRAWERS)[::-1]
    repeats = Counter(one.figure.key for one in said)
    # What is announced, or said just once, is news. What is said every day is not.
    suspects = [one for one in said if one.figure.role == "change" and repeats[one.figure.key] <= 5]
    suspects += [one for one in said if repeats[one.figure.key] == 1]
    timelines = Timelines(db, scope)
    for slot in filter(timelines.has_varied, islice(_things(suspects), _MOST_SUSPECTS)):
        found = _history(timelines, slot)
        if len(found.versions) > 1 and found.versions[-1].first.date >= str(since):
            before, now = found.versions[-2:]
            if timelines.revisions(before.last) and not timelines.revisions(now.first):
                yield found


def quote(db: Database, scope: Scope, stated: Stated) -> str:
    passage = passages.fetch(db, scope, [stated.passage])[stated.passage]
    return passage.text[stated.figure.start : stated.figure.end]


def _history(timelines: Timelines, slot: Slot) -> History:
    return History(slot, versions(without_namesakes(slot, timelines.of(slot))), [])


def _things(said: Iterable[Stated]) -> Iterator[Slot]:
    """One slot for each."""
    seen: list[Slot] = []
    for slot in dict.fromkeys(one.slot for one in said):
        if not any(is_same_thing(slot, one) for one in seen):
            seen.append(slot)
            yield slot


def _fits(db: Database, said: list[Stated], rarity: dict[str, float]) -> dict[Stated, float]:
    """How well each figure answers the topic, for those that do."""
    total = sum(rarity.values()) or 1
    names = {term for one in said for term in one.figure.owners} & rarity.keys()
    held = passages.stored_terms(db, {one.passage for one in said})
    fits = {}
    for one in said:
        label, near, owners = one.figure.label, one.figure.near, one.figure.owners
        extra = [term for term in label if term not in rarity and term not in _KINDS]
        if names and names.isdisjoint([*owners, *label]) and not set(owners).isdisjoint(extra):
            continue  # it is someone else's
        if rarity.keys() - names and (rarity.keys() - names).isdisjoint([*label, *near, *_KINDS]):
            continue  # it is theirs, but another thing
        fit = 0.0
        for term, weight in rarity.items():
            if term in label or term in owners or _KINDS.get(term) == one.figure.kind:
                fit += weight * (1 if term in label else _AS_OWNER_OR_KIND)
            elif term in near:
                fit += weight * _IN_CLAUSE
            elif (term in names or not extra) and f" {term} " in held[one.passage]:
                fit += weight * _IN_PASSAGE
            elif one.figure.role == "change" and not extra and term not in names:
                fit += weight * _UNDERSTOOD
        fit = (
            fit / total - 0.03 * len(extra) - 0.1 * (label[-1] in extra) - 0.1 * (one.figure.role == "event")
        )
        fit -= 0.03 * (one.figure.kind in ("weekday", "date", "number"))
        if fit >= _LEAST_FIT:
            fits[one] = fit
    return fits


def _continues(slot: Slot, stated: Stated, topic: Iterable[str]) -> bool:
    figure = stated.figure
    given = {*figure.label, *figure.near, *figure.owners, *slot.owners}.intersection(topic)
    return is_same_thing(slot, stated.slot, given=given, is_change=figure.role == "change")


def _best_of_each_drawer(said: list[Stated], fits: dict[Stated, float]) -> Iterator[Stated]:
    """Where a drawer has the very thing, its look-alikes are other things."""
    for _, of_drawer in groupby(said, lambda one: one.drawer_id):
        own = list(of_drawer)
        least = max(fits[one] for one in own) - 0.02
        yield from (one for one in own if fits[one] >= least or one.figure.role == "change")
