"""What the record says came after a claim's evidence: a pin, a revised figure, or passages that may bear on it."""

from mempalace.language import layout
from mempalace.language.terms import terms
from mempalace.recall import later, nearness
from mempalace.recall.history import lookup
from mempalace.recall.history.chains import LONGEST_QUOTE, Chains, Link, old_values
from mempalace.recall.history.timelines import Timelines
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.evidence import Evidence
from mempalace.store import figures
from mempalace.store.database import Database
from mempalace.store.pins import Quotation
from mempalace.store.scope import Scope


def as_it_stands(asked: later.Asked, claim: Claim, support: Evidence) -> Finding:
    """Outdated if the record is sure of a change, and otherwise supported."""
    db, scope = asked.view.db, asked.view.scope
    if replaced := by_pins(asked, claim, support):
        return replaced
    if revised := _revised_figure(db, scope, claim, support):
        return revised
    near = nearness.of(asked.view)
    least = near.later_for_an_event if claim.tells_an_event else near.later_for_a_claim
    found = later.later_passages(asked, support.passage, least=least)
    mentions = later.as_mentions(one for one in found if claim.is_open_to(one.passage.date))
    return support.finding("supported")._replace(later=tuple(mentions))


def by_pins(
    asked: later.Asked, claim: Claim, evidence: Evidence, *, by_value: bool = False
) -> Finding | None:
    """Outdated, if a pin replaced what the evidence says. `by_value` asks that the claim has the replaced value."""
    chains = Chains(asked.view.db, asked.view.scope)
    particulars = set(claim.sentence.terms).intersection(terms(evidence.quote))
    for link in chains.replacing(Quotation.within(evidence.passage, evidence.start, evidence.end)):
        onward = [one for one in chains.onward(link) if claim.is_open_to(one.new.date)]
        has_value = link.pin.kind != "done" and any(value in claim.text for value in old_values(link))
        # That something happened stays true, unless its figure was corrected.
        if not onward or ((by_value or claim.tells_an_event) and not has_value):
            continue
        last = onward[-1]
        is_repeated = particulars.issubset(terms(last.new.text)) and last.pin.kind != "done"
        if _is_about(link, particulars, evidence) and not is_repeated:
            reason = f"A pin says that it was replaced on {link.new.date}."
            return Finding(
                "outdated", last.new.text[:LONGEST_QUOTE], last.new.date, last.new.drawer_id, reason
            )
    return None


def _is_about(link: Link, particulars: set[str], evidence: Evidence) -> bool:
    """A pin may replace a whole note, or half a sentence, for the sake of something else in it."""
    old, new = link.old.text, {*terms(link.new.text), *link.topic}
    if old in evidence.quote:
        return not particulars.isdisjoint(set(terms(old)) - set(terms(evidence.quote.replace(old, " "))))
    sentences = layout.sentences(old, 0, link.languages)
    likeness = [len(new.intersection(terms(old[start:end]))) for start, end in sentences]
    if len(likeness) == 1 or evidence.passage.text not in old:  # someone chose these words
        return True
    return len(new.intersection(terms(evidence.quote))) >= max(*likeness, 1)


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
