"""Facts proposed from the values that drawers have given to things over time."""

import re
from collections.abc import Iterator
from itertools import islice

from mempalace.context import Context
from mempalace.facts import naming
from mempalace.facts.intervals import overlap
from mempalace.facts.plans import Step
from mempalace.language.figures.values import NUMBER_WORDS
from mempalace.language.names import capitalised
from mempalace.language.terms import terms
from mempalace.recall.history import lookup
from mempalace.recall.history.lookup import History
from mempalace.records import MAX_NAME_CHARACTERS, name_key
from mempalace.store import facts, passages
from mempalace.store.facts import Fact
from mempalace.store.scope import Scope

_PLANNED = ("subject", "predicate", "object", "valid_from", "valid_to", "source_drawer_id")
# An unclear history with more versions than this mixes up several things.
_MOST_UNCLEAR_VERSIONS = 3


def proposals(ctx: Context, scope: Scope, most_things: int) -> list[Step]:
    """Things whose value clearly changed come first, and then those that were stated on most days."""
    with ctx.db.snapshot():
        found = sorted(lookup.changes(ctx.db, scope), key=lambda one: -sum(v.days for v in one.versions))
        sure = [one for one in found if _is_clear(one)]
        doubtful = [one for one in found if one not in sure and _is_worth_offering(one)]
        taken: set[tuple[str, str, str]] = set()
        news = filter(None, (list(_steps(ctx, one, one in sure, taken)) for one in [*sure, *doubtful]))
        return [step for steps in islice(news, most_things) for step in steps]


def _is_worth_offering(found: History) -> bool:
    """A lone weekday, or a count in words, is said in passing."""
    if not 0 < len(found.versions) <= _MOST_UNCLEAR_VERSIONS:
        return False
    figure = found.versions[0].first.figure
    return figure.kind != "weekday" and figure.values[0].lower() not in NUMBER_WORDS


def _is_clear(found: History) -> bool:
    """Each later value came on a later day, was announced or borne out, and none came back."""
    runs = found.versions
    is_distinct = len({run.key for run in runs}) == len({run.first.date for run in runs}) == len(runs)
    is_sure = all(run.first.figure.role == "change" or run.days > 1 for run in runs[1:])
    return len(runs) > 1 and is_distinct and is_sure


def _steps(ctx: Context, found: History, is_sure: bool, taken: set[tuple[str, str, str]]) -> Iterator[Step]:
    subject, predicate = _wording(ctx, found)
    slot = (found.slot.wing, name_key(subject), predicate)
    if slot in taken:
        return
    taken.add(slot)
    ends = [*(version.first.date for version in found.versions[1:]), None]
    for version, end in zip(found.versions, ends, strict=True):
        stated = version.first
        value = " to ".join(stated.figure.values)
        if stated.date == end or max(map(len, (subject, predicate, value))) > MAX_NAME_CHARACTERS:
            continue
        new = Fact(subject, predicate, value, stated.date, end, stated.wing, stated.drawer_id)
        known = _recorded(ctx, new)
        why = " ".join(lookup.quote(ctx.db, ctx.scope, stated).split())
        if known is None:
            arguments = {name: getattr(new, name) for name in _PLANNED if getattr(new, name)}
            yield Step("add", arguments, why, is_sure)
            continue
        # Later values take the wording that a person has chosen.
        subject, predicate = known.subject, known.predicate
        if end and not known.valid_to and known.start < new.end:
            ending = {"subject": subject, "predicate": predicate, "object": known.object, "ended": end}
            yield Step("invalidate", ending | {"wing": stated.wing}, "another value followed", is_sure)


def _recorded(ctx: Context, new: Fact) -> Fact | None:
    meant = naming.candidates(ctx, new.subject)
    subjects = meant[0].keys if len(meant) == 1 else {name_key(new.subject)}
    values = {key for one in naming.candidates(ctx, new.object) for key in one.keys}
    believed = facts.believed(facts.scope_for(ctx.scope, new.wing))
    for fact in facts.timeline(ctx.db, believed, facts.about(values, "incoming")):
        is_same = fact.source_drawer_id == new.source_drawer_id or name_key(fact.subject) in subjects
        if is_same and overlap(fact, new):
            return fact
    return None


def _wording(ctx: Context, found: History) -> tuple[str, str]:
    """A slot is held as stems, so its words are taken from a passage that states it."""
    stated = min((v.first for v in found.versions), key=lambda one: not one.figure.owners)
    passage = passages.fetch(ctx.db, ctx.scope, [stated.passage])[stated.passage]
    text = f"{passage.text[stated.figure.start : stated.figure.end]}\n{passage.heading}\n{passage.text}"
    owners = set(found.slot.words)
    names = (
        name for name in capitalised(text) if name.is_sure or terms(name.text) == [*stated.figure.owners]
    )
    named = [name.text for name in names if owners.intersection(terms(name.text))]
    subject = min(named, key=lambda name: not owners.issuperset(terms(name)), default=passage.wing)
    spelt = {term: word for word in reversed(re.findall(r"\w+", text)) for term in terms(word)}
    label = [term for term in dict.fromkeys(stated.figure.label) if term not in terms(subject)]
    words = " ".join(spelt.get(term, term) for term in label)
    return subject, name_key(words or stated.figure.kind)
