"""Checking a claim against the sentences that speak of the same thing."""

import datetime as dt
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from mempalace.language import layout
from mempalace.language.dates.forms import WEEKDAYS
from mempalace.language.dates.spans import Calendar, Span
from mempalace.language.figures import assertion
from mempalace.language.sentence import Sentence, read_sentence
from mempalace.language.terms import fold, marker, terms
from mempalace.recall.verify.claims import Claim, Finding, is_negated
from mempalace.recall.verify.reports import Status
from mempalace.store.passages import Found

# The share of a claim's words that a sentence must have. A matching figure speaks for some of them.
_ENOUGH, _ENOUGH_BESIDE_A_FIGURE, _ENOUGH_TO_CONTRADICT = 0.7, 0.45, 0.9
# A word counts for this much if it stands in another sentence of the passage.
_NEXT_DOOR = 0.5


@dataclass(frozen=True)
class Evidence:
    """A drawer's sentence, as it bears on one claim."""

    passage: Found
    sentence: Sentence
    terms: frozenset[str]
    """Its own, and those of its heading, wing and speaker."""
    share: float
    """Of the claim's words, weighed by their rarity."""

    def finding(self, status: Status, reason: str | None = None) -> Finding:
        return Finding(status, self.sentence.text, self.passage.date, self.passage.drawer_id, reason)

    def involves(self, name: str, claim: Claim) -> bool:
        """A name in the next sentence counts only if this one is not about someone else."""
        if self.terms.issuperset(terms(name)):
            return True
        subjects = (terms(one.text) for one in self.sentence.names if one.start == 0)
        is_about_another = any(set(subject).isdisjoint(claim.terms) for subject in subjects)
        return not is_about_another and all(f" {term} " in self.passage.terms for term in terms(name))

    def has_value(self, key: str, claim: Claim) -> bool:
        """What "might" be so vouches only for a claim that is as unsure. A weekday may be the drawer's own."""
        text, is_unsure = self.sentence.text.lower(), assertion.is_supposed(claim.text.lower())
        starts = [value.start for value in self.sentence.values if value.key == key]
        is_stated = any(is_unsure or not assertion.is_supposed(text[:start]) for start in starts)
        return is_stated or key == WEEKDAYS[dt.date.fromisoformat(self.passage.date).weekday()]

    def has_quotation(self, quotation: str) -> bool:
        return f" {_plain(quotation)} " in f" {_plain(self.passage.text)} "

    def is_dated(self, span: Span) -> bool:
        """By a day that it names, or by the day on which it was written."""
        named = (one for mention in self.sentence.dates for one in mention.spans)
        is_named = any(one.first < span.end and span.first < one.end for one in named)
        return is_named or str(span.first) <= self.passage.date < str(span.end)

    def swaps_a_word(self, claim: Claim) -> bool:
        """Whether it has another word in the place of one of the claim's: "wrist" for "ankle"."""
        own, padded = self.sentence.terms, ("", *claim.terms, "")
        places = [
            (left, right)
            for left, term, right in zip(("", *own), own, (*own[1:], ""), strict=False)
            if term not in claim.terms and term.isalpha()
        ]
        return any(
            before in ("", left) and after in ("", right)
            for before, term, after in zip(padded, claim.terms, padded[2:], strict=False)
            if term not in self.terms
            for left, right in places
        )


def find_evidence(passages: Iterable[Found], rarity: Mapping[str, float]) -> list[Evidence]:
    """Every sentence, the closest first. `rarity` has the claim's terms."""
    found = (sentence for passage in passages for sentence in _in_passage(passage, rarity))
    return sorted(found, key=lambda sentence: -sentence.share)


def findings_of(claim: Claim, evidence: list[Evidence], settled: Collection[str]) -> Iterator[Finding]:
    """A finding for each part of the claim, but for the `settled` values, which a history has judged."""
    is_prose = not (claim.values or claim.quotations or settled)
    related = [one for one in evidence if one.share >= (_ENOUGH if is_prose else _ENOUGH_BESIDE_A_FIGURE)]
    related = [one for one in related if not (is_prose and one.swaps_a_word(claim))]
    names = [name for name in claim.names if name not in settled]
    about = [one for one in related if all(one.involves(name, claim) for name in names)]
    if not about:
        unknown_names = ", ".join(name for name in names if related and not related[0].involves(name, claim))
        yield Finding("unsupported", reason=f"No drawer says this{unknown_names and ' of '}{unknown_names}.")
        return
    for value, written in claim.values.items():
        if written not in settled:
            holders = [one for one in about if one.has_value(value.key, claim)]
            yield holders[0].finding("supported") if holders else _missing(written, value.kind, about[0])
    for quotation in claim.quotations:
        holders = [one for one in about if one.has_quotation(quotation)]
        yield holders[0].finding("supported") if holders else _missing("that quotation", "", about[0])
    if settled:
        return
    for span, written in claim.dates.items():
        holders = [one for one in about if one.is_dated(span)]
        yield holders[0].finding("supported") if holders else _missing(written, "date", about[0])
    if not claim.quotations:
        yield _yes_or_no(claim, about)


def _in_passage(passage: Found, rarity: Mapping[str, float]) -> Iterator[Evidence]:
    calendar = Calendar(dt.date.fromisoformat(passage.date), looks_ahead=True)
    speakers = [term for term in rarity if f" {marker('by', term)} " in passage.terms]
    setting = frozenset([*terms(f"{passage.heading} {passage.wing}"), *speakers])
    next_door = {term: _NEXT_DOOR * (f" {term} " in passage.terms) for term in rarity}
    total = sum(rarity.values())
    for start, end in layout.sentences(passage.text):
        sentence = read_sentence(passage.text[start:end], calendar)
        own = setting.union(sentence.terms)
        held = sum(weight * (1 if term in own else next_door[term]) for term, weight in rarity.items())
        # A question, such as "Did we sign?", vouches for nothing.
        if not sentence.text.endswith("?"):
            yield Evidence(passage, sentence, own, held / total if total else 1)


def _yes_or_no(claim: Claim, about: list[Evidence]) -> Finding:
    """Of the closest sentences the latest decides, since what was not finished on Monday may be by Friday."""
    closest = [one for one in about if one.share >= about[0].share - 0.1]
    denies = is_negated(claim.text, claim.terms)
    agreeing = [one for one in closest if is_negated(one.sentence.text, claim.terms) == denies]
    opposing = [one for one in closest if one not in agreeing and one.share >= _ENOUGH_TO_CONTRADICT]
    latest = max(opposing, key=lambda one: one.passage.date, default=None)
    if not agreeing:
        unknown = Finding("unsupported", reason="No drawer says this.")
        return latest.finding("contradicted", "It says the opposite.") if latest else unknown
    is_about_now = not (claim.dates or claim.is_about_the_past)
    if latest and is_about_now and all(one.passage.date < latest.passage.date for one in agreeing):
        return latest.finding("outdated", f"From {latest.passage.date} the opposite is said.")
    return agreeing[0].finding("supported")


def _missing(written: str, kind: str, closest: Evidence) -> Finding:
    """The closest sentence contradicts a value only if it is about just this and has another of its kind."""
    has_rival = any(value.kind == kind for value in closest.sentence.values)
    status: Status = "contradicted" if has_rival and closest.share >= _ENOUGH_TO_CONTRADICT else "unsupported"
    return closest.finding(status, f"No drawer gives {written} for this.")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))
