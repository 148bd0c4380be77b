"""Making and removing pins. A person overrules an agent, and an agent a rule. Call each inside a transaction."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from mempalace.context import Context
from mempalace.errors import NotFoundError, PalaceError
from mempalace.pins import dues, graph
from mempalace.pins.checking import authority, check_whose
from mempalace.store import pins
from mempalace.store.pins import Pin, Quotation, rank
from mempalace.store.scope import Scope


def find_pin(ctx: Context, pin_id: str) -> Pin:
    pin = pins.get(ctx.db, ctx.scope, pin_id)
    if pin is None or pin.removed_by:
        raise NotFoundError(f"There is no pin {pin_id[:80]!r}.", "list_pins gives each pin's pin_id.")
    return pins.get(ctx.db, Scope(), pin_id) or pin


def add(ctx: Context, pin: Pin) -> tuple[Pin, bool]:
    """Record a checked pin. Gives the pin that now stands, and whether anything changed."""
    there = pins.on_drawers(ctx.db, Scope(), [pin.quote.drawer_id])
    removals = [one for one in there if _forbids(one, pin)]
    if any(rank(one.removed_by or "rule") > rank(pin.by) for one in removals):
        raise PalaceError(
            "A person has removed that pin, and only a person can put it back.", "Leave it out."
        )
    same = next((one for one in there if one.is_decided and _is_same(one, pin)), None)
    if same:
        merged = _merged(same, pin)
        if merged == same:
            return same, False
        pin = merged
    elif pin.kind in ("todo", "event") and not pin.due:
        calendar = dues.calendar_of(ctx, pin.quote.date)
        pin = replace(pin, due=dues.only_day(pin.quote.text, calendar, is_event=pin.kind == "event"))
    pins.delete(ctx.db, [one.pin_id for one in removals])
    _write(ctx, pin, "pin", same)
    return pin, True


def confirm(ctx: Context, pin: Pin, *, everywhere: bool) -> bool:
    """Make a pin the caller's own. Returns whether anything changed."""
    by = max(pin.by, authority(ctx), key=rank)
    confirmed = replace(pin, by=by, everywhere=everywhere)
    check_whose(ctx, confirmed)
    confirmed = replace(confirmed, everywhere=everywhere or pin.everywhere, run=None, score=1)
    if confirmed == pin:
        return False
    _write(ctx, confirmed, "confirm_pin")
    return True


def remove(ctx: Context, pin: Pin) -> None:
    """A rule, a to-do or an event goes wholly, though its words were pinned more than once."""
    if rank(pin.by) > rank(authority(ctx)):
        raise PalaceError(
            "A person made or confirmed that pin, and only a person can remove it.",
            f"The user can run `mempalace unpin {pin.pin_id}` at a terminal.",
        )
    removed = [pin]
    if pin.kind in ("rule", "todo", "event"):
        there = pins.on_drawers(ctx.db, Scope(), [pin.quote.drawer_id])
        removed = [one for one in there if one.kind == pin.kind and one.quote.overlaps(pin.quote)]
    for one in removed:
        if not one.removed_by and rank(one.by) <= rank(authority(ctx)):
            bare = Pin(one.kind, one.by, one.quote, one.replaces, pin_id=one.pin_id, made_at=one.made_at)
            pins.save(ctx.db, replace(bare, removed_by=authority(ctx)))
            graph.withdraw(ctx, one)
            ctx.log("unpin", one.pin_id, one.quote.wing)


def separate(ctx: Context, later: Quotation, earlier: Quotation) -> bool:
    """Record that the one does not replace the other, whatever rules say. Returns whether that is new."""
    note = Pin("fact", authority(ctx), later, earlier, removed_by=authority(ctx))
    links = [one for one in pins.on_drawers(ctx.db, Scope(), [later.drawer_id]) if _has_link_of(one, note)]
    if any(one.is_decided and rank(one.by) > rank(note.by) for one in links):
        raise PalaceError(
            "A person has pinned the one as replacing the other.", "Only a person can undo that."
        )
    live = [one for one in links if not one.removed_by]
    if not live and any(
        _is_same(one, note) and rank(one.removed_by or "rule") >= rank(note.by) for one in links
    ):
        return False
    for one in live:
        # A to-do that replaces nothing after all is still a to-do.
        if one.kind == "done":
            pins.delete(ctx.db, [one.pin_id])
        else:
            pins.save(ctx.db, replace(one, replaces=None))
        graph.withdraw(ctx, replace(one, subject=None))
    pins.save(ctx.db, note)
    ctx.log("unrelated", note.pin_id, later.wing)
    return True


