"""Pins follow an edit wherever their words survive it."""

from dataclasses import replace

from mempalace.context import Context
from mempalace.drawers import users_words
from mempalace.language import quotations
from mempalace.language.languages import Languages
from mempalace.records import Drawer
from mempalace.store import pins, tidying
from mempalace.store.pins import Pin, Quotation
from mempalace.store.scope import Scope


def follow(ctx: Context, drawer: Drawer) -> None:
    """Call it in the transaction that changed the drawer's text. A model has yet to read the new one."""
    ids, everything = [drawer.drawer_id], Scope()
    own = pins.on_drawers(ctx.db, everything, ids)
    for pin in {pin.pin_id: pin for pin in [*own, *pins.pointing_to(ctx.db, everything, ids)]}.values():
        if moved := _moved(pin, drawer, own, ctx.languages):
            pins.save(ctx.db, moved)
        else:
            pins.delete(ctx.db, [pin.pin_id])
    tidying.mark_unread(ctx.db, drawer.drawer_id)


def _moved(pin: Pin, drawer: Drawer, own: list[Pin], languages: Languages) -> Pin | None:
    quote, replaced = _found_again(pin.quote, drawer), pin.replaces and _found_again(pin.replaces, drawer)
    if pin.replaces and not replaced and pin.is_decided:
        # The chain closes over the link that went.
        earlier = (one.replaces for one in own if one.is_decided and one.quote.overlaps(pin.replaces))
        replaced = next(filter(None, (_found_again(words, drawer) for words in earlier if words)), None)
    if quote is None or (pin.is_only_a_link and not replaced):
        return None
    pin = replace(pin, quote=quote, replaces=replaced)
    if quote.drawer_id != drawer.drawer_id:
        return pin
    if not users_words.are(drawer, quote.start, quote.end):
        # The edit may have given the words to another speaker.
        return None if pin.kind == "rule" else replace(pin, is_users=False, everywhere=False)
    if pin.kind == "rule":
        # Words that the edit added to its sentence may turn it round.
        start, end = users_words.whole_sentences(drawer, quote.start, quote.end, languages)
        beside = drawer.content[start : quote.start] + drawer.content[quote.end : end]
        return None if any(map(str.isalpha, beside)) else pin
    return pin


def _found_again(words: Quotation, drawer: Drawer) -> Quotation | None:
    if words.drawer_id != drawer.drawer_id:
        return words
    place = quotations.place_near(drawer.content, words.text, words.start)
    return place and Quotation.of(drawer, *place)
