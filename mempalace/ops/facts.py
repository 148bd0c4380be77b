"""The knowledge graph: facts, with when they held and when they were recorded."""

from typing import Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.facts import changes, naming, times
from mempalace.facts.changes import Noop, Triple, arrows, noop_unless
from mempalace.facts.cleaning import Cleaner, Masked, home, within
from mempalace.ops.arguments import Limit, Offset, Query
from mempalace.ops.bounds import fitting
from mempalace.ops.registry import operation
from mempalace.records import name_key, timestamp
from mempalace.store import facts
from mempalace.store.facts import Direction, Fact, FactReport, shown
from mempalace.store.names import Entity

# Hosts cut a longer result. kg_timeline pages through the rest.
_MOST_FACTS, _MOST_CHARACTERS = 100, 25_000
_TRIPLE = ("subject", "predicate", "object")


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
        {
            "direction": "outgoing" if name_key(fact.subject) in keys else "incoming",
            **fact.report(),
        }
        for fact in found
    ]
    listed.sort(key=lambda fact: not fact["current"])
    listed = fitting(listed, _MOST_CHARACTERS)
    extent = _Extent(known_at=known_at) if known_at else _Extent()
    if total > len(listed):
        extent["total"], report["hint"] = total, "kg_timeline pages through all of them."
    return {**report, "as_of": as_of, "facts": listed, "count": len(listed), **extent, **misspelt}


class RecordedFact(Masked):
    success: bool
    triple_id: str
    fact: str
    valid_from: NotRequired[str]
    valid_to: NotRequired[str]
    wing: NotRequired[str]
    resolved: NotRequired[dict[str, str]]
    """The name that each alias was taken for."""
    reason: NotRequired[str]
    hint: NotRequired[str]


@operation(title="Add a fact", writes=True, idempotent=True, core=True, command="kg add", positional=_TRIPLE)
def kg_add(
    ctx: Context,
    subject: Query,
    predicate: Query,
    object: Query,
    valid_from: str | None = None,
    valid_to: str | None = None,
    source_drawer_id: Query | None = None,
    wing: Query | None = None,
    source_file: Query | None = None,
    source_closet: Query | None = None,
) -> RecordedFact:
    """Record a fact, such as Ada, works_at, Acme. If it replaces one, use kg_supersede.

    Args:
        valid_from: A year, month, day or instant.
        valid_to: The first day it no longer holds.
    """
    cleaner = Cleaner()
    subject, predicate = cleaner.name("subject", subject), cleaner.predicate(predicate)
    object = cleaner.value(predicate, object)
    valid_from, valid_to = times.interval(ctx, valid_from, valid_to)
    source_file, source_closet = (text and cleaner.text(text) for text in (source_file, source_closet))
    with ctx.db.transaction():
        wing = home(ctx, wing and cleaner.text(wing), source_drawer_id)
        ctx = within(ctx, wing)
        triple = Triple(naming.to_record(ctx, subject), predicate, naming.to_record(ctx, object))
        words = (triple.subject.name, predicate, triple.object.name)
        new = Fact(*words, valid_from, valid_to, wing, source_drawer_id, source_file, source_closet)
        outcome = changes.add(ctx, triple, new)
    report = _recorded(outcome.fact, {subject: triple.subject, object: triple.object})
    if not outcome.changed:
        report["reason"] = "already_exists"
    if valid_to and outcome.fact.end > new.end:
        report["hint"] = "It is already known to hold for longer. kg_invalidate ends a fact."
    return {**report, **cleaner.report()}


class EndedFact(Noop):
    success: bool
    triple_id: str
    fact: str
    ended: str | None
    withdrawn: NotRequired[bool]


@operation(title="End a fact", writes=True, idempotent=True, command="kg invalidate", positional=_TRIPLE)
def kg_invalidate(
    ctx: Context,
    subject: Query,
    predicate: Query,
    object: Query,
    ended: str | None = None,
    wing: Query | None = None,
) -> EndedFact:
    """End a fact. It stays in the timeline, unless it ends as it starts and so never held.

    Args:
        ended: The first day or instant at which it no longer holds. Default: now.
    """
    ctx, cleaner = within(ctx, wing), Cleaner()
    subject, predicate = cleaner.name("subject", subject), cleaner.predicate(predicate)
    with ctx.db.transaction():
        triple = changes.find(ctx, subject, predicate, cleaner.value(predicate, object))
        fact, changed = changes.end(ctx, triple, times.read(ctx, ended) if ended else None)
    report = EndedFact(success=True, triple_id=fact.triple_id, fact=arrows(fact), ended=shown(fact.valid_to))
    if fact.start == fact.end:
        report["withdrawn"] = True
    return {**report, **noop_unless(changed)}


class SupersedingFact(RecordedFact, Noop):
    superseded: str


@operation(
    title="Replace a fact",
    writes=True,
    idempotent=True,
    core=True,
    command="kg supersede",
    positional=(*_TRIPLE[:2], "old_object", "new_object"),
)
def kg_supersede(
    ctx: Context,
    subject: Query,
    predicate: Query,
    old_object: Query,
    new_object: Query,
    at: str | None = None,
    source_drawer_id: Query | None = None,
    wing: Query | None = None,
) -> SupersedingFact:
    """Replace a fact's value from `at` (default: now). The old one stays in history."""
    cleaner = Cleaner()
    subject, predicate = cleaner.name("subject", subject), cleaner.predicate(predicate)
    old_object, new_object = Cleaner().value(predicate, old_object), cleaner.value(predicate, new_object)
    with ctx.db.transaction():
        new_wing = home(ctx, wing, source_drawer_id) if source_drawer_id else None
        ctx = within(ctx, wing)
        old = changes.find(ctx, subject, predicate, old_object)
        successor = naming.to_record(ctx, new_object)
        if successor == old.object and not naming.as_written(new_object).keys & successor.keys:
            successor = naming.as_written(new_object)  # from "Acme Labs" to "Acme"
        new = Fact(
            old.subject.name, predicate, successor.name, wing=new_wing, source_drawer_id=source_drawer_id
        )
        outcome = changes.supersede(ctx, old, successor, new, times.read(ctx, at) if at else None)
    report = _recorded(outcome.fact, {subject: old.subject, new_object: successor})
    return {**report, "superseded": old.object.name, **noop_unless(outcome.changed), **cleaner.report()}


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
    if _is_other_name(text, meant[0]):
        report["resolved_from"] = text
    return meant[0].keys, report


def _wing_hint(ctx: Context, wing: str | None) -> Hinted:
    """The facts of no wing show under any wing, and would hide that it is misspelt."""
    if not wing or facts.last_recorded(ctx.db, ctx.scope.narrowed(wing), 1):
        return {}
    return place_hint(ctx, wing)


def _is_other_name(text: str, meant: Entity) -> bool:
    return name_key(naming.unquoted(text)) != name_key(meant.name)


def _recorded(fact: Fact, meanings: dict[str, Entity]) -> RecordedFact:
    report: RecordedFact = {"success": True, "triple_id": fact.triple_id, "fact": arrows(fact)}
    if valid_from := shown(fact.valid_from):
        report["valid_from"] = valid_from
    if valid_to := shown(fact.valid_to):
        report["valid_to"] = valid_to
    if fact.wing:
        report["wing"] = fact.wing
    other = {text: meant.name for text, meant in meanings.items() if _is_other_name(text, meant)}
    return {**report, "resolved": other} if other else report
