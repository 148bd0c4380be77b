"""How one thing's value went: which figures are about the same thing, and the versions that they make."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from mempalace.language.figures.values import NUMBER_WORDS
from mempalace.language.terms import terms
from mempalace.records import Figure
from mempalace.store import figures
from mempalace.store.database import Database
from mempalace.store.figures import Slot, Stated
from mempalace.store.scope import Scope

# "The dose of aspirin" is "aspirin": these only say that it has a value.
_ATTRIBUTES = frozenset(
    terms(
        "dose dosage price cost amount value time date day version number count size total weight figure name identity"
    )
)
_RATES = frozenset(terms("second minute hour day week month year"))
_PERIODS = frozenset(terms("daily weekly monthly yearly annual"))
# Labels that differ by one of these are about two things.
_CONTRASTS = frozenset(
    terms("stretch min minimum max maximum upper lower first second third next backup end extra range work")
)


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
        state = figures.state(db)
        _move_to(state)
        self._source = (db, state, scope)

    def near(self, term: str) -> Sequence[Stated]:
        """The figures with a term in their clause, in the order that they were said."""
        return _near(*self._source, term)

    def of(self, slot: Slot) -> Sequence[Stated]:
        """All that was said of one thing, in order."""
        return _statements(*self._source, slot)

    def has_varied(self, slot: Slot) -> bool:
        """Whether a thing ever had two values, which is far quicker to tell than what they were."""
        return len({one.key for one in _same_thing(*self._source, slot)}) > 1

    def revisions(self, stated: Stated) -> list[Version]:
        """The versions that came after this figure. It is empty if the figure stands."""
        figure = stated.figure
        if (
            figure.role in ("event", "former")
            or _last_rival(*self._source, stated.slot, figure.key) < stated.date
        ):
            return []
        said = [one for one in self.of(stated.slot) if one.date >= stated.date]
        # Values that stand side by side belong to two things, whatever their labels suggest.
        own = (one.figure for one in said if one.drawer_id == stated.drawer_id)
        beside = {other.key for other in own if other.role == "state"} - {figure.key}
        later = [one for one in said if one.order > stated.order and one.figure.key not in beside]
        vague = {slot for slot in {one.slot for one in later} if self._might_be_another(slot, stated)}
        later = [one for one in later if one.slot not in vague or one.figure.key == figure.key]
        said = without_namesakes(stated.slot, [stated, *later], figure.near)
        found = [version for version in versions(said)[1:] if _revises(version.first, stated)]
        is_announced = any(version.first.figure.role == "change" for version in found)
        is_stray = found and found[-1].key == figure.key and not is_announced
        return [] if is_stray or all(version.key == figure.key for version in found) else found

    def _might_be_another(self, short: Slot, stated: Stated) -> bool:
        """Where there is car insurance and home insurance, "the insurance" revises neither."""
        if not set(short.label) < set(stated.figure.label) - _ATTRIBUTES:
            return False
        return any(
            set(short.label) < set(other.slot.label)
            and other.key != stated.figure.key
            and not is_same_thing(stated.slot, other.slot)
            for other in _same_thing(*self._source, short)
        )


def versions(statements: Iterable[Stated]) -> list[Version]:
    """Runs of one value. A drawer that gives several keeps the standing one, unless it announces a change."""
    runs: list[Version] = []
    asserted = (one for one in statements if one.figure.role != "former")
    for _, of_drawer in groupby(asserted, lambda one: one.drawer_id):
        for stated in _decisive(list(of_drawer), runs[-1].key if runs else None):
            if runs and runs[-1].key == stated.figure.key:
                runs[-1].days += stated.date != runs[-1].last.date
                runs[-1].last = stated
            elif (
                not runs
                or stated.figure.role == "change"
                or is_same_rate(runs[-1].first.figure, stated.figure)
            ):
                runs.append(Version(stated, stated))
    return runs


def is_same_rate(a: Figure, b: Figure) -> bool:
    """So much a month and so much a year cannot be compared. A figure that gives no rate fits either."""
    own, other = _RATES.intersection(a.near), _RATES.intersection(b.near)
    return not (own and other and own.isdisjoint(other))


def is_same_thing(a: Slot, b: Slot, *, given: Collection[str] = (), is_change: bool = False) -> bool:
    """One label may add words to the other, but not both. Terms in `given` are known to be true of both.

    With `is_change`, `b` announces a change, where a short name will do: "billing moved to MySQL".
    """
    if (a.wing, a.kind) != (b.wing, b.kind) or (a.owners and b.owners and set(a.owners).isdisjoint(b.owners)):
        return False
    shared = set(a.label) & set(b.label) - _ATTRIBUTES or set(a.label) == set(b.label) or given
    only_a, only_b = (
        set(one.label) - {*other.label, *other.owners, *one.owners, *given} - _ATTRIBUTES
        for one, other in ((a, b), (b, a))
    )
    if not shared or (only_a and only_b) or not _CONTRASTS.isdisjoint(only_a | only_b):
        return False
    # "The rent deposit" is not the rent.
    return _head(b) not in only_b and (is_change or _head(a) not in only_a)


def without_namesakes(slot: Slot, said: Sequence[Stated], given: Iterable[str] = ()) -> list[Stated]:
    """A longer label, such as "Anna's budget", may repeat the value of "the budget" but gives it no new one.

    Terms in `given` are known to be true of the slot. An announced change may add any word but a name.
    """
    known = {*slot.label, *slot.owners, *given, *_ATTRIBUTES, *_PERIODS}

    def is_own(figure: Figure) -> bool:
        added = set(figure.label) - known
        return not added or (figure.role == "change" and added.isdisjoint(figure.owners))

    keys = {one.figure.key for one in said if is_own(one.figure)}
    return [one for one in said if one.figure.key in keys]


def _head(slot: Slot) -> str:
    return next((term for term in reversed(slot.label) if term not in _ATTRIBUTES), slot.label[-1])


def _anchors(slot: Slot) -> set[str]:
    """Any label for the same thing has one of these."""
    own = [term for term in slot.label if term not in _ATTRIBUTES and term not in slot.owners]
    return {_head(slot), *own[:1]}


def _decisive(said: list[Stated], standing: str | None) -> Iterator[Stated]:
    keys = Counter(one.figure.key for one in said) if len(said) > 1 else None
    if not keys or len(keys) == 1:
        yield next((one for one in said if one.figure.role == "change"), said[0])
        return
    changes = [one for one in said if one.figure.role == "change"]
    if changes and standing is None:
        yield said[0]
    if changes and (changes[-1].figure.key == said[-1].figure.key or standing not in keys):
        yield changes[-1]
    else:
        key = standing if standing in keys else keys.most_common(1)[0][0]
        yield next(one for one in said if one.figure.key == key)


def _revises(later: Stated, stated: Stated) -> bool:
    """A date that has passed is not revised by the next appointment's, nor is one day's weekday."""
    kind, is_bare_name = stated.figure.kind, set(stated.figure.label) <= set(stated.figure.owners)
    if stated.figure.label == ("name",):
        return False  # "his name is Ned" does not say whose
    if is_bare_name and kind in ("time", "date", "weekday"):
        return False
    if kind == "date":
        return later.date <= stated.figure.key[:10] or (
            later.figure.role == "change" and stated.date < stated.figure.key
        )
    is_passing = kind == "weekday" or stated.figure.values[0].split()[0] in NUMBER_WORDS  # "two dogs ran by"
    return later.figure.role == "change" or not is_passing


@lru_cache(maxsize=1)
def _move_to(_state: object) -> None:
    """Free what was read of earlier states, forgotten words included."""
    for cache in (_near, _outline, _same_thing, _statements):
        cache.cache_clear()


# Each cache is keyed by the palace's state, so a write by any process is seen at once.
@lru_cache(maxsize=32)
def _near(db: Database, _state: object, scope: Scope, term: str) -> list[Stated]:
    return figures.near(db, scope, term)


@lru_cache(maxsize=1024)
def _outline(db: Database, _state: object, scope: Scope, term: str) -> list[figures.Outline]:
    return figures.outline(db, scope, term)


@lru_cache(maxsize=4096)
def _same_thing(db: Database, state: object, scope: Scope, slot: Slot) -> list[figures.Outline]:
    return [
        one
        for term in _anchors(slot)
        for one in _outline(db, state, scope, term)
        if one.slot.kind == slot.kind and is_same_thing(slot, one.slot, is_change=one.is_change)
    ]


def _last_rival(db: Database, state: object, scope: Scope, slot: Slot, key: str) -> str:
    """The last day on which the thing had another value. Most never had, which spares reading their figures."""
    return max((one.last_seen for one in _same_thing(db, state, scope, slot) if one.key != key), default="")


@lru_cache(maxsize=128)
def _statements(db: Database, state: object, scope: Scope, slot: Slot) -> list[Stated]:
    same_thing = {(one.slot, one.is_change) for one in _same_thing(db, state, scope, slot)}
    labels = {one.label for one, _ in same_thing}
    found = {one.order: one for term in _anchors(slot) for one in figures.labelled(db, scope, term, labels)}
    return [one for _, one in sorted(found.items()) if (one.slot, one.figure.role == "change") in same_thing]
