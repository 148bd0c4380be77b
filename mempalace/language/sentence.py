"""One sentence, read once for its terms, names, dates and values."""

from dataclasses import dataclass
from functools import lru_cache

from mempalace.language import date_forms
from mempalace.language.dates import Mention, find_dates
from mempalace.language.names import Name, capitalised
from mempalace.language.spans import Calendar
from mempalace.language.terms import terms
from mempalace.language.values import NUMBER_WORDS, Value, find_values

# Most sentences have no digit and none of these, and are spared the slower patterns.
_TELLING_TERMS = frozenset(terms(" ".join([*date_forms.TELLING_WORDS, *NUMBER_WORDS])))
_DIGITS = frozenset("0123456789")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    terms: tuple[str, ...]
    names: tuple[Name, ...]
    dates: list[Mention]
    values: list[Value]


def read_sentence(text: str, calendar: Calendar) -> Sentence:
    own, names, is_telling = _undated(text)
    dates = find_dates(text, calendar) if is_telling else []
    return Sentence(text, own, names, dates, find_values(text, dates) if is_telling else [])


def terms_of(text: str) -> tuple[str, ...]:
    return _undated(text)[0]


# Logs repeat themselves.
@lru_cache(maxsize=8192)
def _undated(text: str) -> tuple[tuple[str, ...], tuple[Name, ...], bool]:
    own = tuple(terms(text))
    return own, tuple(capitalised(text)), not (_DIGITS.isdisjoint(text) and _TELLING_TERMS.isdisjoint(own))
