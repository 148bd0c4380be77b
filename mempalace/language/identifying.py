"""Telling which languages some texts are in, by their scripts and their commonest words."""

from collections import Counter
from collections.abc import Iterable

from mempalace.language.language import language, plain_words
from mempalace.language.languages import ENGLISH, Languages, is_known
from mempalace.language.terms import STOP_WORDS

_CHARACTERS, _FEWEST_WORDS = 400, 4
# Shares of a text's words.
_PLAINLY_ENGLISH, _PLAINLY_OTHER = 0.17, 0.25
# A share of the texts.
_WORTH_NAMING = 0.15


def languages_of(texts: Iterable[str]) -> Languages:
    """The commonest first. It is English alone unless most of the texts are plainly in other languages."""
    # A lone letter is some language's word, and more often a variable.
    read = [[w for w in plain_words(text[:_CHARACTERS]) if len(w) > 1 or not w.isascii()] for text in texts]
    read = [words for words in read if len(words) >= _FEWEST_WORDS]
    doubtful = [
        words for words in read if sum(w in STOP_WORDS for w in words) < _PLAINLY_ENGLISH * len(words)
    ]
    if 2 * len(doubtful) <= len(read):
        return ENGLISH
    counts = Counter(filter(None, map(_other_language, doubtful)))
    if 2 * counts.total() <= len(read):
        return ENGLISH
    counts["en"] = len(read) - len(doubtful)
    codes = [code for code, count in counts.most_common() if count >= _WORTH_NAMING * len(read)]
    return Languages(tuple(filter(is_known, codes)) or ENGLISH.codes)


def _other_language(words: list[str]) -> str | None:
    from stopwordsiso import langs

    likeness, code = max((language(code).likeness(words), code) for code in langs())
    return code if code != "en" and likeness >= max(_PLAINLY_OTHER * len(words), 2) else None
