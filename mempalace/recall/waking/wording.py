"""Keeping quotations short, and saying none twice."""

from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.language.terms import terms
from mempalace.store.pins import Pin

LONGEST_LINE = 320
_LONGEST_QUOTE = 500
# In a short line, one word can be all the difference.
_MOSTLY, _MANY_WORDS, _MOSTLY_OF_MANY = 0.8, 12, 0.6


class Said:
    """What a reply holds so far."""

    def __init__(self) -> None:
        self._said: list[frozenset[str]] = []

    def add(self, text: str) -> None:
        self._said.append(_words(text))

    def has(self, text: str) -> bool:
        """The same words, give or take their order and endings."""
        return _words(text) in self._said

    def has_most_of(self, text: str) -> bool:
        """Another number or identifier makes it another matter."""
        words = _words(text)
        numbers = {word for word in words if not word.isalpha()}
        least = (_MOSTLY if len(words) < _MANY_WORDS else _MOSTLY_OF_MANY) * len(words)
        return any(len(words & other) >= least and numbers <= other for other in self._said)

    def has_part_of(self, text: str) -> bool:
        words = _words(text)
        return any(len(other) > 1 and other <= words for other in self._said)


def quoted(pin: Pin, languages: Languages) -> str:
    """Its words, or their opening."""
    text = pin.quote.text
    if len(text) <= _LONGEST_QUOTE:
        return text
    return f"{whole_sentences(text, _LONGEST_QUOTE, languages) or text[:_LONGEST_QUOTE]} […]"


def whole_sentences(text: str, size: int, languages: Languages) -> str:
    if len(text) <= size:
        return text
    ends = [end for _, end in layout.sentences(text[: size + 3], 0, languages) if end <= size]
    return text[: ends[-1]] if ends else text[: size + 1].rpartition(" ")[0]


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text) or [text])
