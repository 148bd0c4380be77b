"""Adding, ending and superseding facts. Call each inside a transaction.

The spells of a triple are the intervals in which it held. In one wing they neither overlap nor touch.
"""

import difflib
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.facts import naming
from mempalace.facts.intervals import joined, overlap, without
from mempalace.facts.times import When
from mempalace.records import timestamp
from mempalace.store import drawers, facts
from mempalace.store.facts import Fact, shown
from mempalace.store.names import Entity

_NEAR_MATCHES = 5
_MOST_COMPARED = 500


class Triple(NamedTuple):
    subject: Entity
    predicate: str
    object: Entity

    def spells(self, ctx: Context) -> list[Fact]:
        return facts.spells(ctx.db, ctx.scope, self.subject.keys, self.predicate, self.object.keys)


class Outcome(NamedTuple):
    fact: Fact
    changed: bool


def find(ctx: Context, subject: str, predicate: str, value: str) -> Triple:
    """A triple that has been recorded, or else a failure that lists the near matches."""
    owner = naming.existing(ctx, subject)
    if owner is None:
        raise NotFoundError(f"There is no fact about {subject!r}.", naming.advice(ctx, subject))
    triple = Triple(owner, predicate, naming.existing(ctx, value) or naming.as_written(value))
    if triple.spells(ctx):
        return triple
    missing = Fact(owner.name, predicate, naming.unquoted(value))
    known = facts.latest_about(ctx.db, owner.keys, "both", facts.believed(ctx.scope), limit=_MOST_COMPARED)
    near = sorted(known, key=lambda f: -difflib.SequenceMatcher(None, f.sentence, missing.sentence).ratio())
    listed = "; ".join(f"{arrows(fact)} ({dates(fact)})" for fact in near[:_NEAR_MATCHES])
    hint = f"The nearest are: {listed}." if near else "kg_add records a new one."
    raise NotFoundError(f"There is no fact {arrows(missing)}.", hint)


def add(ctx: Context, triple: Triple, new: Fact) -> Outcome:
    before = triple.spells(ctx)
    now = timestamp()
    if before and new.valid_from is None:
        # With no start it speaks of the latest spell, and must not cover the time between the others.
        known = [fact for fact in before if fact.start < new.end and (new.valid_to or fact.end > now)]
        if known:
            new = replace(new, valid_from=known[-1].valid_from, valid_to=new.valid_to or known[-1].valid_to)
        elif new.valid_to is None:
            new = replace(new, valid_from=now)
    # A start that was unknown is now known.
    dated = [
        replace(fact, valid_from=new.valid_from) if not fact.valid_from and fact.end == new.end else fact
        for fact in before
    ]
    *after, whole = joined(dated, new)
    if new.source_drawer_id and not drawers.get(ctx.db, ctx.scope, whole.source_drawer_id or ""):
        whole = replace(whole, source_drawer_id=new.source_drawer_id)  # the first source was deleted
    return Outcome(whole, commit(ctx, "kg_add", before, [*after, whole]))


def end(ctx: Context, triple: Triple, when: When | None) -> Outcome:
    """Gives the fact with its new end. One that ends as it starts never held, and is withdrawn."""
    before = after = triple.spells(ctx)
    when = when or _now_or_nearest(before)
    if ended := _ended_at(before, when):
        return Outcome(ended, False)
    holding, at = _holding(ctx, triple, before, when)
    for fact in holding:
        after = _cut(after, fact, replace(fact, valid_from=at))
    return Outcome(replace(holding[0], valid_to=at), commit(ctx, "kg_invalidate", before, after))


