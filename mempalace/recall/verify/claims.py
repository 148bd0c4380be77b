"""A draft's claims, and the parts of each that must be found in a drawer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mempalace.language import layout
from mempalace.language.dates.spans import Calendar, Span
from mempalace.language.figures.reading import FigureReader
from mempalace.language.figures.values import Value
from mempalace.language.sentence import read_sentence
from mempalace.language.terms import is_past_tense, terms, words
from mempalace.recall.question import asks_for_oldest, without_time_words
from mempalace.recall.verify.reports import Status
from mempalace.records import Figure

_CITATION = re.compile(r"\s*[\[(](?:\d{1,2}|(?:(?:drawer|diary)_\w+[,; ]*)+)[\])]")
_QUOTATION = re.compile(r'["“]([^"“”]{3,})["”]')
_VERBS = words(
    "is are was were has had will does did takes uses runs owns pays works lives weighs wants needs"
)
_DANGLING = re.compile(r"\b(?:is|are|was|were|the|an?|of|and|or)[\s.…]*$")
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|without)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;,:—]| (?:and|but|because|so) ")
# An answer may use these about any record.
_REPORTING = frozenset(
    terms(
        "yes no not never say note record mention accord remain stay keep set still will go get take make come"
    )
)


@dataclass(frozen=True)
class Claim:
    text: str
    terms: tuple[str, ...]
    """Of its words, without values and dates."""
    values: dict[Value, str]
    """Each with its spelling. Dates are apart."""
    dates: dict[Span, str]
    names: tuple[str, ...]
    quotations: tuple[str, ...]
    figures: tuple[Figure, ...]
    is_about_the_past: bool

    @property
    def is_fragment(self) -> bool:
        return bool(_DANGLING.search(self.text)) and not (self.values or self.dates or self.quotations)

    @property
    def has_negation(self) -> bool:
        return bool(_NEGATION.search(self.text))


class Finding(NamedTuple):
    status: Status
    quote: str | None = None
    date: str | None = None
    drawer_id: str | None = None
    reason: str | None = None


def read_claims(draft: str, calendar: Calendar) -> Iterator[Claim]:
    """One for each sentence or list item that says something."""
    for written in _sentences(draft):
        text = _CITATION.sub("", layout.without_markup(written))
        sentence = read_sentence(text, calendar)
        bare = list(text)
        spans = [(v.start, v.end) for v in sentence.values] + [(m.start, m.end) for m in sentence.dates]
        for start, end in spans:
            bare[start:end] = " " * (end - start)
        said = [term for term in terms(without_time_words("".join(bare))) if term not in _REPORTING]
        is_lead_in = text.startswith("#") or text.endswith(":")
        if (said and not is_lead_in) or sentence.values:
            yield Claim(
                text=layout.LIST_MARKER.sub("", written),
                terms=tuple(dict.fromkeys(said)),
                values={v: text[v.start : v.end] for v in sentence.values if v.kind != "date"},
                dates={m.spans[0]: text[m.start + m.lead : m.end] for m in sentence.dates},
                names=tuple(name.text for name in sentence.names if name.is_sure or _acts(text[name.end :])),
                quotations=tuple(_QUOTATION.findall(text)),
                figures=tuple(FigureReader().read(sentence, 0)),
                is_about_the_past=asks_for_oldest(text),
            )


def is_negated(text: str, topic: tuple[str, ...]) -> bool:
    """In the clause that is most about the topic."""
    clause = max(_CLAUSE_END.split(text), key=lambda clause: len(set(terms(clause)).intersection(topic)))
    return bool(_NEGATION.search(clause))


def _sentences(draft: str) -> Iterator[str]:
    """A quotation stays whole, however many sentences it has."""
    opened = None
    for start, end in layout.sentences(draft):
        opened = start if opened is None else opened
        text = draft[opened:end]
        is_open = text.count('"') % 2 or text.count("“") > text.count("”")
        if not is_open or draft[end : end + 1] != " " or not draft[end:].strip():
            yield text
            opened = None


def _acts(rest: str) -> bool:
    """Whether the word that opens a sentence is its subject, and so as binding as a name."""
    following = rest.split(None, 1)[:1]
    return any(word in _VERBS or is_past_tense(word) for word in following)
