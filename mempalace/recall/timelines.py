"""How one thing's value went: which figures are about the same thing, and the versions that they make."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mempalace.language.terms import terms
from mempalace.records import Figure
from mempalace.store import figures
from mempalace.store.database import Database
from mempalace.store.figures import Stated
from mempalace.store.scope import Scope

# "The dose of aspirin" is "aspirin": these only say that it has a value.
_ATTRIBUTES = frozenset(
    terms(
        "dose dosage price cost amount value time date day version number count size total figure name identity"
    )
)
# Labels that differ by one of these are about two things.
_CONTRASTS = frozenset(
    terms(
        "stretch base min minimum max maximum upper lower first second third next last backup start end extra"
    )
)
# The latest passages with a given word in a label. It bounds the work, whatever the palace's size.
_MOST_PASSAGES = 1500


class Slot(NamedTuple):
    """What a figure is the value of."""

    wing: str
    kind: str
    label: tuple[str, ...]
    owners: tuple[str, ...]

    @classmethod
    def of(cls, stated: Stated) -> "Slot":
        return cls(stated.wing, stated.figure.kind, stated.figure.label, stated.figure.owners)


@dataclass
class Version:
    first: Stated
    last: Stated
    days: int = 1

    @property
    def key(self) -> str:
        return self.first.figure.key


class Timelines:
    """Reads one state of one palace. Use it inside a snapshot."""

    def __init__(self, db: Database, scope: Scope) -> None:
        self._source = (db, figures.state(db), scope)

    def about(self, term: str) -> Sequence[Stated]:
        """The figures with a term in their label, in the order that they were said."""
        return _about(*self._source, term)

    def of(self, slot: Slot) -> Sequence[Stated]:
        """All that was said of one slot, in order."""
        return _statements(*self._source, slot)

    def revisions(self, stated: Stated) -> list[Version]:
        """The versions that came after this figure. It is empty if the figure stands."""
        figure = stated.figure
        if figure.mood in ("event", "former"):
            return []
        said = [one for one in self.of(Slot.of(stated)) if one.order >= stated.order[:2]]
        own = [one for one in said if one.drawer_id == stated.drawer_id]
        # Values that stand side by side belong to two things, whatever their labels suggest.
        beside = {one.figure.key for one in own if one.figure.mood == "state"} - {figure.key}
        later = [one for one in said if one.order > stated.order and one.figure.key not in beside]
        found = [version for version in versions([stated, *later])[1:] if _revises(version.first, figure)]
        is_stray = (
            found and found[-1].key == figure.key and all(v.first.figure.mood != "change" for v in found)
        )
        return [] if is_stray or all(version.key == figure.key for version in found) else found


def versions(statements: Iterable[Stated]) -> list[Version]:
    """Runs of one value. A drawer that gives several keeps the standing one, unless it announces a change."""
    runs: list[Version] = []
    current = (one for one in statements if one.figure.mood != "former")
    for _, of_drawer in groupby(current, lambda one: one.drawer_id):
        for stated in _decisive(list(of_drawer), runs[-1].key if runs else None):
            if runs and runs[-1].key == stated.figure.key:
                runs[-1].days += stated.date != runs[-1].last.date
                runs[-1].last = stated
            else:
                runs.append(Version(stated, stated))
    return runs


def is_same_thing(a: Slot, b: Slot, *, loosely: bool = False) -> bool:
    if (a.wing, a.kind) != (b.wing, b.kind) or (a.owners and b.owners and set(a.owners).isdisjoint(b.owners)):
        return False
    short, long = sorted((_core(a), _core(b)), key=len)
    extra = set(long) - set(short)
    return set(short) <= set(long) and extra.isdisjoint(_CONTRASTS) and (loosely or long[-1] in short)


@lru_cache(maxsize=4096)
def _core(slot: Slot) -> tuple[str, ...]:
    """A label without its owner and its empty words, as long as something is left."""
    unowned = tuple(term for term in slot.label if term not in slot.owners) or slot.label
    return tuple(term for term in unowned if term not in _ATTRIBUTES) or unowned


def _decisive(said: list[Stated], standing: str | None) -> Iterator[Stated]:
    changes = [one for one in said if one.figure.mood == "change"]
    if standing is None and changes and said[0].figure.key != changes[-1].figure.key:
        yield said[0]
    keys = Counter(one.figure.key for one in said)
    if changes and (len(keys) == 1 or changes[-1].order >= said[-1].order or standing not in keys):
        key = changes[-1].figure.key
    else:
        key = standing if standing and standing in keys else keys.most_common(1)[0][0]
    yield next(one for one in said if one.figure.key == key)


def _revises(later: Stated, figure: Figure) -> bool:
    """A date that has passed is not revised by the next appointment's, nor is a day's weekday."""
    if later.figure.mood == "change":
        return True
    return figure.kind != "weekday" and (figure.kind != "date" or later.date <= figure.key[:10])


@lru_cache(maxsize=64)
def _about(db: Database, _state: object, scope: Scope, term: str) -> list[Stated]:
    return figures.labelled(db, scope, term, _MOST_PASSAGES)


@lru_cache(maxsize=256)
def _statements(db: Database, state: object, scope: Scope, slot: Slot) -> list[Stated]:
    core = _core(slot)
    nearby = {one.order: one for term in {core[0], core[-1]} for one in _about(db, state, scope, term)}
    is_same = lru_cache(maxsize=None)(lambda other, loosely: is_same_thing(slot, other, loosely=loosely))
    found = [
        one
        for _, one in sorted(nearby.items())
        if one.figure.kind == slot.kind and one.figure.mood != "event" and is_same(Slot.of(one), False)
    ]
    # "Billing moved from Postgres to MySQL" is about the billing database, if that was Postgres.
    keys = {one.figure.key for one in found}
    moves = {
        (one.passage, one.figure.start, one.figure.label)
        for one in nearby.values()
        if one.figure.mood == "former" and one.figure.key in keys and is_same(Slot.of(one), True)
    }
    moved = [one for one in nearby.values() if (one.passage, one.figure.start, one.figure.label) in moves]
    return sorted(
        {*found, *(one for one in moved if one.figure.kind == slot.kind)}, key=lambda one: one.order
    )
