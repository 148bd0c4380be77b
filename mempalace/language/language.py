"""One language: what libraries know of it, and what `words/` adds. Each part is loaded when it is first needed."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

import Stemmer

from mempalace.language.terms import LETTER, STOP_WORDS, UNSPACED, fold
from mempalace.language.words import Words

if TYPE_CHECKING:
    from babel import Locale

Cue = Literal["newest", "oldest", "recent", "when", "amount", "listing", "particles"]

_SPACED_LETTER = rf"(?:(?![{UNSPACED}])[{LETTER}])"
_WORD = re.compile(rf"[{UNSPACED}]|(?:(?![\d_]){_SPACED_LETTER})+")
# Not a part of a path or a code.
_LONE_WORD = re.compile(rf"(?<![{LETTER}./:@-])(?:(?![\d_])[{LETTER}])++(?![{LETTER}]|[-./:@]\w)")
# The libraries file these under another code.
_ALSO_KNOWN_AS = {"nb": "no", "nn": "no", "fil": "tl", "bs": "hr"}
# Where there is no stemmer, a word's forms are taken to differ in this many letters at its end.
_ENDING = 2
_stemming = threading.Lock()


class Language:
    """Get one from `language(code)`, so that it is loaded once."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._cues: dict[Cue, re.Pattern[str]] = {}

    @cached_property
    def words(self) -> Words:
        name = f"mempalace.language.words.{self.code}"
        own: Words = import_module(name).WORDS if find_spec(name) else Words()
        return own

    @cached_property
    def locale(self) -> "Locale":
        """Its part of the Unicode CLDR."""
        from babel import Locale

        return Locale.parse(self.code)

    @property
    def name(self) -> str:
        return "English" if self.code == "en" else self.locale.english_name or self.code

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """Folded, as terms are."""
        if self.code == "en":
            return STOP_WORDS
        from stopwordsiso import stopwords

        return frozenset(map(fold, stopwords(_ALSO_KNOWN_AS.get(self.code, self.code))))

    @cached_property
    def has_decimal_comma(self) -> bool:
        return self.code != "en" and self.locale.number_symbols["latn"]["decimal"] == ","

    @cached_property
    def has_ordinal_stop(self) -> bool:
        """It writes "the 14th" as "14."."""
        return "d." in self.locale.date_formats["long"].pattern

    @cached_property
    def abbreviations(self) -> frozenset[str]:
        """Without their full stops."""
        months = self.locale.months["format"]["abbreviated"].values()
        return frozenset([*self.words.abbreviations.split(), *(one[:-1] for one in months if one[-1] == ".")])

    def cue(self, name: Cue) -> re.Pattern[str]:
        """It reads lower-case text, and matches nothing if the language has no such words."""
        if name not in self._cues:
            pattern = getattr(self.words, name) or "(?!)"
            self._cues[name] = re.compile(pattern if self.is_unspaced else rf"(?:^|\b)(?:{pattern})\b")
        return self._cues[name]

    @cached_property
    def is_unspaced(self) -> bool:
        return not self._scripts.isdisjoint({"CJK", "HANGUL", "THAI"})

    def without_particles(self, text: str) -> str:
        """In lower case."""
        return self.cue("particles").sub(" ", text.replace("İ", "i").lower())

    def without_stop_words(self, text: str) -> str:
        """In lower case. Where there are no spaces, a stop word may be part of a word, so only `particles` go."""
        text = self.without_particles(text)
        return _LONE_WORD.sub(lambda word: " " if fold(word[0]) in self.stop_words else word[0], text)

    def stem(self, word: str) -> str:
        """Of a lower-case word."""
        if self._stemmer is None:
            return word[:-_ENDING]
        with _stemming:
            return str(self._stemmer.stemWord(word))

    def likeness(self, words: Sequence[str]) -> float:
        """How many of a text's `plain_words` speak for this language: its stop words, and less surely its script."""
        in_script = sum(_script(word[0]) in self._scripts for word in words) if self._scripts else 0
        return sum(word in self.stop_words for word in words) + in_script / 2

    @cached_property
    def _scripts(self) -> frozenset[str]:
        """Apart from Latin, which tells nothing."""
        if self.words.scripts:
            return frozenset(self.words.scripts.split())
        sample = self.stop_words or self.locale.days["format"]["wide"].values()
        [(commonest, _)] = Counter(_script(word[0]) for word in sample if word).most_common(1)
        return frozenset({commonest} - {"LATIN"})

    @cached_property
    def _stemmer(self) -> "Stemmer.Stemmer | None":
        try:
            return Stemmer.Stemmer(_ALSO_KNOWN_AS.get(self.code, self.code))
        except KeyError:
            return None


@cache
def language(code: str) -> Language:
    return Language(code)


def plain_words(text: str) -> list[str]:
    """Folded. In a script without spaces, each character counts as one."""
    return _WORD.findall(fold(text))


@lru_cache(maxsize=4096)
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