def supersede(ctx: Context, old: Triple, successor: Entity, new: Fact, when: When | None) -> Outcome:
    """The new value takes the rest of the old one's spell, and the two are left with no instant in common."""
    if old.object.keys & successor.keys:
        raise UsageError(f"The old and the new value are both {successor.name!r}.", "Give a different value.")
    olds, news = old.spells(ctx), old._replace(object=successor).spells(ctx)
    before, now = [*olds, *news], timestamp()
    if when is None:
        last_end = max(fact.end for fact in olds)
        is_repeat = any(fact.start == last_end and fact.holds_at(now) for fact in news)
        when = When(last_end if is_repeat else now)
    if _ended_at(olds, when) and (done := [fact for fact in news if fact.holds_at(when.first)]):
        return Outcome(done[0], False)
    holding, at = _holding(ctx, old, olds, when)
    moment = facts.instant(at)
    for fact in holding:
        # A successor that was recorded too early starts at the boundary. Its finished spells are history.
        past = replace(fact, valid_to=at)
        for early in [one for one in news if one.end > moment > one.start and overlap(one, past)]:
            news = _cut(news, early, past if early.valid_from else replace(past, valid_from=None))
    for fact in holding:
        rest = replace(new, valid_from=at, valid_to=fact.valid_to, wing=new.wing or fact.wing)
        news = joined(news, replace(rest, triple_id=facts.new_id()))
    for fact in news:
        olds = without(olds, fact)
    return Outcome(news[-1], commit(ctx, "kg_supersede", before, [*olds, *news]))


def commit(ctx: Context, action: str, before: Iterable[Fact], after: Iterable[Fact]) -> bool:
    """Record the difference as new versions, all at one instant. Returns whether there was any."""
    earlier, later = ({fact.triple_id: fact for fact in side} for side in (before, after))
    # Never before what it replaces, even if the clock was set back.
    now = max([timestamp(), *(fact.recorded_at for fact in earlier.values())])
    changed = [fact for key, fact in (earlier | later).items() if earlier.get(key) != later.get(key)]
    for fact in changed:
        if fact.triple_id in later:
            facts.save(ctx.db, replace(fact, recorded_at=now))
        else:
            facts.retire(ctx.db, fact, now)
        ctx.log(action, fact.triple_id, fact.wing)
    return bool(changed)


def arrows(fact: Fact) -> str:
    return f"{fact.subject} → {fact.predicate} → {fact.object}"


def dates(fact: Fact) -> str:
    ends = (("from", fact.valid_from), ("until", fact.valid_to))
    return " ".join(f"{word} {shown(bound)}" for word, bound in ends if bound) or "undated"


def _now_or_nearest(spells: list[Fact]) -> When:
    """With no time given, a fact that is yet to start is withdrawn, and one that has ended stays so."""
    now, last = timestamp(), max(spells, key=lambda fact: fact.end)
    if any(fact.holds_at(now) for fact in spells):
        return When(now)
    return When((last.valid_from if last.start > now else last.valid_to) or now)


def _cut(spells: list[Fact], fact: Fact, hole: Fact) -> list[Fact]:
    return [*(other for other in spells if other != fact), *without([fact], hole)]


def _ended_at(spells: list[Fact], when: When) -> Fact | None:
    """The spell that this same change has already ended."""
    if any(fact.start <= when.last and when.first < fact.end for fact in spells):
        return None
    return next((fact for fact in spells if fact.end == when.first), None)


def _holding(ctx: Context, triple: Triple, spells: list[Fact], when: When) -> tuple[list[Fact], str]:
    """The spells in force, one for each wing, and the bound at which to end them."""
    # A fact that began at noon can be ended "on" that day, though the day began earlier.
    within = [f.valid_from for f in spells if f.valid_from and when.first < f.start <= when.last]
    for at in [when.bound, *([] if when.is_period else within)]:
        if holding := [fact for fact in spells if fact.holds_at(facts.instant(at))]:
            return holding, at
    held = f"{arrows(spells[0])} holds {' and '.join(map(dates, spells[-_NEAR_MATCHES:]))}"
    if all(fact.start > when.first for fact in spells):
        raise UsageError(
            f"{held}, so it cannot end at {shown(when.bound)}, before it starts.", "Give a later time."
        )
    then = (facts.believed(ctx.scope), facts.with_predicate(triple.predicate), facts.in_force(when.first))
    others = facts.latest_about(ctx.db, triple.subject.keys, "outgoing", *then, limit=_NEAR_MATCHES)
    hint = "Give a time at which it holds, or record what came after it with kg_add."
    if others:
        hint = f"What holds then is {'; '.join(map(arrows, others))}. Name that, or an earlier time."
    raise PalaceError(f"{held}, so at {shown(when.bound)} it has already ended.", hint)


class Noop(TypedDict):
    noop: NotRequired[bool]


def noop_unless(changed: bool) -> Noop:
    return {} if changed else {"noop": True}
