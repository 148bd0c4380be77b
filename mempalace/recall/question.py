"""Reading a query: its dates, names and terms, and whether it wants the newest or the oldest value."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Literal

from mempalace.language.dates.reading import Mention, find_dates
from mempalace.language.dates.spans import Calendar, Span
from mempalace.language.names import capitalised
from mempalace.language.terms import terms

Lean = Literal["newest", "oldest"]

_OLDEST = re.compile(
    r"\b(?:original(?:ly)?|initial(?:ly)?|at first|at the start|to begin with|earliest|used to"
    r"|before (?:it|they|that|the \w+) (?:was |were |got )?(?:revised|changed|corrected|updated|raised|moved))\b"
)
_NEWEST = re.compile(
    r"\b(?:current(?:ly)?|latest|newest|most recent(?:ly)?|(?:right )?now|these days|nowadays)\b"
)
_PRESENT = re.compile(r"\b(?:is|are|does|do)\b|\b(?:what|who|when|where)['’]s\b")
_PAST = re.compile(r"\b(?:was|were|did|had)\b")
# With only these beside its date, a query asks for the whole day.
_ANYTHING = frozenset(
    terms(
        """happen go say talk discuss work note log record write day week month anything everything show tell
        give list summary summarise summarize recap remember recall entry please can up new"""
    )
)
ASKING_TERMS = frozenset(
    terms("much many long often current currently latest newest now original originally initial")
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


@dataclass(frozen=True)
class Question:
    text: str
    topic: str
    """The text without its dates."""
    terms: tuple[str, ...]
    sequence: tuple[str, ...]
    """The terms in order, repeats and all."""
    names: dict[str, tuple[str, ...]]
    """Each with its terms."""
    people: tuple[str, ...]
    """The names that it asks about, as in "Ada's" or "did Ada"."""
    periods: tuple[Period, ...]
    lean: Lean | None
    is_about_now: bool
    """It is in the present tense, and names no date."""

    @property
    def wants_whole_days(self) -> bool:
        return bool(self.periods) and _ANYTHING.issuperset(self.terms)

    @property
    def is_about_the_past(self) -> bool:
        """It asks how things were at first, or at some date. What came after is then no answer."""
        return self.lean == "oldest" or bool(self.periods)

    def in_first_person(self, speakers: list[str]) -> str:
        """People say "my dog", and a name in the query would draw every turn that merely addresses them."""

        def as_they_would(word: re.Match[str]) -> str:
            is_speaker = any(term in speakers for term in terms(word[1]))
            return ("my" if word[2] else "I") if is_speaker else word[0]

        return re.sub(r"(\w+)(['’]s)?", as_they_would, self.topic) if speakers else self.topic

    @property
    def asks_when(self) -> bool:
        return bool(
            re.match(
                r"\W*(?:when|(?:on |in )?(?:what|which) (?:day|date|month|year)|how long)\b",
                self.text.lower(),
            )
        )


def read_question(text: str, calendar: Calendar) -> Question:
    mentions = find_dates(text, calendar)
    edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.end)), len(text)]
    topic = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    lowered = topic.lower()
    lean: Lean | None = "oldest" if _OLDEST.search(lowered) else "newest" if _NEWEST.search(lowered) else None
    sequence = tuple(terms(topic)[: 4 * _MOST_TERMS])
    # In A Title Or In Shouting, capitals say nothing.
    has_case = any(word.islower() for word in topic.split())
    names = [name for name in capitalised(topic) if name.is_sure and has_case][:_MOST_TERMS]
    return Question(
        text=text,
        topic=topic,
        terms=tuple(dict.fromkeys(sequence))[:_MOST_TERMS],
        sequence=sequence,
        names={name.text: tuple(own) for name in names if (own := terms(name.text))},
        people=tuple(
            name.text
            for name in names
            if topic[name.end : name.end + 2] in ("'s", "’s") or _AS_PERSON.search(topic, 0, name.start)
        ),
        periods=tuple(period for mention in mentions[:8] for period in _periods(text, mention, calendar)),
        lean=lean,
        is_about_now=not mentions and bool(_PRESENT.search(lowered)) and not _PAST.search(lowered),
    )


def asks_for_oldest(text: str) -> bool:
    return bool(_OLDEST.search(text.lower()))


def without_time_words(text: str) -> str:
    """Words such as "current" say which value is wanted, not what it is the value of."""
    return _NEWEST.sub(" ", _OLDEST.sub(" ", text.lower()))


def _periods(text: str, mention: Mention, calendar: Calendar) -> list[Period]:
    """Of two readings of 03/04, those that have drawers."""
    spans = [span for span in mention.spans if calendar.has_drawers(span)] or mention.spans
    words = text[mention.start : mention.end]
    is_open = mention.relation in ("before", "after", "since")
    return [Period(words, _opened(span, mention, calendar), is_open) for span in spans]


def _opened(span: Span, mention: Mention, calendar: Calendar) -> Span:
    first = min([*calendar.filled[:1], span.first - dt.timedelta(span.first > dt.date.min)])
    last = max([*calendar.filled[-1:], span.end])
    end = last + dt.timedelta(last < dt.date.max)
    opened = {"before": Span(first, span.first), "after": Span(span.end, end), "since": Span(span.first, end)}
    return opened.get(mention.relation, span)
