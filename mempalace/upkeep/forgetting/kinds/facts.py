"""Facts. One goes with its source drawer, with the pin that gave it, or with the sentence that states it."""

from collections.abc import Iterator
from functools import partial

from mempalace.context import Context
from mempalace.drawers import tombstones
from mempalace.store import drawers, facts, pins
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.kinds.pins import records as pin_records
from mempalace.upkeep.forgetting.losses import Loss, Losses
from mempalace.upkeep.forgetting.wording import is_distinctive

_STATED = "An erased sentence states it."


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    lost_pins = {pin.id for pin in pin_records(ctx, request, losses) if request.why_it_goes(pin)}
    for fact in facts.everything(ctx.db, ctx.scope):
        follows = doubt = None
        if loss := losses.by_drawer.get(fact.source_drawer_id or ""):
            follows = _follows_source(fact, loss)
            if not (follows or loss.leaves_sentence_with(fact.object)):
                doubt = "Its source loses text, and what is left does not state it."
        elif losses.by_drawer and _is_stated(ctx, fact, losses):
            follows = _STATED
        if not follows and fact.source_closet in lost_pins:
            follows = "The pin that gave it goes."
        yield Record(
            *("fact", fact.triple_id, fact.wing, f"{fact.sentence}\n{fact.source_closet or ''}"),
            erase=partial(_erase, ctx, fact),
            preview=fact.sentence,
            labels={"wing": fact.wing, "source": fact.source_file},
            source_file=fact.source_file,
            follows=follows,
            doubt=doubt,
        )


def _follows_source(fact: facts.Fact, loss: Loss) -> str | None:
    if not loss.left:
        return "Its source drawer goes."
    # In its own source, "she" or "I" may stand for the subject.
    for phrases in ((fact.subject, fact.object), (fact.object,)):
        if loss.leaves_sentence_with(*phrases):
            return None
        if loss.takes_sentence_with(*phrases):
            return _STATED
    return None


def _is_stated(ctx: Context, fact: facts.Fact, losses: Losses) -> bool:
    """One that came from a drawer that stays rests on that drawer."""
    phrases = [fact.object] if is_distinctive(fact.object) else [fact.subject, fact.object]
    return losses.include_sentence_with(*phrases) and not (
        fact.source_drawer_id and drawers.get(ctx.db, ctx.scope, fact.source_drawer_id)
    )


def _erase(ctx: Context, fact: facts.Fact) -> None:
    tombstones.add_record(ctx.db, "fact", fact.triple_id)
    facts.erase(ctx.db, [fact.triple_id])
    if fact.source_closet:  # a pin that stays would give it again
        pins.drop_triples(ctx.db, [fact.source_closet])
