"""The sentences of a drawer that may give a pin: the user's, and those of a mined note."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from mempalace.drawers import users_words
from mempalace.language import layout, voices
from mempalace.language.dates.forms import MONTH_NAME
from mempalace.language.languages import Languages
from mempalace.language.quotations import Slice
from mempalace.language.terms import terms
from mempalace.pins.proposing import cues
from mempalace.records import Drawer
from mempalace.store.pins import Quotation

_SHORTEST, _LONGEST = 5, 400
_MOST_SENTENCES = 5000
# Markdown's boxes, and the keywords of Logseq and Org.
_BOX = re.compile(
    r"(?:(?:[-+•]|\*+|\d+[.)])\s+)?"
    r"(?:\[ \]|☐|TODO|DOING|LATER|(?P<shut>\[[xX-]\]|[☑☒✅✔✓]\ufe0f?|DONE|CANCELL?ED))\s+"
)
_LINE = re.compile(r"\S(?:.*\S)?")
_LIST_OF_TASKS = re.compile(
    r"(?i)[#*\s]*(?:my )?(?:(?:things |still |left )?to[- ]?dos?(?: list)?|(?:action|open) items|next steps|tasks)"
    r"(?: (?:for )?[\w ]{1,20})?[:*\s]*"
)


# Words that say that something is to be done or is over, and not what it is.
_EMPTY = frozenset(
    terms(
        f"""need must got get gotta still really actually todo list remind reminder remember forget soon today later
        tomorrow week never always not no done finished finally already longer cancelled booked now one thing time
        probably well oh anyway go start back moved pushed ban lifted rule again {MONTH_NAME}"""
    )
)
_LEANS_BACK = re.compile(
    r"(?i)(?:[\w'’]+,? ){0,3}(?:it|that|those|them|they|any(?= (?:on|in|of|to)\b))\b(?!['’]s a\b)"
)


class Sentence(NamedTuple):
    words: Quotation
    with_subject: Quotation
    """With the sentence before it, if it says little alone: "They moved it to May 6."."""
    is_users: bool
    languages: Languages
    is_ticked: bool | None = None
    """None unless it has a box."""
    is_listed: bool = False
    """It is an item under a heading such as "To do"."""

    @property
    def is_plain(self) -> bool:
        """Its form says what it is."""
        return self.is_ticked is not None or self.is_listed

    @property
    def cues(self) -> frozenset[str]:
        return cues.of(self.words.text, self.languages)

    @property
    def matter(self) -> frozenset[str]:
        return matter(self.with_subject.text)


@lru_cache(maxsize=2000)
def matter(text: str) -> frozenset[str]:
    """The terms that say what it is about."""
    return frozenset(term for term in terms(text) if term not in _EMPTY and not term[0].isdigit())


def of(drawer: Drawer, languages: Languages) -> list[Sentence]:
    if voices.only_voice(drawer) == "file":
        spans, is_users = users_words.unquoted(drawer.content, 0, len(drawer.content)), False
    else:
        spans, is_users = users_words.spans(drawer), True
    found: list[Sentence] = []
    body = layout.after_front_matter(drawer.content)
    for start, end in spans:
        found += islice(
            _within(drawer, max(start, body), end, is_users, languages), _MOST_SENTENCES - len(found)
        )
    return found


def _within(
    drawer: Drawer, first: int, last: int, is_users: bool, languages: Languages
) -> Iterator[Sentence]:
    is_list_of_tasks = False
    for line in _LINE.finditer(drawer.content, first, last):
        label = layout.after_users_label(line[0])
        start, text = line.start() + label, line[0][label:]
        marker, box = layout.LIST_MARKER.match(text), _BOX.match(text)
        if not (marker or box):
            is_list_of_tasks = bool(_LIST_OF_TASKS.fullmatch(text[:80]))
        if box:
            item = Quotation.of(drawer, start + box.end(), min(line.end(), start + _LONGEST))
            yield Sentence(
                item, item, is_users, languages, is_ticked=bool(box["shut"]) or item.text.startswith("~~")
            )
        elif text[0] not in "#|" and "~~" not in text:
            found = layout.sentences(text, marker.end() if marker else 0, languages)
            spans = [(start + a, start + b) for a, b in found]
            yield from _on_a_line(drawer, spans, is_users, languages, is_list_of_tasks and bool(marker))


def _on_a_line(
    drawer: Drawer, spans: list[Slice], is_users: bool, languages: Languages, is_listed: bool
) -> Iterator[Sentence]:
    previous = None
    for start, end in spans:
        words = whole = Quotation.of(drawer, start, end)
        if not _SHORTEST <= end - start <= _LONGEST or words.text.endswith(":"):
            previous = None
            continue
        if previous and _leans_back(words.text) and len(previous.text) <= _LONGEST // 4:
            whole = Quotation.of(drawer, previous.start, end)
        yield Sentence(words, whole, is_users, languages, is_listed=is_listed and start == spans[0][0])
        previous = words


def _leans_back(text: str) -> bool:
    return not matter(text) or (len(matter(text)) < 5 and bool(_LEANS_BACK.match(text)))
