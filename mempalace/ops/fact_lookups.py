"""Reading the knowledge graph: what held, and what the palace believed."""

from typing import Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.facts import naming, times
from mempalace.facts.cleaning import within
from mempalace.ops.arguments import Limit, Offset, Query
from mempalace.ops.bounds import fitting
from mempalace.ops.registry import operation
from mempalace.records import name_key, timestamp
from mempalace.store import facts
from mempalace.store.facts import Direction, FactReport

# Hosts cut a longer result. kg_timeline pages through the rest.
_MOST_FACTS, _MOST_CHARACTERS = 100, 25_000


class Candidate(TypedDict):
    id: str
    name: str


class _Lookup(TypedDict):
    entity: str
    resolved_from: NotRequired[str]
    candidates: NotRequired[list[Candidate]]
    hint: NotRequired[str]


class DirectedFact(FactReport):
    direction: Literal["outgoing", "incoming"]


class _Extent(TypedDict, total=False):
    total: int
    known_at: str


class EntityFacts(_Lookup, _Extent):
    as_of: str | None
    facts: list[DirectedFact]
    count: int


@operation(title="Look up facts", core=True, command="kg query", positional=("entity",))
def kg_query(
    ctx: Context,
    entity: Query,
    as_of: str | None = None,
    direction: Direction = "both",
    known_at: str | None = None,
    wing: Query | None = None,
) -> EntityFacts:
    """The facts about a person or thing, current ones first.

    Args:
        entity: A name, an alias, or a part that only one name has.
        as_of: Only what held then.
        direction: outgoing: it is the subject; incoming: the object.
        known_at: As the palace believed then.
    """
    misspelt = _wing_hint(ctx, wing)
    ctx = within(ctx, wing)
    conditions = [facts.believed(ctx.scope, times.read(ctx, known_at).last if known_at else None)]
    if as_of:
        when = times.read(ctx, as_of)
        conditions.append(facts.in_force(when.first if when.is_period else when.last, when.last))
    with ctx.db.snapshot():
        keys, report = _looked_up(ctx, entity)
        found = facts.latest_about(ctx.db, keys, direction, *conditions, limit=_MOST_FACTS)
        total = facts.count_about(ctx.db, keys, direction, *conditions)
    listed: list[DirectedFact] = [
        {"direction": "outgoing" if name_key(fact.subject) in keys else "incoming", **fact.report()}
        for fact in found
    ]
    listed.sort(key=lambda fact: not fact["current"])
    listed = fitting(listed, _MOST_CHARACTERS)
    extent = _Extent(known_at=known_at) if known_at else _Extent()
    if total > len(listed):
        extent["total"], report["hint"] = total, "kg_timeline pages through all of them."
    return {**report, "as_of": as_of, "facts": listed, "count": len(listed), **extent, **misspelt}


class Timeline(_Lookup):
    timeline: list[FactReport]
    count: int
    total: int
    offset: int
    limit: int


@operation(title="Timeline of facts", command="kg timeline", positional=("entity",))
def kg_timeline(
    ctx: Context,
    entity: Query | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
    wing: Query | None = None,
) -> Timeline:
    """Facts in the order that they began: those about one person or thing, or all."""
    misspelt = _wing_hint(ctx, wing)
    ctx = within(ctx, wing)
    with ctx.db.snapshot():
        conditions, report = [facts.believed(ctx.scope)], _Lookup(entity="all")
        if entity:
            keys, report = _looked_up(ctx, entity)
            conditions.append(facts.about(keys))
        page = [fact.report() for fact in facts.timeline(ctx.db, *conditions, limit=limit, offset=offset)]
        total = facts.count(ctx.db, *conditions)
    return {
        **report,
        "timeline": page,
        "count": len(page),
        "total": total,
        "offset": offset,
        "limit": limit,
        **misspelt,
    }


class FactTotals(TypedDict):
    entities: int
    triples: int
    current_facts: int
    expired_facts: int
    future_facts: int
    relationship_types: list[str]


@operation(title="Count facts", command="kg stats")
def kg_stats(ctx: Context, wing: Query | None = None) -> FactTotals:
    """How many facts there are, and which predicates they use."""
    scope, now = within(ctx, wing).scope, timestamp()
    believed = facts.believed(scope)
    with ctx.db.snapshot():
        total = facts.count(ctx.db, believed)
        current = facts.count(ctx.db, believed, facts.in_force(now))
        begun = facts.count(ctx.db, believed, facts.in_force(facts.DAWN, now))
        return {
            "entities": facts.entity_count(ctx.db, scope),
            "triples": total,
            "current_facts": current,
            "expired_facts": begun - current,
            "future_facts": total - begun,
            "relationship_types": facts.predicates(ctx.db, scope),
        }


def _looked_up(ctx: Context, text: str) -> tuple[frozenset[str], _Lookup]:
    """The keys of what a reader means, and what to tell them about it."""
    meant = naming.candidates(ctx, text)
    if not meant:
        hint = f"There is no fact about {text[:128]!r}. {naming.advice(ctx, text)}"
        return frozenset(), {"entity": text, "hint": hint}
    if len(meant) > 1:
        listed = sorted(one.name for one in meant)[: naming.MOST_LISTED]
        candidates = [Candidate(id=name_key(name), name=name) for name in listed]
        hint = f"{naming.ambiguity(text, meant)} Ask for one."
        return frozenset(), {"entity": text, "candidates": candidates, "hint": hint}
    report: _Lookup = {"entity": meant[0].name}
    if naming.is_other_name(text, meant[0]):
        report["resolved_from"] = text
    return meant[0].keys, report


def _wing_hint(ctx: Context, wing: str | None) -> Hinted:
    """The facts of no wing show under any wing, and would hide that it is misspelt."""
    if not wing or facts.last_recorded(ctx.db, ctx.scope.narrowed(wing), 1):
        return {}
    return place_hint(ctx, wing)
