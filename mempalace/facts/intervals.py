"""Arithmetic on the half-open intervals of facts."""

from collections.abc import Iterable
from dataclasses import replace

from mempalace.records import name_key
from mempalace.store.facts import Fact, new_id

_SOURCES = ("source_drawer_id", "source_file", "source_closet")


def overlap(one: Fact, other: Fact) -> bool:
    return one.start < other.end and other.start < one.end


def without(spells: Iterable[Fact], hole: Fact) -> list[Fact]:
    """What is left of them outside the interval of `hole`."""
    left = []
    for fact in spells:
        if not overlap(fact, hole):
            left.append(fact)
            continue
        if has_head := fact.start < hole.start:
            left.append(replace(fact, valid_to=hole.valid_from))
        if hole.end < fact.end:
            triple_id = new_id() if has_head else fact.triple_id
            left.append(replace(fact, valid_from=hole.valid_to, triple_id=triple_id))
    return left


def joined(spells: list[Fact], new: Fact) -> list[Fact]:
    """With `new` among them, last, made one with those that it touches. Two wings each keep their own."""
    touching = [fact for fact in spells if fact.start <= new.end and new.start <= fact.end]
    wing = next(filter(None, (fact.wing for fact in (new, *touching))), None)
    parts = [fact for fact in touching if not fact.wing or name_key(fact.wing) == name_key(wing or "")]
    pieces = [*parts, new]
    whole = replace(
        pieces[0],
        valid_from=min(pieces, key=lambda fact: fact.start).valid_from,
        valid_to=max(pieces, key=lambda fact: fact.end).valid_to,
        wing=pieces[0].wing or wing,
        **{name: getattr(pieces[0], name) or getattr(new, name) for name in _SOURCES},
    )
    return [*(fact for fact in spells if fact not in parts), whole]
