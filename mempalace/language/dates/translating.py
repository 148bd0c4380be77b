"""A text with its dates put into English, so that one reader serves every language."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mempalace.language.dates.glossary import Rule, rules
from mempalace.language.language import Language

_OTHER_DIGIT = re.compile(r"[^\D0-9]")


class Translated(NamedTuple):
    text: str
    sources: list[tuple[int, int]]
    """For each character, the slice of the original that it stands for."""

    def source(self, start: int, end: int) -> tuple[int, int]:
        return self.sources[start][0], self.sources[end - 1][1]


def translate(lowered: str, languages: Iterable[Language]) -> Translated:
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), lowered.replace("’", "'"))
    translated = Translated(text, [(at, at + 1) for at in range(len(text))])
    for language in languages:
        for rule in rules(language):
            translated = _applied(rule, translated)
    return translated._replace(text=translated.text.lower())


def _applied(rule: Rule, earlier: Translated) -> Translated:
    text, done = earlier.text, 0
    parts: list[str] = []
    sources: list[tuple[int, int]] = []
    for found in rule.pattern.finditer(text):
        start, end = found.span()
        english = rule.english(found)
        # English words need spaces, which the script may not have.
        if english[0].isupper() and text[start - 1 : start].isalnum() and not (parts and done == start):
            english = f" {english}"
        if english[-1].isupper() and text[end : end + 1].isalnum():
            english = f"{english} "
        parts += [text[done:start], english]
        sources += earlier.sources[done:start] + [earlier.source(start, end)] * len(english)
        done = end
    return Translated("".join([*parts, text[done:]]), sources + earlier.sources[done:]) if parts else earlier
