"""Cutting a drawer into passages that follow its headings, paragraphs and turns."""

import datetime as dt
import re
from functools import lru_cache
from pathlib import PureWindowsPath

from mempalace.drawers import titles
from mempalace.language import layout, links, record, voices
from mempalace.language.dates.reading import Mention, find_dates
from mempalace.language.dates.spans import Calendar
from mempalace.language.figures.reading import FigureReader
from mempalace.language.languages import Languages
from mempalace.language.names import Name, capitalised
from mempalace.language.sentence import read_sentence, terms_of
from mempalace.language.terms import day_marker, marker, month_marker, terms
from mempalace.records import Drawer, Figure, Passage

PASSAGE_CHARACTERS = 750
# Headings that name no subject.
_PLAIN_HEADINGS = frozenset(
    terms(
        """notes update summary project meeting log journal diary decisions status morning afternoon evening
        general misc review weekly daily week todo plan session"""
    )
)
_SHORT_HEADING = 2
_PATH = re.compile(r"(?<![\w./-])[\w.-]*+(?:/[\w.-]++)++")
# Past this many values a drawer is a table of data. The rest is found by its words, and slows nothing down.
_MOST_VALUES = 1500


def split(drawer: Drawer, languages: Languages, *, skim: bool = False) -> list[Passage]:
    """With `skim` they are the same passages, but no date, value or name in them is read."""
    text = drawer.content
    calendar = Calendar(dt.date.fromisoformat(drawer.date), looks_ahead=True, languages=languages)
    about = titles.about(drawer)
    tags = terms(" ".join(drawer.tags))
    throughout = terms(f"{about.title} {about.other_words} {about.speaker}")
    throughout += [marker("by", term) for term in terms(about.speaker)]
    title = (about.title,) if about.is_named else ()
    written = frozenset(() if skim else text.split())
    passages, values = [], 0
    for section, voice in voices.sections(drawer):
        heading = section.headings[-1] if section.headings else about.title
        speaker = terms(section.speaker or "")
        topic = [] if skim else _topic(section.headings or title, written)
        context = [*tags, *terms_of(" ".join(section.headings)), *throughout]
        context += [*(marker("tag", term) for term in tags), *(marker("by", term) for term in speaker)]
        context += [
            voices.voice_marker(voice),
            *(_path_terms(drawer.source_file or "") if voice == "code" else ()),
        ]
        for start, end in layout.pieces(text, section.start, section.end, PASSAGE_CHARACTERS):
            passage = Passage(start, text[start:end], heading)
            if not skim and values < _MOST_VALUES and voice in voices.STATING:
                passage, found = _read(passage, calendar, speaker, topic)
                values += found
            else:
                more = _record_terms(passage.text) if voice == "tool" else []
                passage = passage._replace(terms=(*terms(passage.text), *more))
            seen = set(passage.terms)
            inherited = (term for term in dict.fromkeys(context) if term not in seen)
            passages.append(passage._replace(terms=(*passage.terms, *inherited)))
    return passages


def first_passage(text: str) -> str:
    section = next(layout.sections(text))
    return next(
        (text[a:b] for a, b in layout.pieces(text, section.start, section.end, PASSAGE_CHARACTERS)), ""
    )


def _read(passage: Passage, calendar: Calendar, speaker: list[str], topic: list[str]) -> tuple[Passage, int]:
    """With its terms, names and figures, and how many values it holds."""
    opening = layout.after_speaker(passage.text) if speaker else 0
    own, names, dates, figures = terms(passage.text[:opening]), list[Name](), [], list[Figure]()
    reader = FigureReader(speaker, topic)
    for start, end in layout.sentences(passage.text, opening, calendar.languages):
        sentence = read_sentence(passage.text[start:end], calendar)
        own += sentence.terms
        names += sentence.names
        dates += sentence.dates
        figures += reader.read(sentence, start)
    labels = [marker("of", term) for figure in figures for term in figure.label]
    labels += [marker("of", term) for figure in figures for term in figure.owners if term not in topic]
    asks = [marker("has", "question")] if speaker and "?" in passage.text else []
    tags = [marker("tag", term) for term in terms(" ".join(links.tags_in(passage.text)))]
    own += dict.fromkeys([*_date_markers(dates), *labels, *asks, *tags])
    sure = [name.text for name in names if name.is_sure]
    sure += [name for name in links.linked_names(passage.text) if name not in sure]
    read = passage._replace(terms=tuple(own), names=tuple(sure), figures=tuple(figures))
    return read, max(len(figures), len(dates))


def _record_terms(text: str) -> list[str]:
    """The ends of its paths, and the words that people have for its kinds of line."""
    endings = [term for path in _PATH.findall(text) for term in _path_terms(path) if "_" in term]
    kinds = [word for sign, word in record.WORDS.items() if sign in f"\n{text}"]
    return list(dict.fromkeys([*endings, *terms(" ".join(kinds))]))


def _path_terms(path: str) -> list[str]:
    """So that `tax.py` and `billing/tax.py` both find `src/billing/tax.py`."""
    parts = PureWindowsPath(path).parts  # it knows both kinds of slash
    return list(dict.fromkeys(term for depth in (1, 2, 3) for term in terms("/".join(parts[-depth:]))))


def _topic(headings: tuple[str, ...], written: frozenset[str]) -> list[str]:
    """What the headings say a section is about: all of a short heading, and the names in a longer one.

    A word that the drawer also writes in lower case is no name.
    """
    topic = []
    for heading in headings:
        title = _title(heading)
        if len(title.split()) > _SHORT_HEADING:
            names = [word for name in capitalised(title) for word in name.text.split()]
            title = " ".join(word for word in names if word.lower() not in written)
        topic += [term for term in terms_of(title) if term not in _PLAIN_HEADINGS]
    return topic


@lru_cache(maxsize=256)
def _title(heading: str) -> str:
    """Without its dates. What follows a dash is who was there, or when."""
    title = re.split(r" [—–-] ", heading)[0]
    for date in reversed(find_dates(title, Calendar())):
        title = title[: date.start] + title[date.end :]
    return title


def _date_markers(dates: list[Mention]) -> list[str]:
    """The days and months that a passage speaks of, with "yesterday" read against its own day."""
    markers = [marker("has", "date")] if dates else []
    for span in (span for mention in dates for span in mention.spans):
        if span.days <= 7:
            markers += [day_marker(span.first + dt.timedelta(n)) for n in range(span.days)]
        if span.days <= 92:
            markers += [month_marker(span.first), month_marker(span.last)]
    return markers
