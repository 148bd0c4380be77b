"""Reading a query: its dates, names and terms, the time that it asks about, and whether it wants a list."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from mempalace.language.dates.reading import Mention, find_dates
from mempalace.language.dates.spans import Calendar, Span
from mempalace.language.language import Cue, Language, language
from mempalace.language.languages import Languages
from mempalace.language.names import capitalised
from mempalace.language.queries import Forms, other_forms, query_terms, telling_terms
from mempalace.language.terms import terms

Lean = Literal["newest", "oldest"]
Bound = Literal["as_of", "since"]

_ENGLISH = language("en")
_AS_OF = re.compile(r"as (?:of|at) ")
_UP_TO_TODAY = re.compile(r"(?:last|past) .+ \w+|past \w+")
_PLURAL = r"(?!(?:does|was|has)\b)\w+[^\Wsiu]s"
_NOT_PRESENT = r"(?!.*\b(?:is|are|am|does|do)\b)"
_LIST = re.compile(
    rf"""^\W*(?:please\ )?(?:list|name|enumerate)\b | \b(?:list\ of|all\ (?:of\ )?(?:the|my|our))\b
    | \b(?:in\ total|altogether|how\ many\ (?:times|total|different))\b | ^{_NOT_PRESENT}.*\btotal\b
    | ^\W*{_NOT_PRESENT}(?:
        how\ many\b
        | (?:what|which)\ (?:(?!was\b|did\b)\w+\ ){{0,2}}{_PLURAL}\ \w
        | (?:what|which|who|where|how\ much)\ (?:\w+\ )?(?:have|has)\ (?:i|we|been|gone)\b
        | (?:what|which|who)\ (?!was\b).*\b(?:this\ year|so\ far)\b
    )""",
    re.VERBOSE,
)
_HOW_MANY = re.compile(r"how many (\w+)(?=[\w -]* did\b)(?!.*\b(?:total|altogether)\b)", re.IGNORECASE)
# Ways to ask, which say nothing of what is asked about.
_FRAME = re.compile(
    r"\b(?:(?:what )?(?:did|have) (?:i|we|you) (?:ever )?(?:(?:talk|speak|spoken|say|said)(?:ed)?"
    r"(?: anything)? about|(?:discuss|mention)(?:ed)?)|(?:what )?do you (?:know about|remember|recall)"
    r"|tell me about)(?= \w)|\b(?:e\.g|i\.e)\b\.?",
    re.IGNORECASE,
)
_PRESENT = re.compile(r"\b(?:is|are|does|do)\b|\b(?:what|who|when|where)['’]s\b")
_PAST = re.compile(r"\b(?:was|were|did|had)\b")
ASKING_TERMS = frozenset(
    terms(
        """much many long often current currently latest newest now original originally initial recent lately
        list total altogether"""
    )
)
"""They shape a question, so that no drawer has them is no sign of a miss."""
_AS_PERSON = re.compile(
    r"\b(?:did|does|do|is|was|has|had|would|will|ask|tell|told|met|meet) $", re.IGNORECASE
)
_MOST_TERMS = 64


@dataclass(frozen=True)
class Period:
    """A date in the query, as it was read."""

    words: str
    span: Span
    is_open: bool
    """It runs to one end of the palace, as "since March" does."""
    bound: Bound | None
    """The argument that it stands for, as "as of March 1" and "in the last 3 days" do."""

    @property
    def as_read(self) -> str:
        reading = f"up to {self.span.last}" if self.bound == "as_of" else self.span.in_words
        return f'"{self.words}" is {reading}'


@dataclass(frozen=True)
class Question:
    text: str
    topic: str
    """The text without its dates."""
    terms: tuple[str, ...]
    sequence: tuple[str, ...]
    """The terms in order, repeats and all."""
    slight: frozenset[str]
    """Terms that help to rank, but name no subject: the stop words of a language other than English."""
    forms: Forms
    languages: Languages
    """The palace's."""
    names: dict[str, tuple[str, ...]]
    """Each with its terms."""
    people: tuple[str, ...]
    """The names that it asks about, as in "Ada's" or "did Ada"."""
    periods: tuple[Period, ...]
    lean: Lean | None
    is_about_now: bool
    """It is in English, in the present tense, and names no date."""
    is_about_lately: bool
    wants_list: bool
    """It asks for several items, or for their number or sum."""

    @property
    def wants_whole_days(self) -> bool:
        return bool(self.periods) and self._names_no_subject

    @property
    def wants_the_latest(self) -> bool:
        """It asks for whatever was filed last, on any subject."""
        is_newest = self.is_about_lately or self.lean == "newest"
        return is_newest and not self.periods and self._names_no_subject

    @property
    def bounding(self) -> Period | None:
        """The period that limits the search. Of several, as in a comparison, none does."""
        return self.periods[0] if len(self.periods) == 1 and self.periods[0].bound else None

    @property
    def names_a_time(self) -> bool:
        """It asks about some date, and not about how things stand at the end of what it can see."""
        return bool(self.periods) and not self.bounding

    def is_about_the_past(self, today: dt.date) -> bool:
        """It asks how things were at first, or at a time that is over. What came after is then no answer."""
        is_over = self.names_a_time and all(period.span.last < today for period in self.periods)
        return is_over or self.lean == "oldest"

    @property
    def bare_words(self) -> str:
        """The topic, without the words that only make a question of it."""
        topic = self.topic
        for one in self.languages.others_of(self.text):
            topic = one.without_stop_words(topic)
        return " ".join(word for word in topic.split() if set(terms(word)) - ASKING_TERMS).rstrip("?")

    def in_first_person(self, speakers: list[str]) -> str:
        """People say "my dog", and a name in the query would draw every turn that merely addresses them."""

        def as_they_would(word: re.Match[str]) -> str:
            is_speaker = any(term in speakers for term in terms(word[1]))
            return ("my" if word[2] else "I") if is_speaker else word[0]

        return re.sub(r"(\w+)(['’]s)?", as_they_would, self.topic) if speakers else self.topic

    def is_counted_in(self, text: str) -> bool:
        """Whether a text states the number that "how many crates did we order?" asks for: "12 crates"."""
        asked = _HOW_MANY.search(self.topic)
        return bool(asked and re.search(rf"\d {re.escape(asked[1])}\b", text, re.IGNORECASE))

    @property
    def asks_how_it_was(self) -> bool:
        """It asks about a state, which may have begun long before its date, and not about an event."""
        if not self.languages.is_english(self.text):
            return self.asks_amount
        opening = self.topic[:80].lower()
        return bool(re.search(r"^(?:(?!\bdid\b).)*?\b(?:was|were|how much|how many)\b", opening))

    @property
    def asks_when(self) -> bool:
        return _has("when", self.text, self.languages.of(self.text))

    @property
    def asks_amount(self) -> bool:
        return _has("amount", self.topic, self.languages.of(self.text))

    @property
    def _names_no_subject(self) -> bool:
        """With only a few words, such as "what happened"."""
        anything = map(_anything, {_ENGLISH, *self.languages.of(self.text)})
        return not set(self.terms).difference(self.slight, *anything)


