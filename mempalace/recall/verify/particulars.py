"""What code checks, whatever a model thinks: figures with their units and signs, dates, names and quotations."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from mempalace.language import layout
from mempalace.language.dates.forms import WEEKDAYS
from mempalace.language.dates.reading import Mention
from mempalace.language.figures.values import Value
from mempalace.language.terms import STOP_WORDS, fold, terms
from mempalace.recall.verify import english
from mempalace.recall.verify.claims import Claim
from mempalace.recall.verify.evidence import Evidence

_MOST_COMPARED = 10
_LONGEST_BOUND = 30
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"\b(?:1\d|20)\d\d")
_OWNED = re.compile(
    rf"(?:\b(?P<owner>\w+)['’]s |{english.SOMEONE_ELSES.pattern})(?=(?P<thing>\w+(?: \w+)?))", re.I
)
_OUR_THING = re.compile(r"(?:\bmy|\bour|^the) (\w+(?: \w+)?)", re.IGNORECASE)
_OURS = re.compile(r"\b(?:my|our) ", re.IGNORECASE)
_TIME_WORDS = re.compile(r"\b(?:originally|initially|at first|currently|still|now)\b,? ?", re.IGNORECASE)


class Rewording(NamedTuple):
    start: int
    end: int
    text: str


class Gap(NamedTuple):
    """A particular of the claim that the evidence lacks."""

    kind: str
    written: str
    others: tuple[Rewording, ...] = ()
    """What the evidence has of the same kind, each put in its place."""


class Comparison:
    def __init__(self, claim: Claim, evidence: Evidence) -> None:
        self.claim, self.evidence = claim, evidence
        self.premise = evidence.premise(claim)
        self._said = evidence.sentence
        self.lacks_the_start = False
        """Of a change "from A to B" it gives only B, so A must be found in earlier evidence."""
        found = [
            *map(self._value, claim.sentence.values),
            *map(self._relative_date, claim.relative_dates),
            *self._names(),
            *self._other_digits(),
            *self._bounds(),
            *self._halves(),
            *self._owners(),
            *self._quotations(),
        ]
        self.gaps = [one for one in found if isinstance(one, Gap)]
        self._rewordings = [one for one in found if isinstance(one, Rewording)]

    def hypothesis(self, *more: Rewording) -> str:
        """The claim, in the evidence's spelling where code found the two to agree: "$55k" for "$55,000"."""
        text, reached = self.claim.text, len(self.claim.text)
        for start, end, words in sorted([*self._rewordings, *more], reverse=True):
            text, reached = (text[:start] + words + text[end:], start) if end <= reached else (text, reached)
        text = _TIME_WORDS.sub("", text).replace("used to be", "is")
        if not _OURS.search(self._said.text):  # a note seldom says that it is about its writer
            text = _OURS.sub("the ", text)
        text = re.sub(r" +(?=[ .,])", "", text).strip(" ,")
        return text[:1].upper() + text[1:]

    def _value(self, value: Value) -> Gap | Rewording:
        written, asserted = self.claim.text[value.start : value.end], self._asserted(value)
        for other, spelling in asserted.items():
            if (other.kind, other.key) == (value.kind, value.key):
                return Rewording(value.start, value.end, spelling)
            if _is_part_of(value, written, other, spelling):
                return Rewording(value.start, value.end, written)
        if self._goes_by_its_day(value):
            return self._without(value.start, value.end)
        claimed = {one.key for one in self.claim.sentence.values}
        others = [text for one, text in asserted.items() if one.kind == value.kind and one.key not in claimed]
        if value == self.claim.starting_value and not others:
            self.lacks_the_start = True
            return Rewording(self.claim.text.rindex("from", 0, value.start), value.end, "")
        return Gap(value.kind, written, tuple(Rewording(value.start, value.end, text) for text in others))

    def _asserted(self, wanted: Value) -> dict[Value, str]:
        """The values that the evidence vouches for, with their spellings."""
        text = self._said.text
        alike = [value for value in self._said.values if value.kind == wanted.kind]
        ends = [end for _, end in layout.sentences(text)] if len(alike) > 1 else []
        if any(alike[0].start < end <= alike[-1].start for end in ends):
            return {}  # each of two sentences has a value of its own, which the other's words must not borrow
        same = [value for value in alike if value.key == wanted.key]
        return {
            value: text[value.start : value.end]
            for value in [*same[:2], *self._said.values[:_MOST_COMPARED]]
            if self._is_asserted(value.start, wanted.start, has_sibling=len(alike) > 1)
        }

    def _is_asserted(self, start: int, claimed_at: int, *, has_sibling: bool) -> bool:
        """What is only wished for, recalled or added vouches just for a claim that is worded likewise."""
        claim, text = self.claim, self._said.text
        clause = re.split(r"[;:.] ", text[:start])[-1]
        if english.DOUBT.search(clause) and not english.DOUBT.search(claim.text):
            return False
        if english.DIFFERENCE.search(clause) and not english.DIFFERENCE.search(claim.text[:claimed_at]):
            return False
        if claim.tells_an_event or claim.is_about_the_start or english.FORMER.search(claim.text[:claimed_at]):
            return True
        if has_sibling:
            return not english.FORMER.search(clause)
        return not english.LOOKING_BACK.search(text) or bool(english.LOOKING_BACK.search(claim.text))

    def _goes_by_its_day(self, value: Value) -> bool:
        if value.kind == "weekday":
            own = WEEKDAYS[dt.date.fromisoformat(self.evidence.passage.date).weekday()]
            return value.key == own and self.claim.tells_an_event and not self._said.dates
        dates = [date for date in self.claim.sentence.dates if date.start <= value.start < date.end]
        is_lone = sum(one.kind == "date" for one in self.claim.sentence.values) == 1
        return value.kind == "date" and is_lone and any(map(self._is_of_that_time, dates))

    def _relative_date(self, date: Mention) -> Gap | Rewording:
        """Such as "yesterday", which is another day in each text."""
        if self._is_of_that_time(date):
            return self._without(date.start + date.lead, date.end)
        return Gap("date", self.claim.text[date.start + date.lead : date.end])

    def _is_of_that_time(self, date: Mention) -> bool:
        """Evidence that spells out no date goes by its own day, and what was so then stays so until it changes."""
        span, claim = date.spans[0], self.claim
        if any(value.kind == "date" for value in self._said.values):
            return any(one.key == f"{span.first}/{span.end}" for one in self._said.values)
        if self._said.dates:
            return any(
                span.first <= one.spans[0].first and one.spans[0].end <= span.end for one in self._said.dates
            )
        day = dt.date.fromisoformat(self.evidence.passage.date)
        if claim.tells_a_past_state:
            return day < span.end
        return span.first <= day < span.end and not claim.has_present_verb

    def _without(self, start: int, end: int) -> Rewording:
        return Rewording(
            len(re.sub(r"(?i)\b(?:on|in|as of) (?:the )?$", "", self.claim.text[:start])), end, ""
        )

    def _names(self) -> Iterator[Gap | Rewording]:
        claim, known = self.claim, set(terms(self.premise))
        strangers = [
            name for name in self._said.names if set(terms(name.text)).isdisjoint(claim.sentence.terms)
        ]
        for name in claim.names:
            own = set(terms(name.text))
            namesakes = [other for other in self._said.names if not own.isdisjoint(terms(other.text))]
            is_asserted = not (namesakes and strangers) or not all(
                english.REPLACED.search(self._said.text, 0, other.start) for other in namesakes
            )
            if known.isdisjoint(own) or not (is_asserted or claim.tells_an_event):
                if name.is_sure or namesakes:
                    yield Gap(
                        "name",
                        name.text,
                        tuple(Rewording(name.start, name.end, one.text) for one in strangers),
                    )
            elif not known.issuperset(own) and namesakes and own.issuperset(terms(namesakes[0].text)):
                # A note says "Okafor" for "Ada Okafor".
                yield Rewording(name.start, name.end, namesakes[0].text)

    def _other_digits(self) -> Iterator[Gap]:
        """Those that are no value, as in a code, or in a script that values are not read in."""
        held = _DIGITS.findall(fold(self.premise))
        yield from (Gap("digits", one) for one in _DIGITS.findall(fold(self.claim.words)) if one not in held)

    def _bounds(self) -> Iterator[Gap]:
        """The model takes "at least $50" for "at most $50", "until May 3" for "from May 3", and
        "more than $50" for "$50"."""
        for value in self.claim.sentence.values:
            claimed = _bound(self.claim.text, value)
            same = [one for one in self._said.values if one.key == value.key]
            said = {_bound(self._said.text, one) for one in same}
            if claimed not in said and {claimed, *said} == {"lower", "upper"}:
                yield Gap("bound", "that limit")
            elif not claimed and same and all(_is_passed(self._said.text, one) for one in same):
                yield Gap("bound", f"exactly {self.claim.text[value.start : value.end]}")

    def _halves(self) -> Iterator[Gap]:
        """The model takes "half a tablet" for "a tablet"."""
        if "half" not in self.claim.text.lower():
            for halved in english.HALVED.finditer(self._said.text):
                if whole := re.search(rf"(?i)\b(?:an?|one) {halved[1] or halved[2]}\b", self.claim.text):
                    yield Gap("half", whole[0])

    def _owners(self) -> Iterator[Gap]:
        """The model takes "next door's kitchen" for "the kitchen", which in a claim means the user's."""
        for owned in _OWNED.finditer(self._said.text):
            owner = (owned["owner"] or "").lower()
            if owner in STOP_WORDS or not set(terms(owner)).isdisjoint(self.claim.sentence.terms):
                continue
            if owned[0].lower() in self.claim.text.lower():
                continue
            for own in _OUR_THING.finditer(self.claim.text):
                if not set(terms(own[1])).isdisjoint(terms(owned["thing"])):
                    yield Gap("owner", own[0])

    def _quotations(self) -> Iterator[Gap]:
        for quotation in self.claim.quotations:
            if _plain(quotation) not in _plain(self.evidence.passage.text):
                yield Gap("quotation", "that quotation")


