"""Cutting a drawer into passages that follow its headings, paragraphs and turns."""

import datetime as dt

from mempalace.language import layout
from mempalace.language.dates import find_dates
from mempalace.language.spans import Calendar
from mempalace.language.terms import marker, terms
from mempalace.records import Drawer, Passage

PASSAGE_CHARACTERS = 750


def split(drawer: Drawer) -> list[Passage]:
    text = drawer.content
    calendar = Calendar(dt.date.fromisoformat(drawer.date), looks_ahead=True)
    tags = terms(" ".join(drawer.tags))
    passages = []
    for section in layout.sections(text):
        heading = section.headings[-1] if section.headings else ""
        context = [*tags, *(marker("tag", term) for term in tags), *terms(" ".join(section.headings))]
        context += [marker("by", term) for term in terms(section.speaker or "")]
        for start, end in layout.pieces(text, section.start, section.end, PASSAGE_CHARACTERS):
            words = text[start:end]
            own = [*terms(words), *_date_markers(words, calendar)]
            seen = set(own)
            inherited = [term for term in dict.fromkeys(context) if term not in seen]
            passages.append(Passage(start, words, heading, (*own, *inherited)))
    return passages


def _date_markers(text: str, calendar: Calendar) -> list[str]:
    """The days and months that a passage speaks of, with "yesterday" read against its own day."""
    markers = set()
    for mention in find_dates(text, calendar):
        for span in mention.spans:
            if span.days <= 7:
                markers |= {day_marker(span.first + dt.timedelta(n)) for n in range(span.days)}
            if span.days <= 92:
                markers |= {month_marker(span.first), month_marker(span.last)}
    return sorted(markers)


def day_marker(day: dt.date) -> str:
    return marker("day", f"{day:%Y%m%d}")


def month_marker(day: dt.date) -> str:
    return marker("month", f"{day:%Y%m}")
