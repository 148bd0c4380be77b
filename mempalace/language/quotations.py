"""Finding a quotation in a text, though its spacing and its quote marks differ."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from mempalace.language import layout

Slice = tuple[int, int]

_IGNORED = r"""\s"'`´‘’‚‛“”„‟«»‹›「」『』＂＇\u200b-\u200f\u2060\ufeff\u00ad"""
_RUN = re.compile(rf"[^{_IGNORED}]+")
_MOST_PLACES = 50
_LONGEST_NEAREST = 300


def places(text: str, quote: str) -> list[Slice]:
    """Where it stands, in order. A quotation never starts or ends inside a word or a number."""
    quote = quote.strip()
    if not _RUN.search(quote):
        return []
    exact = ((at, at + len(quote)) for at in _starts(text, quote))
    return _whole(text, exact) or _whole(text, _loosely(text, quote))


def place_near(text: str, quote: str, offset: int) -> Slice | None:
    """Where words that once began at `offset` stand now."""
    end = offset + len(quote)
    if offset >= 0 and quote and text[offset:end] == quote and _is_edge(text, offset) and _is_edge(text, end):
        return offset, end
    return min(places(text, quote), key=lambda place: abs(place[0] - offset), default=None)


def nearest(text: str, quote: str) -> str:
    """The sentence that is most like a quotation that was not found."""
    wanted = _triples(quote)

    def likeness(sentence: str) -> float:
        own = _triples(sentence)
        return len(own & wanted) / (len(own) + len(wanted) + 1)

    pieces = (
        text[a:b]
        for start, end in layout.sentences(text)
        for a, b in layout.pieces(text, start, end, _LONGEST_NEAREST)
    )
    return max(pieces, key=likeness, default="")


def _whole(text: str, found: Iterable[Slice]) -> list[Slice]:
    whole = (place for place in found if _is_edge(text, place[0]) and _is_edge(text, place[1]))
    return list(islice(whole, _MOST_PLACES))


def _loosely(text: str, quote: str) -> list[Slice]:
    bare, wanted = _bare(text), _bare(quote)
    if wanted not in bare:
        return []
    origins = [at for run in _RUN.finditer(text) for at in range(*run.span()) for _ in _decomposed(text[at])]
    return [(origins[at], origins[at + len(wanted) - 1] + 1) for at in _starts(bare, wanted)]


def _bare(text: str) -> str:
    return _decomposed("".join(_RUN.findall(text)))


def _decomposed(text: str) -> str:
    """One character at a time: whole-text normalisation reorders marks, in quadratic time."""
    return text if text.isascii() else "".join(unicodedata.normalize("NFD", one) for one in text)


def _starts(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + max(len(part) // 2, 1))


def _is_edge(text: str, at: int) -> bool:
    """Scripts without case, such as Chinese, may have no spaces either, and can be cut anywhere."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not all(one.isdigit() or one.lower() != one.upper() for one in pair)


def _triples(text: str) -> set[str]:
    folded = text.casefold()
    return {folded[at : at + 3] for at in range(len(folded))}
