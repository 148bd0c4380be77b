"""Pinning quotations, and confirming, finishing, removing and listing pins."""

from typing import NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers.filing import FiledDrawer
from mempalace.drawers.finding import Hinted, find, place_hint, preview
from mempalace.errors import UsageError
from mempalace.facts.changes import Noop, noop_unless
from mempalace.ops.arguments import Limit, Offset, Query
from mempalace.ops.registry import operation
from mempalace.pins import finishing, pinning
from mempalace.pins.checking import Request, checked, located
from mempalace.store import pins
from mempalace.store.pins import Authority, Pin, PinKind

_LONGEST_SHOWN = 500


class Replaced(TypedDict):
    drawer_id: str
    date: str
    quote: str


class ShownPin(TypedDict):
    pin_id: str
    kind: PinKind
    by: Authority
    """`rule` marks a proposal."""
    drawer_id: str
    wing: str
    date: str
    quote: str
    replaces: NotRequired[Replaced]
    due: NotRequired[str]
    topic: NotRequired[str]
    everywhere: NotRequired[bool]
    subject: NotRequired[str]
    predicate: NotRequired[str]
    object: NotRequired[str]
    run: NotRequired[str]


class Pinned(ShownPin, Noop):
    success: bool


@operation(writes=True, idempotent=True, core=True, command="pin", positional=("drawer_id", "quote"))
def pin(
    ctx: Context,
    drawer_id: str,
    quote: Query,
    kind: PinKind,
    topic: Query | None = None,
    due: str | None = None,
    replaces: str | None = None,
    replaces_quote: Query | None = None,
    everywhere: bool = False,
    subject: Query | None = None,
    predicate: Query | None = None,
    object: Query | None = None,
) -> Pinned:
    """Mark a drawer's exact words as a fact, standing rule, to-do or appointment, and what they replace.

    Args:
        kind: done ends what it replaces.
        replaces: The earlier drawer's id.
        everywhere: For all wings.
    """
    request = Request(
        drawer_id, quote, kind, topic, due, replaces, replaces_quote, everywhere, subject, predicate, object
    )
    with ctx.db.transaction():
        made, changed = pinning.add(ctx, checked(ctx, request))
    return {"success": True, **_shown(made), **noop_unless(changed)}


@operation(writes=True, idempotent=True, command="confirm", positional=("pin_id",))
def confirm_pin(ctx: Context, pin_id: str, everywhere: bool = False) -> Pinned:
    """Accept a proposal, or another's pin, as your own. To reject one, unpin it.

    Args:
        everywhere: Let a rule or a fact hold in every wing.
    """
    with ctx.db.transaction():
        changed = pinning.confirm(ctx, pinning.find_pin(ctx, pin_id), everywhere=everywhere)
        confirmed = pins.get(ctx.db, ctx.scope, pin_id)
    assert confirmed
    return {"success": True, **_shown(confirmed), **noop_unless(changed)}


class Unpinned(TypedDict):
    success: bool
    pin_id: str


@operation(writes=True, destroys=True, idempotent=True, command="unpin", positional=("pin_id",))
def unpin(ctx: Context, pin_id: str) -> Unpinned:
    """Remove a pin, or reject a proposal. Its drawer stays. What a person removes, no agent or rule puts back."""
    with ctx.db.transaction():
        pinning.remove(ctx, pinning.find_pin(ctx, pin_id))
    return {"success": True, "pin_id": pin_id}


@operation(writes=True, tool=False, command="done", positional=("pin_id",))
def finish_todo(ctx: Context, pin_id: str) -> FiledDrawer:
    """Tick off a to-do, by filing a note that says so. To take that back, delete the note."""
    with ctx.db.transaction():
        return finishing.finish(ctx, pinning.find_pin(ctx, pin_id)).report()


class Separated(Noop):
    success: bool


@operation(writes=True, idempotent=True, command="unrelated", positional=("drawer_id", "other_drawer_id"))
def mark_unrelated(
    ctx: Context,
    drawer_id: str,
    other_drawer_id: str,
    quote: Query | None = None,
    other_quote: Query | None = None,
) -> Separated:
    """Say that two passages are about different things, so that neither is shown as revising or following the other.

    Args:
        other_drawer_id: The other passage's drawer.
        quote: The words meant. Default: the whole drawer.
        other_quote: The words meant in the other drawer.
    """
    with ctx.db.transaction():
        one = located(find(ctx, drawer_id), quote)[0]
        other = located(find(ctx, other_drawer_id), other_quote, "other_quote")[0]
        if one.overlaps(other):
            raise UsageError("Those are the same words.", "Give two drawers, or two quotations of one.")
        earlier, later = sorted((one, other), key=lambda words: words.order)
        return {"success": True, **noop_unless(pinning.separate(ctx, later, earlier))}


class ListedPin(ShownPin):
    ended: NotRequired[bool]


class PinPage(Hinted):
    pins: list[ListedPin]
    total: int


@operation(command="pins")
def list_pins(
    ctx: Context,
    wing: str | None = None,
    kind: PinKind | None = None,
    drawer_id: str | None = None,
    by: Authority | None = None,
    in_force: bool = False,
    as_of: str | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
    run: str | None = None,
) -> PinPage:
    """Page through pins, newest first. One that was replaced, finished or withdrawn is marked `ended`.

    Args:
        kind: Only pins of this kind.
        drawer_id: Only this drawer's pins.
        by: Who made them. Those by rule are proposals.
        in_force: Leave out those that have ended.
        run: Only those that this run of tidy made.
    """
    scope = ctx.narrowed(as_of=as_of)
    with ctx.db.snapshot():
        if drawer_id:
            find(ctx, drawer_id)
        page, total = pins.page(
            ctx.db,
            scope,
            wing=wing,
            drawer_id=drawer_id,
            kind=kind,
            by=by,
            run=run,
            with_ended=not in_force,
            limit=limit,
            offset=offset,
        )
        unended = pins.unended(ctx.db, scope, page)
    listed = [cast(ListedPin, _shown(one)) for one in page]
    for one in listed:
        if one["pin_id"] not in unended:
            one["ended"] = True
    return {"pins": listed, "total": total, **(Hinted() if page else place_hint(ctx, wing))}


def _shown(pin: Pin) -> ShownPin:
    quote = pin.quote
    shown = ShownPin(
        pin_id=pin.pin_id,
        kind=pin.kind,
        by=pin.by,
        drawer_id=quote.drawer_id,
        wing=quote.wing,
        date=quote.date,
        quote=preview(quote.text, _LONGEST_SHOWN),
    )
    if earlier := pin.replaces:
        text = preview(earlier.text, _LONGEST_SHOWN)
        shown["replaces"] = Replaced(drawer_id=earlier.drawer_id, date=earlier.date, quote=text)
    optional = ("due", "topic", "everywhere", "subject", "predicate", "object", "run")
    return cast(ShownPin, shown | {name: value for name in optional if (value := getattr(pin, name))})