def _is_part_of(value: Value, written: str, other: Value, spelling: str) -> bool:
    """Whether the claim only says less: "May" or "2026" of "May 4, 2026", or "at 2" of "at 2pm"."""
    if _YEAR.fullmatch(written) and other.kind in ("date", "number"):
        return written in spelling
    if value.kind == other.kind == "date":
        (first, end), (own_first, own_end) = value.key.split("/"), other.key.split("/")
        if not (_YEAR.search(written) and _YEAR.search(spelling)):  # then one year is only a guess
            years = int(own_first[:4]) - int(first[:4]) if not _YEAR.search(written) else 0
            first, end = (f"{int(day[:4]) + years:04}{day[4:]}" for day in (first, end))
        return (first <= own_first and own_end <= end) or _plain(written) in _plain(spelling)
    if {value.kind, other.kind} == {"number", "time"}:
        return re.sub(r"(?i) ?[ap]m$", "", written) == re.sub(r"(?i) ?[ap]m$", "", spelling)
    return False


def _bound(text: str, value: Value) -> str | None:
    found = english.BOUND.search(text, max(value.start - _LONGEST_BOUND, 0), value.start)
    return found.lastgroup if found else None


def _is_passed(text: str, value: Value) -> bool:
    """Whether the amount is one that the thing is beyond. "Over 12 months" gives a time, and no bound."""
    found = english.BEYOND.search(text, max(value.start - _LONGEST_BOUND, 0), value.start)
    return bool(found and (value.kind == "money" or not found["vague"]))


def _plain(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", fold(text))))
