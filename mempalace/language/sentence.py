"""One sentence, read once for its terms, names, dates and values."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from mempalace.language.dates import forms
from mempalace.language.dates.reading import Mention, find_dates
from mempalace.language.dates.spans import Calendar
from mempalace.language.figures.values import NUMBER_WORDS, Value, find_values
from mempalace.language.languages import Languages
from mempalace.language.names import Name, capitalised
from mempalace.language.terms import terms

# Most sentences have no digit and none of these, and are spared the slower patterns.
_TELLING_TERMS = frozenset(terms(" ".join([*forms.TELLING_WORDS, *NUMBER_WORDS])))
_DIGIT = re.compile("[0-9]")


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    text: str
    terms: tuple[str, ...]
    names: tuple[Name, ...]
    dates: list[Mention]
    values: list[Value]
    languages: Languages
    """Those that it was read in."""


def read_sentence(text: str, calendar: Calendar) -> Sentence:
    """One without a date reads alike all year, so the same text gives the same object while it is cached."""
    sentence = _at_midyear(text, calendar.today.year, calendar.languages)
    if not sentence.dates:
        return sentence
    dates = find_dates(text, calendar)
    if dates == sentence.dates:
        return replace(sentence, dates=dates)
    return replace(sentence, dates=dates, values=find_values(text, dates, calendar.languages))


# Logs repeat themselves.
@lru_cache(maxsize=8192)
def terms_of(text: str) -> tuple[str, ...]:
    return tuple(terms(text))


@lru_cache(maxsize=8192)
def _at_midyear(text: str, year: int, languages: Languages) -> Sentence:
    """Most dates without a year then read as they do on the drawer's own day."""
    own, names = terms_of(text), tuple(capitalised(text))
    if not _DIGIT.search(text) and _TELLING_TERMS.isdisjoint(own) and languages.is_english(text):
        return Sentence(text, own, names, [], [], languages)
    dates = find_dates(text, Calendar(dt.date(year, 7, 1), looks_ahead=True, languages=languages))
    return Sentence(text, own, names, dates, find_values(text, dates, languages), languages)
