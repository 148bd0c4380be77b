"""A palace's languages: a small value that is passed to whatever reads text in them, and keys its caches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from mempalace.errors import UsageError
from mempalace.language.language import Language, language, plain_words

_MOST_LANGUAGES = 12
# Enough of a text to tell its language by.
_SAMPLE = 1000


@dataclass(frozen=True)
class Languages:
    codes: tuple[str, ...] = ("en",)

    @classmethod
    def named(cls, written: str | Iterable[str]) -> "Languages":
        """From a setting or an argument, such as `de,en`. A region, as in `pt-BR`, is dropped."""
        names = re.split(r"[,;\s]+", written if isinstance(written, str) else ",".join(written))
        codes = tuple(dict.fromkeys(re.split("[-_]", name)[0].lower() for name in names if name))
        if not 0 < len(codes) <= _MOST_LANGUAGES:
            raise UsageError(f"A palace takes 1 to {_MOST_LANGUAGES} languages.", "Name them like de,en.")
        for code in codes:
            if not is_known(code):
                raise UsageError(f"{code[:40]!r} is not a language's code.", "Use ISO 639 codes, like de,en.")
        return cls(codes)

    def __str__(self) -> str:
        return ",".join(self.codes)

    @property
    def are_english(self) -> bool:
        return self.codes == ("en",)

    def of(self, text: str) -> tuple[Language, ...]:
        """The one that a text is in, or all that it may be in. English counts even where it is not named."""
        return (language("en"),) if self.are_english else _likeliest(self, text[:_SAMPLE])

    def others_of(self, text: str) -> tuple[Language, ...]:
        """Those of them that are not English."""
        return () if self.are_english else tuple(one for one in self.of(text) if one.code != "en")

    def is_english(self, text: str) -> bool:
        """Whether rules about English wording may judge a text."""
        return self.are_english or not self.others_of(text)


ENGLISH = Languages()


def is_known(code: str) -> bool:
    if code == "en":
        return True
    from babel import Locale, UnknownLocaleError

    try:
        return bool(re.fullmatch("[a-z]{2,3}", code) and Locale.parse(code))
    except (UnknownLocaleError, ValueError):
        return False


@lru_cache(maxsize=2048)
def _likeliest(languages: Languages, text: str) -> tuple[Language, ...]:
    words = plain_words(text)
    likeness = {code: language(code).likeness(words) for code in (*languages.codes, "en")}
    most = max(likeness.values())
    named = [code for code in languages.codes if likeness[code] == most]
    return tuple(map(language, named or ["en"]))
