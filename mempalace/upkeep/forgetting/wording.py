"""Whether a text really holds some words. Erasure goes by this, and never by meaning."""

import re
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from mempalace.errors import UsageError
from mempalace.language.terms import fold, terms

# About a sentence. Two words at opposite ends of a day's log say nothing about each other.
_SLACK_TERMS = 12
_EXCERPT_CHARACTERS = 200
# Scripts from Thai onwards may have no spaces, and so no edges to their words.
_SPACED_LETTER = r"[^\W_\u0e00-\U0010ffff]"
# In logs and JSON, a word may follow the two characters `\n`.
_START, _END = rf"(?:(?<!{_SPACED_LETTER})|(?<=\\[nrt]))", f"(?!{_SPACED_LETTER})"
_ARTICLE_OR_POSSESSIVE = re.compile(r"^\s*an? |\b[Tt]he |['’]s\b")
_WORD = re.compile(r"[^\W_]+")
_WORD_OR_SIGN = re.compile(rf"{_SPACED_LETTER}+|[^\W_]")
# "C++" is not "C#", nor "O+" "O-".
_SIGNED_WORD = re.compile(r"\b[^\W_]+[+#]+|\b[^\W_]-(?!\S)")
_JOINT = r"(?:[\s_*-]+|['’./&])"
# A shorter word stands inside too many others by chance.
_SHORTEST_INSIDE = 4


class Wording:
    """A phrase, in any case and spacing. Outside quotes, its words close together in any order also do."""

    def __init__(self, query: str) -> None:
        quoted = re.fullmatch(r'\s*["“](.+)["”]\s*', query, re.DOTALL)
        phrase = quoted[1] if quoted else query
        self._is_exact = bool(quoted)
        self._terms = set(terms(phrase))
        if not (self._terms or (quoted and _WORD.search(phrase))):
            raise UsageError(
                f"{query[:60]!r} has no word that tells one memory from another.",
                "Add one, or put it in quotes to mean just that.",
            )
        words = fold(phrase).split()
        body = r"\s+".join(map(re.escape, words))
        start = _START if re.match(_SPACED_LETTER, words[0][0]) else ""
        end = _END if re.match(_SPACED_LETTER, words[-1][-1]) else ""
        self._phrase = re.compile(start + body + end)
        self._inside = re.compile(
            start * (len(words[0]) < _SHORTEST_INSIDE) + body + end * (len(words[-1]) < _SHORTEST_INSIDE)
        )
        self._terms_of = lru_cache(maxsize=50_000)(terms)
        self._longest_word = max(words, key=len)
        self._small_words = list(_small_words(fold(_ARTICLE_OR_POSSESSIVE.sub(" ", phrase))))

    @property
    def sure_terms(self) -> list[str]:
        """Some that every match has. A whole identifier is not one, since it may be part of a longer one."""
        plain = [term for term in self._terms if "_" not in term] or self._terms
        return sorted(plain, key=lambda term: (-len(term), term))[:8]

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        return bool(self._phrase.search(folded)) or self._is_scattered_in(folded)

    def is_inside(self, text: str) -> bool:
        """Whether the phrase stands there, if only as part of a longer word or number. It is quick."""
        # Every drawer passes through here, and folding is slow on all but ASCII.
        words = text.lower() if text.isascii() else " ".join(map(fold, set(text.split())))
        return self._longest_word in words and bool(self._inside.search(fold(text)))

    def is_anywhere_in(self, text: str) -> bool:
        return self.is_inside(text) or self.is_in(text)

    def holders(self, sentences: Sequence[str]) -> set[int]:
        """The positions of those that hold the words, or a part of the phrase itself."""
        folded = [f"{fold(one)} " for one in sentences]
        ends = list(accumulate(map(len, folded)))
        found = {position for position, one in enumerate(folded) if self._is_scattered_in(one)}
        for match in self._phrase.finditer("".join(folded)):
            found.update(range(bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1) + 1))
        return found

    def _is_scattered_in(self, folded: str) -> bool:
        if self._is_exact or not all(small.search(folded) for small in self._small_words):
            return False
        pieces = folded.split()
        if self._terms.difference(*map(self._terms_of, set(pieces))):
            return False
        last_seen: OrderedDict[str, tuple[int, int]] = OrderedDict()
        numbered = ((at, term) for at, piece in enumerate(pieces) for term in self._terms_of(piece))
        for position, (at, term) in enumerate(numbered):
            if term in self._terms:
                last_seen[term] = position, at
                last_seen.move_to_end(term)
                first, first_at = next(iter(last_seen.values()))
                if len(last_seen) == len(self._terms) and position - first < len(self._terms) + _SLACK_TERMS:
                    reach = len(self._small_words)
                    around = " ".join(pieces[max(first_at - reach, 0) : at + reach + 1])
                    if all(small.search(around) for small in self._small_words):
                        return True
        return False


def _small_words(phrase: str) -> Iterator[re.Pattern[str]]:
    """Those that a search would skip. A lone letter, as in "vitamin D", must stand by its neighbour."""
    yield from (re.compile(_START + re.escape(word)) for word in _SIGNED_WORD.findall(phrase))
    words = _WORD.findall(phrase)
    for at, word in enumerate(words):
        if len(word) == 1 and re.match(_SPACED_LETTER, word) and not word.isdigit():
            pair = words[at - 1 : at + 1] if at else words[:2]
            yield re.compile(_START + _JOINT.join(pair) + _END)
        elif not terms(word):
            yield re.compile(_START + word + _END)


def excerpt(text: str, wording: Wording | None = None) -> str:
    """The start of the text, or of the first stretch that matches."""
    starts = range(0, len(text), _EXCERPT_CHARACTERS // 2) if wording else ()
    start = next((at for at in starts if wording and wording.is_in(text[at : at + _EXCERPT_CHARACTERS])), 0)
    end = start + _EXCERPT_CHARACTERS
    return "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))


def as_text(value: object) -> str:
    """The words in any JSON value. Its source would have "null", and escapes that run into words."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(as_text, value))
    return "" if value is None else str(value)


def is_distinctive(phrase: str) -> bool:
    """Too long, or too like a code, to stand in two texts by chance."""
    is_code = len(phrase) >= 8 and any(map(str.isdigit, phrase)) and any(map(str.isalpha, phrase))
    return len(terms(phrase)) >= 4 or (is_code and " " not in phrase)


def flat(text: str) -> str:
    """Its words, with a space on each side of each."""
    return f" {' '.join(_WORD_OR_SIGN.findall(fold(text)))} "
