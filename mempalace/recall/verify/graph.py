"""Checking a claim against the graph's facts."""

import datetime as dt

from mempalace.language.terms import terms
from mempalace.recall.verify import english
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.readers import Reader
from mempalace.records import timestamp
from mempalace.store import facts, relevant_facts
from mempalace.store.database import Database
from mempalace.store.scope import Scope


def against_facts(db: Database, scope: Scope, claim: Claim, reader: Reader) -> Finding | None:
    """A fact speaks for a claim that names both its ends, in their roles, and says no more than it does."""
    if claim.quotations or english.NEGATION.search(claim.text):
        return None
    dates = claim.sentence.dates
    day = dates[0].spans[0].last if dates else scope.before and scope.before - dt.timedelta(1)
    moment = facts.last_instant(day) if day else timestamp()
    speaking = [
        fact
        for fact in relevant_facts.timeline(db, scope, claim.text)
        if fact.start <= moment and _says(fact, claim, reader)
    ]
    for fact in speaking:
        if fact.holds_at(moment) or claim.is_about_the_start:
            return Finding("supported", *_source(fact), "A fact says so.")
    if not speaking:
        return None
    return Finding(
        "outdated",
        *_source(speaking[-1]),
        f"That fact ended on {facts.local_day(speaking[-1].valid_to or '')}.",
    )


def _says(fact: facts.Fact, claim: Claim, reader: Reader) -> bool:
    values = " ".join(
        claim.text[value.start : value.end] for value in claim.sentence.values if value.kind != "date"
    )
    said, subject, target = {*claim.terms, *terms(values)}, terms(fact.subject), terms(fact.object)
    if said.isdisjoint(subject) or not said.issuperset(target):
        return False
    ends = [term in subject for term in claim.sentence.terms if term in subject or term in target]
    if ends[:1] == [True] and said <= set(terms(fact.sentence)):
        return True
    # In other words, or the other way round, it takes reading. It may bring no figure or name of its own.
    brought = terms(" ".join([values, *(name.text for name in claim.sentence.names if name.is_sure)]))
    is_within = not claim.sentence.dates and set(brought) <= set(terms(fact.sentence))
    return is_within and reader.read(f"{fact.sentence}.", claim.text) == "follows"


def _source(fact: facts.Fact) -> tuple[str, str, str | None]:
    return fact.sentence, facts.local_day(fact.valid_from or fact.recorded_at), fact.source_drawer_id
