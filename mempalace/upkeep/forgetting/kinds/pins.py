"""Pins. One goes with the words that it points to, or by its own labels."""

from collections.abc import Iterator
from functools import partial

from mempalace.context import Context
from mempalace.drawers import tombstones
from mempalace.language import quotations
from mempalace.store import pins
from mempalace.store.pins import Pin, Quotation
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.losses import Losses


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    for pin in pins.on_record(ctx.db, ctx.scope):
        labels = " ".join(filter(None, (pin.topic, *pin.triple))).replace("_", " ")
        is_lost = _is_lost(pin.quote, losses) or (pin.is_only_a_link and _is_lost(pin.replaces, losses))
        # A removal is no pin to its user. It goes with its words unannounced, as a proposal does.
        if not pin.removed_by:
            yield Record(
                *("pin", pin.pin_id, pin.quote.wing, labels),
                erase=partial(_erase, ctx, pin),
                preview=f"{pin.kind}: {pin.topic or pin.quote.text}",
                follows="The words that it points to go." if is_lost else None,
                can_stay=not is_lost,
            )


def _is_lost(words: Quotation | None, losses: Losses) -> bool:
    loss = words and losses.by_drawer.get(words.drawer_id)
    return bool(words and loss and not quotations.places(loss.left, words.text))


def _erase(ctx: Context, pin: Pin) -> None:
    tombstones.add_record(ctx.db, "pin", pin.pin_id)
    pins.delete(ctx.db, [pin.pin_id])
