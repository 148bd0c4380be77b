"""What the record says came after a claim's evidence: a pin, a revised figure, or passages that may bear on it."""

from mempalace.language import layout
from mempalace.language.terms import terms
from mempalace.recall import later, nearness
from mempalace.recall.history import lookup
from mempalace.recall.history.reports import Mention
from mempalace.recall.history.timelines import Timelines
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.evidence import LONGEST_QUOTE, Evidence
from mempalace.store import figures, pins
from mempalace.store.database import Database
from mempalace.store.pins import Pin, Quotation
from mempalace.store.scope import Scope


def as_it_stands(asked: later.Asked, claim: Claim, support: Evidence) -> Finding:
    """Outdated if the record is sure of a change, and otherwise supported."""
    db, scope = asked.view.db, asked.view.scope
    pin = _replacing_pin(db, scope, claim, support)
    if pin and _is_about_just_this(pin, claim, support):
        new, reason = pin.quote, f"A pin says that it was replaced on {pin.quote.date}."
        return Finding("outdated", new.text[:LONGEST_QUOTE], new.date, new.drawer_id, reason)
    if revised := _revised_figure(db, scope, claim, support):
        return revised
    least = nearness.LATER_FOR_AN_EVENT if claim.tells_an_event else nearness.LATER_FOR_A_CLAIM
    found = later.later_passages(asked, support.passage, least=least)
    mentions = later.as_mentions(one for one in found if claim.is_open_to(one.passage.date))
    if pin and all(one["drawer_id"] != pin.quote.drawer_id for one in mentions):
        pinned = Mention(
            date=pin.quote.date, drawer_id=pin.quote.drawer_id, text=pin.quote.text[: later.CHARACTERS]
        )
        mentions = sorted([pinned, *mentions[1 - later.MOST_LATER :]], key=lambda one: one["date"])
    return support.finding("supported")._replace(later=tuple(mentions))


def _replacing_pin(db: Database, scope: Scope, claim: Claim, support: Evidence) -> Pin | None:
    passage = support.passage
    start, end = passage.start + support.start, passage.start + support.end
    words = Quotation(
        passage.drawer_id, start, end, support.quote, passage.wing, passage.date, passage.said_at
    )
    pointing = pins.pointing_to(db, scope, [passage.drawer_id])
    return next(
        (pin for pin in pointing if pin.is_replacing(words) and claim.is_open_to(pin.quote.date)), None
    )


def _is_about_just_this(pin: Pin, claim: Claim, support: Evidence) -> bool:
    """A pin may replace a whole note, or half a sentence, for the sake of something else in it."""
    replaced = pin.replaces.text if pin.replaces else ""
    particulars = set(claim.sentence.terms).intersection(terms(support.quote))
    is_repeated = particulars.issubset(terms(pin.quote.text)) and pin.kind != "done"
    is_one_thing = len(layout.sentences(replaced)) == 1 and particulars.issubset(terms(replaced))
    return is_one_thing and not is_repeated and not claim.tells_an_event


def _revised_figure(db: Database, scope: Scope, claim: Claim, support: Evidence) -> Finding | None:
    """A figure's history reaches drawers that a search for the claim does not bring up."""
    claimed = {value.key for value in claim.sentence.values} | {
        " ".join(terms(one.text)) for one in claim.names
    }
    for stated in figures.in_passages(db, scope, [support.passage.id]):
        if stated.figure.key in claimed and support.start <= stated.figure.start < support.end:
            versions = [
                one for one in Timelines(db, scope).revisions(stated) if claim.is_open_to(one.first.date)
            ]
            if versions and versions[-1].key not in claimed:
                last = versions[-1].first
                reason = f"From {last.date} it is {' to '.join(last.figure.values)}."
                quote = lookup.quote(db, scope, last)[:LONGEST_QUOTE]
                return Finding("outdated", quote, last.date, last.drawer_id, reason)
    return None
