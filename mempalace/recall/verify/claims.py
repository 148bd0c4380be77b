"""A draft's claims, and the particulars of each that must be found in a drawer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mempalace.language import layout
from mempalace.language.dates.reading import Mention as DateMention
from mempalace.language.dates.spans import Calendar
from mempalace.language.figures.values import Value
from mempalace.language.languages import Languages
from mempalace.language.names import Name
from mempalace.language.sentence import Sentence, read_sentence
from mempalace.language.terms import is_past_tense, terms
from mempalace.recall.history.reports import Mention
from mempalace.recall.question import asks_for_oldest, without_time_words
from mempalace.recall.verify import english
from mempalace.recall.verify.reports import Status

_CITATION = re.compile(r"\s*[\[(](?:\d{1,2}|(?:(?:drawer|diary)_\w+[,; ]*)+)[\])]")
_QUOTATION = re.compile(r'["“]([^"“”]{3,})["”]')
_DANGLING = re.compile(r"\b(?:is|are|was|were|the|an?|of|and|or)[\s.…]*$")


@dataclass(frozen=True)
class Claim:
    written: str
    sentence: Sentence
    """Without markup or citations, and in the first person, as the user's notes are."""

    @property
    def text(self) -> str:
        return self.sentence.text

    @cached_property
    def words(self) -> str:
        """The text, with blanks for its values and dates."""
        letters = list(self.text)
        for start, end in [(one.start, one.end) for one in self.sentence.values] + [
            (one.start, one.end) for one in self.sentence.dates
        ]:
            letters[start:end] = " " * (end - start)
        return "".join(letters)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """Those that say what it is about."""
        said = terms(without_time_words(self.words))
        return tuple(dict.fromkeys(term for term in said if term not in english.SLIGHT_TERMS))

    @cached_property
    def names(self) -> list[Name]:
        return [one for one in self.sentence.names if one.text in self.words and terms(one.text)]

    @cached_property
    def subject(self) -> list[str]:
        """The terms before its auxiliary verb or, if it has none, those of its first word or name."""
        if verb := english.AUXILIARY.search(_QUOTATION.split(self.words)[0]):
            return terms(self.words[: verb.start()]) or list(self.terms)
        named = terms(self.names[0].text) if self.names else []
        return named if named[:1] == list(self.terms[:1]) else list(self.terms[:1])

    @cached_property
    def starting_value(self) -> Value | None:
        """The A of "from A to B"."""
        for one, following in pairwise(self.sentence.values):
            if self.text.endswith(" from ", 0, one.start) and self.text[one.end : following.start] == " to ":
                return one
        return None

    @cached_property
    def relative_dates(self) -> list[DateMention]:
        """Those that are not spelled out, and so are no values."""
        starts = [value.start for value in self.sentence.values if value.kind in ("date", "weekday")]
        return [one for one in self.sentence.dates if not any(one.start <= at < one.end for at in starts)]

    @property
    def quotations(self) -> list[str]:
        return _QUOTATION.findall(self.text)

    @property
    def is_fragment(self) -> bool:
        return bool(_DANGLING.search(self.text)) and self.words == self.text and not self.quotations

    @property
    def is_about_the_start(self) -> bool:
        """As with "originally" or "used to"."""
        return asks_for_oldest(self.text)

    @cached_property
    def has_present_verb(self) -> bool:
        return not english.PRESENT_VERBS.isdisjoint(re.findall(r"\w+", self.text))

    @cached_property
    def tells_an_event(self) -> bool:
        """It is in the past tense, so a later event of its kind does not undo it."""
        words = re.findall(r"\w+", self.text)
        return not self.has_present_verb and any(
            one in english.PAST_VERBS or is_past_tense(one) for one in words
        )

    @cached_property
    def tells_a_past_state(self) -> bool:
        """As "In January the rent was $900" does."""
        figures = (value for value in self.sentence.values if value.kind not in ("date", "weekday"))
        return any(re.search(r"\b(?:was|were) $", self.text[: value.start]) for value in figures)

    def is_open_to(self, day: str) -> bool:
        """Whether a change on that day bears on it. How things were at some date stays true afterwards."""
        dates = self.sentence.dates
        return not (dates and self.tells_a_past_state) or day <= str(dates[0].spans[0].first)


class Finding(NamedTuple):
    status: Status
    quote: str | None = None
    date: str | None = None
    drawer_id: str | None = None
    reason: str | None = None
    later: tuple[Mention, ...] = ()


def read_claims(draft: str, calendar: Calendar) -> Iterator[Claim]:
    """One for each sentence or list item that says something."""
    for written in _sentences(draft, calendar.languages):
        text = _CITATION.sub("", layout.without_markup(written))
        claim = Claim(
            layout.LIST_MARKER.sub("", written), read_sentence(english.as_the_user_would(text), calendar)
        )
        is_lead_in = text.startswith("#") or text.endswith(":")
        if (claim.terms and not is_lead_in) or claim.sentence.values:
            yield claim


def _sentences(draft: str, languages: Languages) -> Iterator[str]:
    """A quotation stays whole, however many sentences it has."""
    opened = None
    for start, end in layout.sentences(draft, languages=languages):
        opened = start if opened is None else opened
        text = draft[opened:end]
        is_open = text.count('"') % 2 or text.count("“") > text.count("”")
        if not is_open or draft[end : end + 1] != " " or not draft[end:].strip():
            yield text
            opened = None
