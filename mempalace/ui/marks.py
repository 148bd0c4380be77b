"""Where a query's terms stand in a text."""

import re
from collections.abc import Iterable, Iterator

from mempalace.language.terms import terms

# A number with its separators, or else whatever lies between spaces and punctuation.
_WORD = re.compile(r"\d+(?:[,.:]\d+)+[^\W_]*|[^\s!-/:-@\[-`{-~\u2010-\u2027\u3001-\u3011\uff01-\uff0f]+")


def marked(text: str, wanted: Iterable[str]) -> list[str]:
    """The text in pieces, of which every second one is a match. Offsets would differ in JavaScript."""
    cuts = [0]
    for start, end in _matches(text, set(wanted)):
        if len(cuts) > 1 and not text[cuts[-1] : start].strip(" "):
            cuts[-1] = end
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _matches(text: str, wanted: set[str]) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(text):
        own = terms(word[0])
        found = sorted(wanted.intersection(own), key=len, reverse=True)
        if found and len(own) > 1 and not word[0].isascii():
            # A script without spaces, where one run is a whole clause.
            parts = re.compile("|".join(map(re.escape, found)), re.IGNORECASE)
            yield from (part.span() for part in parts.finditer(text, *word.span()))
        elif found:
            yield word.span()