def propose(ctx: Context, drawer_id: str, proposals: Iterable[Pin]) -> None:
    """Put these in place of a drawer's earlier proposals. Those that were rejected or are barred are left out."""
    there = pins.on_drawers(ctx.db, Scope(), [drawer_id])
    earlier = [one for one in there if one.by == "rule" and not one.removed_by]
    pins.delete(ctx.db, [one.pin_id for one in earlier])
    for pin in proposals:
        if (pin.is_users or pin.kind != "rule") and not any(_forbids(one, pin) for one in there):
            # The same proposal keeps its id, which someone may be about to confirm.
            same = next((one for one in earlier if _is_same(one, pin)), pin)
            pins.save(ctx.db, replace(pin, by="rule", everywhere=False, pin_id=same.pin_id))


def take(ctx: Context, pin: Pin) -> Literal["added", "updated", "already_here"]:
    """Another palace's pin, whose facts come by themselves. Of two decisions on one pin, the higher stands."""
    known = pins.get(ctx.db, Scope(), pin.pin_id)
    there = pins.on_drawers(ctx.db, Scope(), [pin.quote.drawer_id])
    if known:
        if known.quote.drawer_id != pin.quote.drawer_id or _standing(pin) <= _standing(known):
            return "already_here"
    elif any(
        _standing(one) >= _standing(pin) and (_is_same(one, pin) or _forbids(one, pin)) for one in there
    ):
        return "already_here"
    pins.save(ctx.db, pin)
    if known and pin.removed_by:
        graph.withdraw(ctx, known)
    ctx.log("import", pin.pin_id, pin.quote.wing)
    return "updated" if known else "added"


def _standing(pin: Pin) -> tuple[int, bool, bool]:
    return rank(pin.removed_by or pin.by), bool(pin.removed_by), pin.everywhere


def _write(ctx: Context, pin: Pin, action: str, earlier: Pin | None = None) -> None:
    if earlier and earlier.triple != pin.triple:
        graph.withdraw(ctx, earlier)
    pins.save(ctx.db, pin)
    graph.feed(ctx, pin)
    ctx.log(action, pin.pin_id, pin.quote.wing)


def _merged(known: Pin, new: Pin) -> Pin:
    """What the new one adds or corrects. It stays with the run, if any, that first made it."""
    if rank(known.by) > rank(new.by):
        return known
    given = {
        name: getattr(new, name) for name in ("due", "topic", "subject", "predicate", "object", "everywhere")
    }
    if new.run and new.run != known.run:
        return known  # or undoing that run could not take back what it changed
    return replace(known, by=new.by, run=new.run, **{name: value for name, value in given.items() if value})


def _is_same(one: Pin, other: Pin) -> bool:
    return (one.kind, one.quote, one.replaces) == (other.kind, other.quote, other.replaces)


def _has_link_of(one: Pin, other: Pin) -> bool:
    return bool(
        one.replaces
        and other.replaces
        and one.replaces.overlaps(other.replaces)
        and one.quote.overlaps(other.quote)
    )


def _forbids(removed: Pin, new: Pin) -> bool:
    """A removal covers any overlapping quotation, so that trimming a word does not get round it."""
    if not removed.removed_by:
        return False
    if removed.is_only_a_link:
        return _has_link_of(removed, new)
    # A rule would come back into the wake-up as a key fact, and the reverse.
    is_alike = removed.kind == new.kind or ({removed.kind, new.kind} == {"rule", "fact"} and not new.replaces)
    return _has_link_of(removed, new) or (is_alike and removed.quote.overlaps(new.quote))
