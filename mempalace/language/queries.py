"""A query's terms in a palace's languages: which of them are stop words, and each word's other forms.

Only the query is read so. What is stored keeps every word, and depends on no stemmer's version.
"""

import re
from collections.abc import Iterable

from mempalace.language.language import Language
from mempalace.language.terms import LETTER, UNSPACED, fold, terms

Forms = dict[str, tuple[str, ...]]
"""What else stands for a term. One that ends in `*` is any term that begins so."""

_WORD = re.compile(rf"(?:(?![\d_{UNSPACED}])[{LETTER}])+")
# A shorter stem begins too many other words.
_SHORTEST_STEM = 4
# A stem must not begin a marker, which most passages have.
_MARKER_KINDS = ("month", "voice")


def query_terms(text: str, languages: Iterable[Language]) -> list[str]:
    """In order. The libraries' stop words stay: those lists are long, and rarity weighs such words better."""
    for language in languages:
        text = language.without_particles(text)
    return terms(text)


def telling_terms(text: str, languages: Iterable[Language]) -> list[str]:
    """Those that say what it is about."""
    for language in languages:
        text = language.without_stop_words(text)
    return terms(text)


def other_forms(text: str, languages: Iterable[Language]) -> Forms:
    forms: Forms = {}
    for language in languages:
        for word in _WORD.findall(text.replace("İ", "i").lower()):
            stem = max(fold(language.stem(word)), fold(word)[:_SHORTEST_STEM], key=len)
            if len(stem) >= _SHORTEST_STEM and not any(kind.startswith(stem) for kind in _MARKER_KINDS):
                for term in terms(word):
                    # Stored terms have lost their English endings, and may be shorter than the stem.
                    forms[term] = tuple(dict.fromkeys([*forms.get(term, ()), f"{stem}*", *terms(stem)]))
    return forms
