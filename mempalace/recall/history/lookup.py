"""The history of the value that a topic names, and of those that changed lately."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mempalace.language.figures import english
from mempalace.language.terms import terms
from mempalace.recall.history.timelines import Timelines, Version, in_order, versions
from mempalace.recall.question import without_time_words
from mempalace.store import figures, passages
from mempalace.store.database import Database
from mempalace.store.figures import Outline, Slot, Stated
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

# Words that ask for a history, and are no part of its topic.
_ASKING = frozenset(terms("history change much many over project happen take use pay"))
_MOST_TERMS, _MOST_OTHERS = 24, 5
_LATEST_DRAWERS, _MOST_SUSPECTS = 60, 30


@dataclass(frozen=True)
class History:
    slot: Slot
    versions: list[Version]
    others: list[Stated]
    """One figure for each other thing that fits the topic as well."""


def topic_terms(topic: str) -> list[str]:
    own = list(dict.fromkeys(terms(without_time_words(topic))))[:_MOST_TERMS]
    return [term for term in own if term not in _ASKING] or own


def value_history(timelines: Timelines, rarity: Mapping[str, float]) -> History | None:
    """The sure versions of the thing that fits a topic best. `rarity` has the topic's terms."""
    fitting = _fitting(timelines, rarity)
    if not fitting:
        return None
    slot = fitting[0].slot
    return History(slot, versions(timelines.of(slot)), [])


def whole_history(db: Database, scope: Scope, rarity: Mapping[str, float]) -> History | None:
    """Every value stated of that thing, under any of its names, whether or not a change was announced."""
    timelines = Timelines(db, scope)
    fitting = _fitting(timelines, rarity)
    if not fitting:
        return None
    names = _names(timelines, fitting[0].slot, timelines.outlines(fitting[0].label[-1]))
    said = in_order({one: None for slot in names for one in timelines.of(slot)})
    said = [one for one in said if one.passage not in timelines.unrelated_to(said[0].passage)]
    others = [slot for slot in dict.fromkeys(one.slot for one in fitting) if slot not in names]
    latest = [one for slot in others[:_MOST_OTHERS] for one in timelines.of(slot)[-1:]]
    return History(names[0], versions(said, loosely=True), latest)


def changes(db: Database, scope: Scope, most_drawers: int = 400) -> Iterator[History]:
    """The histories of what the latest drawers give a value to, newest first."""
    timelines, said = Timelines(db, scope), figures.latest(db, scope, most_drawers)
    for slot in dict.fromkeys(one.slot for one in reversed(said)):
        yield History(slot, versions(timelines.of(slot)), [])


def lately_changed(db: Database, scope: Scope, since: dt.date) -> Iterator[History]:
    """It looks only at the likeliest few things, which keeps it quick."""
    said = figures.latest(db, scope.narrowed(since=since), _LATEST_DRAWERS)[::-1]
    repeats = Counter((one.slot, one.figure.key) for one in said)
    # What is announced, or seldom said, is news. What is said every day is not.
    said.sort(key=lambda one: (one.figure.role != "change", repeats[one.slot, one.figure.key]))
    suspects = dict.fromkeys(one.slot for one in said if one.figure.role != "passing")
    timelines = Timelines(db, scope)
    for slot in list(suspects)[:_MOST_SUSPECTS]:
        runs = versions(timelines.of(slot))
        if len(runs) > 1 and runs[-1].first.date >= str(since) and timelines.revisions(runs[0].first):
            yield History(slot, runs, [])


def quote(db: Database, scope: Scope, stated: Stated) -> str:
    passage = passages.fetch(db, scope, [stated.passage])[stated.passage]
    return passage.text[stated.figure.start : stated.figure.end]


def topic_of(stated: Stated, passage: Found) -> str:
    """A figure's terms, as its passage words them: the topic whose history it is in."""
    text = f"{passage.heading} {passage.text[stated.figure.start : stated.figure.end]}"
    worded = {" ".join(terms(word)): word for word in re.findall(r"\w+", text)}
    wanted = stated.slot.words
    unworded = [term for term in wanted if term not in worded]
    return " ".join([*unworded, *(word for term, word in worded.items() if term in wanted)])


def _fitting(timelines: Timelines, rarity: Mapping[str, float]) -> list[Outline]:
    """The things that most of the topic names, in passages that hold the rest. The plainest comes first."""
    topic = [term for term in rarity if term not in english.ATTRIBUTES]

    def named(one: Outline) -> float:
        return sum(rarity[term] for term in topic if term in one.slot.words)

    def is_meant(one: Outline) -> bool:
        """ "The rent deposit" is not the rent."""
        return one.label[-1] in topic or (len(topic) > 1 and set(topic) <= set(one.slot.words))

    found = list(filter(is_meant, timelines.outlines(*topic))) if topic else []
    most = max(map(named, found), default=0)
    found = [one for one in found if named(one) == most]
    return sorted(found, key=lambda one: (len(set(one.label) - set(topic)), -one.values, -one.statements))


def _names(timelines: Timelines, slot: Slot, nearby: list[Outline]) -> list[Slot]:
    """The slot, and those that word it a little longer or shorter, as "the monthly spending limit" may."""
    names = [slot]
    for other in dict.fromkeys(one.slot for one in nearby):
        is_nested = all(_is_nested(other, name) for name in names)
        if is_nested and _agree(timelines.of(slot), timelines.of(other)):
            names.append(other)
    return names


def _is_nested(a: Slot, b: Slot) -> bool:
    short, long = sorted((set(a.words), set(b.words)), key=len)
    return (a.wing, a.kind) == (b.wing, b.kind) and short < long and 1 < len(short) >= len(long) - 2


def _agree(own: list[Stated], other: list[Stated]) -> bool:
    """They never differ within a drawer, and share either a value or so long a name that it is no accident."""
    values = {one.drawer_id: one.figure.key for one in own}
    if (
        not own
        or not other
        or any(values.get(one.drawer_id, one.figure.key) != one.figure.key for one in other)
    ):
        return False
    is_long = len(set(own[0].slot.words) & set(other[0].slot.words)) > 2
    return is_long or not set(values.values()).isdisjoint(one.figure.key for one in other)
