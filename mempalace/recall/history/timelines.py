"""How one thing's value went: its statements in order, and the versions that they make."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from mempalace.language.figures import english
from mempalace.language.terms import marker
from mempalace.records import Figure
from mempalace.store import figures, pins
from mempalace.store.database import Database
from mempalace.store.figures import Outline, Slot, Stated
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.store.catalogue import View
    from mempalace.store.postings import Postings

_WEEK = dt.timedelta(days=7)
_REMEMBERED = 512

Read = TypeVar("Read")
# Reading figures was half of a search. A catalogue's postings last until its rows are numbered anew.
_kept: "WeakKeyDictionary[Postings, dict[object, tuple[object, Any]]]" = WeakKeyDictionary()


@dataclass
class Version:
    first: Stated
    last: Stated
    days: int = 1

    @property
    def key(self) -> str:
        return self.first.figure.key


class Timelines:
    """Reads one state of one palace, so use it inside a snapshot."""

    def __init__(self, db: Database, scope: Scope, view: "View | None" = None) -> None:
        """With a `view` of that state, what is read is kept for the next search."""
        self._db, self._scope, self._view = db, scope, view
        self._kept = _kept.setdefault(view.postings, {}) if view else {}
        self.unrelated_to = cache(partial(pins.unrelated_to, db))
        self._read: dict[Slot, list[Stated]] = {}

    def of(self, slot: Slot) -> list[Stated]:
        """All that was said of one thing, in order."""
        if slot not in self._read:
            self._read[slot] = in_order(one for name in self._names(slot) for one in self._under(name))
        return self._read[slot]

    def outlines(self, *terms: str) -> list[Outline]:
        return self._recalled(terms, terms, partial(figures.outlines, self._db, self._scope, list(terms)))

    def _under(self, slot: Slot) -> list[Stated]:
        return self._recalled(slot, slot.words, partial(figures.of_slot, self._db, self._scope, slot))

    def _recalled(self, what: object, terms: Iterable[str], read: Callable[[], Read]) -> Read:
        """It holds until a passage is removed, or one is filed with a figure that any of the terms names."""
        view, key = self._view, (self._scope, what)
        now = view and (view.state.removed, [view.last_with(marker("of", term)) for term in terms])
        kept: tuple[object, Read] | None = self._kept.get(key)
        if kept is None or kept[0] != now:
            if len(self._kept) >= _REMEMBERED:
                self._kept.clear()
            kept = self._kept[key] = now, read()
        return kept[1]

    def _names(self, slot: Slot) -> list[Slot]:
        said = self._under(slot)
        nearby = self.outlines(said[0].figure.label[-1]) if said else []
        kin = [one for one in nearby if (one.slot.wing, one.slot.kind) == (slot.wing, slot.kind)]
        for short in kin:
            if set(short.slot.words) <= set(slot.words) and (long := self._in_full(short, kin)):
                return [long, short.slot]
        return [slot]

    def _in_full(self, short: Outline, kin: list[Outline]) -> Slot | None:
        """Whoever announces a change shortens the name: "the inspection moved to May 6".

        That is sure only if one thing alone can be meant, and none went by the short name before.
        """
        words = set(short.slot.words)
        longer = {one.slot: one for one in kin if words < set(one.slot.words)}
        if len(longer) != 1 or (
            len(words) == 1 and not words.isdisjoint(english.LASTING | english.OCCASIONS)
        ):
            return None
        [long] = longer.values()
        if not set(long.slot.words) - words <= set(long.label) or long.label[-1] != short.label[-1]:
            return None
        said = in_order(self._under(long.slot) + self._under(short.slot))
        first = next((one for one in said if one.slot == short.slot), None)
        return long.slot if first and first is not said[0] and first.figure.role == "change" else None

    def _has_one_value(self, stated: Stated) -> bool:
        """Most things do, and their statements then need no reading."""
        slot, words = stated.slot, set(stated.slot.words)
        alike = [
            (one.slot, one.values)
            for one in self.outlines(stated.figure.label[-1])
            if words.issuperset(one.slot.words) or words.issubset(one.slot.words)
        ]
        return alike == [(slot, 1)]

    def revisions(self, stated: Stated) -> list[Version]:
        """The versions that surely came after this figure. It is empty if the figure stands, or may."""
        if self._has_one_value(stated):
            return []
        said, key = self.of(stated.slot), stated.figure.key
        own = [one for one in said if one.drawer_id == stated.drawer_id]
        if stated not in own or not list(_decisive(own)):
            return []
        since = said[said.index(stated) + 1 :]
        if all(one.figure.key == key for one in since):
            return []
        later = versions(
            [stated], after=[one for one in since if one.passage not in self.unrelated_to(stated.passage)]
        )[1:]
        # A value that comes back unannounced never left: two things go by one name.
        is_announced = any(version.first.figure.role == "change" for version in later)
        return later if is_announced or all(version.key != key for version in later) else []


def in_order(said: Iterable[Stated]) -> list[Stated]:
    """By date. A clock that is set back gives an earlier date to a later note, so those keep their order of filing."""
    dated = sorted(said, key=lambda one: (one.date, one.said_at, one.passage))
    filed = iter(sorted((one for one in dated if one.is_dated_by_clock), key=lambda one: one.said_at))
    return [next(filed) if one.is_dated_by_clock else one for one in dated]


def versions(said: Iterable[Stated], *, after: Iterable[Stated] = (), loosely: bool = False) -> list[Version]:
    """Runs of one value. Unless `loosely`, another value starts a run only if it surely replaces the last."""
    runs: list[Version] = []
    keys: set[str] = set()
    for stated in [*_decisive(said), *_decisive(after)]:
        key = stated.figure.key
        if runs and runs[-1].key == key:
            runs[-1].days += stated.date != runs[-1].last.date
            runs[-1].last = stated
        elif not runs or loosely or key in keys or _replaces(stated, runs[-1]):
            runs.append(Version(stated, stated))
            keys.add(key)
    return runs


def _decisive(said: Iterable[Stated]) -> Iterator[Stated]:
    """Values that stand side by side in a drawer are of two things, unless the later ones are announced."""
    for _, of_drawer in groupby(said, lambda one: one.drawer_id):
        own = list(of_drawer)
        changes = [one for one in own if one.figure.role == "change"]
        if len({one.figure.key for one in own}) == 1:
            yield min(own, key=lambda one: ("change", "state", "passing").index(one.figure.role))
        elif changes and changes[-1].figure.key == own[-1].figure.key:
            yield from (own[0], changes[-1])


def _replaces(stated: Stated, version: Version) -> bool:
    new, old = stated.figure, version.last.figure
    was_sure = version.first.figure.role != "passing" or old.role != "passing"
    is_asserted = new.role == "change" or (new.role == "state" and was_sure)
    return is_asserted and _is_comparable(new, old) and not _is_over(version.last, stated.date)


def _is_comparable(new: Figure, old: Figure) -> bool:
    """ "$300 overdue" is not a new rent, nor is so much a year after so much a month."""
    added = set(new.near) - set(old.near)
    return not added or (
        all(word[0] == "/" for word in added) and not any(word[0] == "/" for word in old.near)
    )


def _is_over(stated: Stated, today: str) -> bool:
    """An occasion that has passed is not revised by the next one."""
    figure = stated.figure
    if figure.kind == "date":
        return figure.key.rpartition("/")[2] <= today
    is_one_day = figure.kind == "weekday" and not figure.values[0].lower().endswith("s")
    is_one_of_many = figure.kind == "time" and english.OCCASIONS.issuperset(figure.label)
    passed = dt.date.fromisoformat(today) - dt.date.fromisoformat(stated.date)
    return (is_one_day or is_one_of_many) and passed > _WEEK
