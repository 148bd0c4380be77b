"""Checking a claim against the drawers, and against facts. Closets play no part."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mempalace.context import Context
from mempalace.language import layout
from mempalace.language.sentence import Sentence, read_sentence
from mempalace.language.spans import Calendar, Span
from mempalace.language.terms import fold, marker, terms
from mempalace.recall import history
from mempalace.recall.claims import Claim
from mempalace.recall.search import Request, search
from mempalace.recall.timelines import Version
from mempalace.records import Figure, timestamp
from mempalace.store import facts, relevant_facts
from mempalace.store.figures import Stated
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

Status = Literal["supported", "outdated", "unsupported", "contradicted"]
_WORST_LAST: tuple[Status, ...] = ("supported", "outdated", "unsupported", "contradicted")
# The share of a claim's words that its evidence must have. A matching figure speaks for some of them.
_ENOUGH_WORDS, _ENOUGH_BESIDE_A_FIGURE = 0.7, 0.45
_PASSAGES = 30
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|without)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;,:—]| (?:and|but|because|so) ")


class Finding(NamedTuple):
    status: Status
    quote: str | None = None
    date: str | None = None
    drawer_id: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class _Evidence:
    passage: Found
    sentence: Sentence
    share: float
    """Of the claim's words."""

    def finding(self, status: Status, reason: str | None = None) -> Finding:
        return Finding(status, self.sentence.text, self.passage.date, self.passage.drawer_id, reason)


def check(ctx: Context, scope: Scope, fact_scope: Scope, claim: Claim) -> Finding:
    """A claim takes the worst status of its parts. Use it inside a snapshot."""
    outcome = search(
        ctx, Request(claim.text, scope, without=frozenset({"closet", "verdict", "versions", "folding"}))
    )
    known = outcome.ranking.keywords.rarity if outcome.ranking else {}
    rarity = {term: known.get(term, 1.0) for term in claim.terms}
    evidence = [one for found in outcome.considered[:_PASSAGES] for one in _sentences(found.passage, rarity)]
    evidence.sort(key=lambda one: -one.share)
    tracked = {
        figure: found
        for figure in claim.figures
        if (found := _against_history(ctx, scope, claim, figure, known))
    }
    findings = [*tracked.values(), *_against_sentences(claim, evidence, tracked)]
    worst = max(findings, key=lambda finding: _WORST_LAST.index(finding.status))
    from_facts = _against_facts(ctx, fact_scope, claim)
    if from_facts and (worst.status == "unsupported" or (worst.status, from_facts.status) == _WORST_LAST[:2]):
        return from_facts
    return worst


def _sentences(passage: Found, rarity: dict[str, float]) -> Iterator[_Evidence]:
    calendar = Calendar(dt.date.fromisoformat(passage.date), looks_ahead=True)
    total = sum(rarity.values())
    for start, end in layout.sentences(passage.text):
        sentence = read_sentence(passage.text[start:end], calendar)
        near = {*sentence.terms, *terms(f"{passage.heading} {passage.wing}")}
        held = sum(
            weight
            if term in near or _is_speaker(passage, term)
            else weight / 2 * (f" {term} " in passage.terms)
            for term, weight in rarity.items()
        )
        yield _Evidence(passage, sentence, held / total if total else 1)


def _against_history(
    ctx: Context, scope: Scope, claim: Claim, figure: Figure, rarity: dict[str, float]
) -> Finding | None:
    """If the palace knows the thing that a figure is about, its versions decide."""
    named = (term for name in claim.names if name not in figure.values for term in terms(name))
    topic = {term: rarity[term] for term in (*figure.label, *named) if term in rarity and term in claim.terms}
    found = history.value_history(ctx.db, scope, topic, kind=figure.kind) if topic else None
    if found is None or all(version.first.figure.mood == "event" for version in found.versions):
        return None

    def finding(status: Status, stated: Stated, reason: str | None = None) -> Finding:
        return Finding(status, history.quote(ctx.db, scope, stated), stated.date, stated.drawer_id, reason)

    def is_claimed(stated: Stated) -> bool:
        return set(figure.key.split(" to ")) <= set(stated.figure.key.split(" to "))

    span = next((span for span, words in claim.dates.items() if words not in figure.values), None)
    is_history = claim.is_about_the_past or figure.mood == "former"
    standing = found.versions if is_history else _in_force(found.versions, span)
    matching = [version for version in found.versions if is_claimed(version.first)]
    if agreed := next((version for version in matching if version in standing), None):
        is_misdated = span and figure.mood == "change" and not _holds(span, agreed.first.date)
        return (
            None
            if is_misdated or _is_negated(claim.text, figure.label)
            else finding("supported", agreed.first)
        )
    if not standing or any(map(is_claimed, found.others)) or _NEGATION.search(claim.text):
        return None
    actual = standing[-1].first
    reason = f"From {actual.date} it is {' to '.join(actual.figure.values)}."
    if matching and matching[0].first.order < actual.order:
        return finding("outdated", actual, reason)
    return None if is_history and not matching else finding("contradicted", actual, reason)


def _in_force(versions: list[Version], span: Span | None) -> list[Version]:
    if span is None:
        return versions[-1:]
    ends = [version.first.date for version in versions[1:]] + ["9999"]
    return [
        version
        for version, end in zip(versions, ends, strict=True)
        if version.first.date < str(span.end)
        and (end > str(span.first) or version.last.date >= str(span.first))
    ]


