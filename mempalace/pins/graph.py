"""Feeding the temporal graph. A pin's fact holds from its note's day until the day of what replaces it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mempalace.context import Context
from mempalace.facts import changes, naming
from mempalace.facts.changes import Triple
from mempalace.facts.cleaning import within
from mempalace.facts.intervals import without
from mempalace.store import pins
from mempalace.store.facts import Fact
from mempalace.store.pins import Pin
from mempalace.store.scope import Scope


def feed(ctx: Context, pin: Pin) -> None:
    """Give the graph a new pin's fact, and end those of the words that it replaces."""
    for one in [*_replaced_by(ctx, pin), pin]:
        _record(ctx, one)


def withdraw(ctx: Context, pin: Pin) -> None:
    """Take back what `feed` did, once the pin is gone."""
    _retract(ctx, pin)
    for one in _replaced_by(ctx, pin):
        _record(ctx, one)


@contextmanager
def following(ctx: Context, drawer_ids: Iterable[str]) -> Iterator[None]:
    """Put it around a change that may take these drawers' pins away or redate them, inside its transaction."""
    own = [pin for pin in pins.on_drawers(ctx.db, ctx.scope, drawer_ids) if pin.is_decided]
    touched = {one for pin in own for one in (*_replaced_by(ctx, pin), pin) if one.subject}
    ends = {pin: _replaced_on(ctx, pin) for pin in sorted(touched, key=lambda pin: pin.quote.order)}
    yield
    for before, end in ends.items():
        if pin := pins.get(ctx.db, ctx.scope, before.pin_id):
            if is_redated := pin.quote.date != before.quote.date:
                _retract(ctx, pin)
            if is_redated or _replaced_on(ctx, pin) != end:
                _record(ctx, pin)


def _retract(ctx: Context, pin: Pin) -> None:
    if pin.subject:
        ctx, triple = _triple(ctx, pin)
        own = [fact for fact in triple.spells(ctx) if fact.source_closet == pin.pin_id]
        changes.commit(ctx, "unpin", own, [])


def _replaced_by(ctx: Context, pin: Pin) -> list[Pin]:
    if not (replaced := pin.replaces):
        return []
    there = pins.on_drawers(ctx.db, ctx.scope, [replaced.drawer_id])
    return [one for one in there if not one.removed_by and one.quote.overlaps(replaced)]


def _record(ctx: Context, pin: Pin) -> None:
    if not pin.subject:
        return
    quote, until = pin.quote, _replaced_on(ctx, pin)
    ctx, triple = _triple(ctx, pin)
    words = (triple.subject.name, triple.predicate, triple.object.name)
    if until:
        # Only the spell that this note speaks of: the same value may have come back since.
        rest = Fact(*words, until, None, quote.wing)
        begun = Fact(*words, quote.date).start
        held = [fact for fact in triple.spells(ctx) if fact.start <= begun < fact.end]
        changes.commit(ctx, "pin", held, without(held, rest))
    if until != quote.date:
        changes.add(
            ctx, triple, Fact(*words, quote.date, until, quote.wing, quote.drawer_id, None, pin.pin_id)
        )


def _replaced_on(ctx: Context, pin: Pin) -> str | None:
    """From any wing, or a limited caller would reopen it. Words that give the same fact again do not end it."""
    dates = (
        later.quote.date
        for later in pins.pointing_to(ctx.db, Scope(), [pin.quote.drawer_id])
        if later.is_replacing(pin.quote) and later.triple != pin.triple
    )
    return min(dates, default=None)


def _triple(ctx: Context, pin: Pin) -> tuple[Context, Triple]:
    ctx, (subject, predicate, value) = within(ctx, pin.quote.wing), pin.triple
    return ctx, Triple(naming.to_record(ctx, subject), predicate, naming.to_record(ctx, value))
