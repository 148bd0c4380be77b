"""Changing the knowledge graph: adding, ending and replacing facts."""

from typing import NotRequired

from mempalace.context import Context
from mempalace.facts import changes, naming, times
from mempalace.facts.changes import Noop, Triple, arrows, noop_unless
from mempalace.facts.cleaning import Cleaner, Masked, home, within
from mempalace.ops.arguments import Query
from mempalace.ops.registry import operation
from mempalace.store.facts import Fact, shown
from mempalace.store.names import Entity

_TRIPLE = ("subject", "predicate", "object")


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


def _recorded(fact: Fact, meanings: dict[str, Entity]) -> RecordedFact:
    report: RecordedFact = {"success": True, "triple_id": fact.triple_id, "fact": arrows(fact)}
    if valid_from := shown(fact.valid_from):
        report["valid_from"] = valid_from
    if valid_to := shown(fact.valid_to):
        report["valid_to"] = valid_to
    if fact.wing:
        report["wing"] = fact.wing
    other = {text: meant.name for text, meant in meanings.items() if naming.is_other_name(text, meant)}
    return {**report, "resolved": other} if other else report
