"""Proper names, told by their capitals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mempalace.language.dates.forms import MONTHS, WEEKDAYS
from mempalace.language.terms import STOP_WORDS

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я]"
_REST = r"[\w&]{0,40}(?:-[A-Z]\w{0,40})?(?:(?<=\b[DM]r)\.|(?<=\bMs)\.|(?<=\bMrs)\.)?"
# The look-behind comes second, so that the engine can skip straight to capitals.
_RUN = re.compile(rf"{_CAPITAL}(?<![\w$€£@/.-].){_REST}(?: (?:& )?{_CAPITAL}{_REST}){{0,4}}")
_OPENERS = frozenset('\n.!?:;|•>#(["“—–-')
_NOT_NAMES = STOP_WORDS | {
    *MONTHS,
    *WEEKDAYS,
    *(month[:3] for month in MONTHS),
    "sept",
    "ok",
    "pm",
    "hi",
    "hey",
}


class Name(NamedTuple):
    start: int
    end: int
    text: str
    is_sure: bool
    """Any word may open a sentence with a capital, so there one word alone is sure only if possessive."""


def capitalised(text: str) -> Iterator[Name]:
    for run in _RUN.finditer(text):
        start, words = run.start(), run[0].split(" ")
        while words and words[0].lower() in _NOT_NAMES:
            start += len(words.pop(0)) + 1
        while words and words[-1].lower().removesuffix("s") in _NOT_NAMES:
            words.pop()
        name = " ".join(words)
        if len(name) > 1:
            end = start + len(name)
            is_plain = len(words) == 1 and name.istitle() and text[end : end + 2] not in ("'s", "’s")
            yield Name(start, end, name, not (is_plain and _opens_sentence(text, start)))


def find_names(text: str) -> list[str]:
    """Each name as often as it occurs."""
    return [name.text for name in capitalised(text) if name.is_sure]


def _opens_sentence(text: str, start: int) -> bool:
    before = text[max(0, start - 8) : start].rstrip(" \t*_`")
    return not before or before[-1] in _OPENERS
