"""Pins in an export. One that is imported is checked against this palace's own drawers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from mempalace.context import Context
from mempalace.drawers import users_words
from mempalace.errors import UsageError
from mempalace.language import quotations
from mempalace.pins import pinning
from mempalace.store import drawers, pins, tidying
from mempalace.store.database import Database
from mempalace.store.pins import Authority, Pin, PinKind, Quotation
from mempalace.store.scope import Scope

Outcome = Literal["added", "updated", "already_here", "forgotten"]


@dataclass(frozen=True)
class Words:
    drawer_id: str
    start: int
    quote: str


@dataclass(frozen=True)
class PinRecord(Words):
    pin_id: str
    wing: str
    kind: PinKind
    by: Authority
    made_at: str
    replaces: Words | None = None
    everywhere: bool = False
    due: str | None = None
    topic: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    run: str | None = None
    removed_by: Authority | None = None


@dataclass(frozen=True)
class Tidied:
    """A model has read this drawer, and need not be paid to do so again."""

    drawer_id: str
    wing: str
    run: str
    at: str


_SHARED = [
    name
    for name in PinRecord.__dataclass_fields__
    if name in Pin.__dataclass_fields__ and name not in ("quote", "replaces")
]


def every_pin(db: Database, scope: Scope) -> Iterator[PinRecord]:
    for pin in reversed(pins.on_record(db, scope)):
        if pin.replaces or pin.kind != "done":  # or what it ends lies in another wing
            yield PinRecord(
                **vars(_words(pin.quote)),
                **{name: getattr(pin, name) for name in _SHARED},
                wing=pin.quote.wing,
                replaces=pin.replaces and _words(pin.replaces),
            )


def every_tidied(db: Database, scope: Scope) -> Iterator[Tidied]:
    return (Tidied(*row) for row in tidying.every_read(db, scope))


def take_pin(ctx: Context, record: PinRecord, own_id: Callable[[str], str]) -> Outcome:
    """`own_id` gives the id that a drawer has here. Words that this palace does not hold count as forgotten."""
    quote = _found(ctx, record, own_id)
    replaced = _found(ctx, record.replaces, own_id) if record.replaces else None
    drawer = quote and drawers.get(ctx.db, ctx.scope, quote.drawer_id)
    is_link = record.kind == "done" or (record.kind == "fact" and record.removed_by and record.replaces)
    if not quote or not drawer or (is_link and not replaced):
        return "forgotten"
    is_users = users_words.are(drawer, quote.start, quote.end)
    if record.kind == "rule" and not is_users:
        raise UsageError("A rule must be the user's own words.", "Remove that line.")
    pin = Pin(
        quote=quote, replaces=replaced, is_users=is_users, **{name: getattr(record, name) for name in _SHARED}
    )
    return pinning.take(ctx, replace(pin, everywhere=pin.everywhere and is_users and ctx.scope.wings is None))


def take_tidied(ctx: Context, record: Tidied) -> Outcome:
    if not drawers.get(ctx.db, ctx.scope, record.drawer_id):
        return "forgotten"
    return "added" if tidying.mark_read(ctx.db, record.drawer_id, record.run, record.at) else "already_here"


def _words(words: Quotation) -> Words:
    return Words(words.drawer_id, words.start, words.text)


def _found(ctx: Context, words: Words, own_id: Callable[[str], str]) -> Quotation | None:
    drawer = drawers.get(ctx.db, ctx.scope, own_id(words.drawer_id))
    place = drawer and quotations.place_near(drawer.content, words.quote, words.start)
    return Quotation.of(drawer, *place) if drawer and place else None