def read_question(text: str, calendar: Calendar) -> Question:
    mentions = find_dates(text, calendar)
    edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.end)), len(text)]
    topic = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    lowered = topic.lower()
    topic = _FRAME.sub(" ", topic)
    likely, others = calendar.languages.of(text), calendar.languages.others_of(text)
    leans: tuple[Lean, ...] = ("oldest", "newest")
    lean = next((one for one in leans if _has(one, lowered, likely)), None)
    sequence = tuple(query_terms(topic, others)[: 4 * _MOST_TERMS])
    telling = telling_terms(_without_leans(topic, others), others) if others else sequence
    # In A Title Or In Shouting, capitals say nothing.
    has_case = any(word.islower() for word in topic.split())
    has_case &= not any(one.words.capitalises_nouns for one in others)
    names = [name for name in capitalised(topic) if name.is_sure and has_case][:_MOST_TERMS]
    return Question(
        text=text,
        topic=topic,
        terms=tuple(dict.fromkeys(sequence))[:_MOST_TERMS],
        sequence=sequence,
        slight=frozenset(sequence).difference(telling),
        forms=other_forms(topic, others),
        languages=calendar.languages,
        names={name.text: tuple(own) for name in names if (own := terms(name.text))},
        people=tuple(
            name.text
            for name in names
            if topic[name.end : name.end + 2] in ("'s", "’s") or _AS_PERSON.search(topic, 0, name.start)
        ),
        periods=tuple(period for mention in mentions[:8] for period in _periods(text, mention, calendar)),
        lean=lean,
        is_about_now=not (mentions or others)
        and bool(_PRESENT.search(lowered))
        and not _PAST.search(lowered),
        is_about_lately=not mentions and _has("recent", lowered, likely),
        wants_list=bool(_LIST.search(text[:300].lower())) or _has("listing", text[:300], others),
    )


def asks_for_oldest(text: str) -> bool:
    return _has("oldest", text, [_ENGLISH])


def without_time_words(text: str) -> str:
    """Words such as "current" say which value is wanted, not what it is the value of."""
    return _without_leans(text, [_ENGLISH])


def _without_leans(text: str, languages: Iterable[Language]) -> str:
    for one in languages:
        text = one.cue("newest").sub(" ", one.cue("oldest").sub(" ", text.replace("İ", "i").lower()))
    return text


def _has(cue: Cue, text: str, languages: Iterable[Language]) -> bool:
    return any(one.cue(cue).search(text.lower()) for one in languages)


@cache
def _anything(language: Language) -> frozenset[str]:
    return frozenset(terms(language.words.anything))


def _periods(text: str, mention: Mention, calendar: Calendar) -> list[Period]:
    """Of two readings of 03/04, those that have drawers."""
    spans = [span for span in mention.spans if calendar.has_drawers(span)] or mention.spans
    words = text[mention.start : mention.end]
    is_open = mention.relation in ("before", "after", "since")
    bound: Bound | None = None
    if _AS_OF.match(mention.english):
        bound = "as_of"
    elif _UP_TO_TODAY.fullmatch(mention.english) and spans[0].last == calendar.today:
        bound = "since"
    return [Period(words, _opened(span, mention, calendar), is_open, bound) for span in spans]


def _opened(span: Span, mention: Mention, calendar: Calendar) -> Span:
    first = min([*calendar.filled[:1], span.first - dt.timedelta(span.first > dt.date.min)])
    last = max([*calendar.filled[-1:], span.end])
    end = last + dt.timedelta(last < dt.date.max)
    opened = {"before": Span(first, span.first), "after": Span(span.end, end), "since": Span(span.first, end)}
    return opened.get(mention.relation, span)