def _against_sentences(
    claim: Claim, evidence: list[_Evidence], tracked: dict[Figure, Finding]
) -> Iterator[Finding]:
    """What no history has settled must stand in a sentence that is about the same thing."""
    settled = {value for figure in tracked for value in figure.values}
    least = _ENOUGH_BESIDE_A_FIGURE if claim.values or claim.quotations or tracked else _ENOUGH_WORDS
    names = [name for name in claim.names if name not in settled]
    related = [one for one in evidence if one.share >= least]
    about = [one for one in related if all(_involves(one, name, claim) for name in names)]
    if not about:
        strangers = [name for name in names if related and not _involves(related[0], name, claim)]
        yield Finding(
            "unsupported", reason=f"No drawer says this{' of ' if strangers else ''}{', '.join(strangers)}."
        )
        return
    for value, written in claim.values.items():
        if written not in settled:
            holder = next((one for one in about if _has_value(one, value.key, written)), None)
            yield holder.finding("supported") if holder else _missing(written, value.kind, about)
    for quotation in claim.quotations:
        holder = next((one for one in about if _plain(quotation) in _plain(one.passage.text)), None)
        yield (
            holder.finding("supported")
            if holder
            else about[0].finding("unsupported", "No drawer has that quotation.")
        )
    for span, written in claim.dates.items():
        if not tracked:
            holder = next((one for one in about if _is_dated(one, span)), None)
            yield holder.finding("supported") if holder else _missing(written, "date", about)
    if not tracked and not claim.quotations:
        agrees = [
            one
            for one in about
            if _is_negated(one.sentence.text, claim.terms) == _is_negated(claim.text, claim.terms)
        ]
        is_agreed = agrees and agrees[0].share >= about[0].share - 0.1
        yield (
            agrees[0].finding("supported")
            if is_agreed
            else about[0].finding("contradicted", "It says the opposite.")
        )


def _against_facts(ctx: Context, scope: Scope, claim: Claim) -> Finding | None:
    """A fact speaks for a claim that says no more than it does."""
    span = next(iter(claim.dates), None)
    day = span.last if span else scope.before and scope.before - dt.timedelta(1)
    moment, findings = facts.last_instant(day) if day else timestamp(), []
    said = {*claim.terms, *terms(" ".join(claim.values.values()))}
    for fact in relevant_facts.timeline(ctx.db, scope, claim.text):
        beyond = said - set(terms(fact.sentence))
        is_same = set(terms(fact.object)) <= said and not said.isdisjoint(terms(fact.subject)) and not beyond
        if is_same and not claim.quotations and not _NEGATION.search(claim.text) and fact.start <= moment:
            is_true = fact.holds_at(moment) or claim.is_about_the_past
            reason = (
                "A fact says so."
                if is_true
                else f"That fact ended on {facts.local_day(fact.valid_to or '')}."
            )
            date = facts.local_day(fact.valid_from or fact.recorded_at)
            findings.append(
                Finding(
                    "supported" if is_true else "outdated", fact.sentence, date, fact.source_drawer_id, reason
                )
            )
    return min(findings, key=lambda finding: _WORST_LAST.index(finding.status), default=None)


def _missing(written: str, kind: str, about: list[_Evidence]) -> Finding:
    """The closest sentence contradicts a value only if it is about just this and has another of its kind."""
    is_rivalled = about[0].share >= 0.9 and any(value.kind == kind for value in about[0].sentence.values)
    return about[0].finding(
        "contradicted" if is_rivalled else "unsupported", f"No drawer gives {written} for this."
    )


def _has_value(evidence: _Evidence, key: str, written: str) -> bool:
    day = dt.date.fromisoformat(evidence.passage.date)
    return (
        any(value.key == key for value in evidence.sentence.values) or written.lower() == f"{day:%A}".lower()
    )


def _involves(evidence: _Evidence, name: str, claim: Claim) -> bool:
    """A name in the next sentence counts only if this one is not about someone else."""
    passage, sentence, own = evidence.passage, evidence.sentence, terms(name)
    near = {*sentence.terms, *terms(f"{passage.heading} {passage.wing}")}
    if all(term in near or _is_speaker(passage, term) for term in own):
        return True
    others = [
        one for one in sentence.names if one.start == 0 and set(terms(one.text)).isdisjoint(claim.terms)
    ]
    return not others and all(f" {term} " in passage.terms for term in own)


def _is_speaker(passage: Found, term: str) -> bool:
    return f" {marker('by', term)} " in passage.terms


def _is_dated(evidence: _Evidence, span: Span) -> bool:
    """A sentence that names a day happened then, and any other on the day that it was written."""
    named = [one for mention in evidence.sentence.dates for one in mention.spans]
    return any(one.first < span.end and span.first < one.end for one in named) or _holds(
        span, evidence.passage.date
    )


def _holds(span: Span, date: str) -> bool:
    return str(span.first) <= date < str(span.end)


def _is_negated(text: str, topic: tuple[str, ...]) -> bool:
    """In the clause that is most about the topic."""
    clause = max(_CLAUSE_END.split(text), key=lambda clause: len(set(terms(clause)).intersection(topic)))
    return bool(_NEGATION.search(clause))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))
