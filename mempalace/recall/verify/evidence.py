"""The drawers' sentences that bear on a claim, each worded so that it can be read alone."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from mempalace.language import layout
from mempalace.language.dates.spans import Calendar
from mempalace.language.languages import Languages
from mempalace.language.sentence import Sentence, read_sentence, terms_of
from mempalace.language.terms import marker, terms
from mempalace.recall.history.chains import LONGEST_QUOTE
from mempalace.recall.search.ranking import Candidate
from mempalace.recall.verify import english
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.reports import Status
from mempalace.store.passages import Found

_MOST_EVIDENCE = 40
_TABLE_RULE = re.compile(r"^(.*\|.*)\r?\n[ \t]*\|?[ \t:]*-{3}[-|: \t]*\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Evidence:
    """One sentence, or two neighbours that each hold a part of the claim."""

    passage: Found
    start: int
    end: int
    speaker: str | None
    """If the claim names whoever said it."""
    is_pair: bool
    share: float
    """Of the claim's words, weighed by their rarity."""
    cosine: float
    """Of its passage to the claim."""
    languages: Languages

    @property
    def quote(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def closeness(self) -> float:
        return self.share + self.cosine / 2

    @property
    def order(self) -> tuple[str, str, int, int]:
        return *self.passage.moment, self.start

    @cached_property
    def sentence(self) -> Sentence:
        """Without markup or a speaker's label, and with a table's row spelled out."""
        text = layout.without_markup(self.quote)
        if marker("by", "") in self.passage.terms:
            text = text[layout.after_speaker(text) :]
        if f" {marker('by', terms('assistant')[0])} " in self.passage.terms:
            text = english.as_the_user_would(english.in_third_person(text, "the assistant"))
        elif self.speaker:
            text = english.in_third_person(text, self.speaker)
        if text.startswith("|") and (headers := _TABLE_RULE.findall(self.passage.text, 0, self.start)):
            cells = zip(headers[-1].strip("| \r").split("|"), text.strip("|").split("|"), strict=False)
            text = ", ".join(f"{header.strip()}: {cell.strip()}" for header, cell in cells) + "."
        day = dt.date.fromisoformat(self.passage.date)
        return read_sentence(text, Calendar(day, looks_ahead=True, languages=self.languages))

    def premise(self, claim: Claim) -> str:
        """With its speaker and heading, if the claim has words that only they supply."""
        text, lacking = self.sentence.text, set(claim.terms).difference(self.sentence.terms)
        wing = "" if english.SOMEONE_ELSES.search(text) else _named_wing(claim, self.passage)
        setting = (self.speaker, self.passage.heading, wing)
        return ": ".join([*(one for one in setting if one and not lacking.isdisjoint(terms_of(one))), text])

    def finding(self, status: Status, reason: str | None = None) -> Finding:
        return Finding(status, self.quote[:LONGEST_QUOTE], self.passage.date, self.passage.drawer_id, reason)


def find_evidence(claim: Claim, nearest: list[Candidate], rarity: Mapping[str, float]) -> list[Evidence]:
    """The closest first."""
    weights = {term: rarity.get(term, 1.0) for term in claim.terms}
    # Where a heading has one of the claim's names, what stands under other headings is about something else.
    named = {term for name in claim.names if name.is_sure for term in terms_of(name.text)}
    heads = named.intersection(term for one in nearest for term in terms_of(one.passage.heading))
    if heads:
        nearest = [one for one in nearest if not one.passage.heading or _holds_any(one.passage, heads)]
    found = [one for candidate in nearest for one in _in_passage(claim, candidate, weights)]
    return sorted(found, key=lambda one: -one.closeness)[:_MOST_EVIDENCE]


def _holds_any(passage: Found, wanted: set[str]) -> bool:
    return not wanted.isdisjoint([*terms_of(passage.heading), *passage.terms.split()])


def _in_passage(claim: Claim, candidate: Candidate, weights: Mapping[str, float]) -> Iterator[Evidence]:
    passage, languages = candidate.passage, claim.sentence.languages
    names = (name.text for name in claim.sentence.names)
    speaker = next(
        (name for name in names if f" {marker('by', ''.join(terms(name)[:1]))} " in passage.terms), None
    )
    headers = " ".join(_TABLE_RULE.findall(passage.text)) if "|" in passage.text else ""
    setting = terms_of(f"{passage.heading} {_named_wing(claim, passage)} {speaker or ''} {headers}")
    wanted = set(claim.sentence.terms).difference(setting)

    def evidence(start: int, end: int, held: set[str], *, is_pair: bool) -> Evidence:
        weight = sum(weights[term] for term in weights if term in held or term in setting)
        share = weight / (sum(weights.values()) or 1)
        return Evidence(passage, start, end, speaker, is_pair, share, candidate.cosine, languages)

    before: tuple[int, set[str]] | None = None
    for start, end in layout.sentences(passage.text, languages=languages):
        text = passage.text[start:end]
        # A question, such as "Did we sign?", vouches for nothing.
        if text.endswith(("?", "？")) or text.startswith("#"):
            before = None
            continue
        held = wanted.intersection(terms_of(text))
        yield evidence(start, end, held, is_pair=False)
        is_item = text.startswith("|") or layout.LIST_MARKER.match(text)
        if before and not is_item and before[1] - held and held - before[1]:
            yield evidence(before[0], end, held | before[1], is_pair=True)
        before = start, held


def _named_wing(claim: Claim, passage: Found) -> str:
    """A project's notes seldom name it. But a wing called "home" does not make all insurance home insurance."""
    own = set(terms_of(passage.wing))
    return next((name.text for name in claim.names if name.is_sure and own >= set(terms_of(name.text))), "")
