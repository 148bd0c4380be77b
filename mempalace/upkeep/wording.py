"""Whether a text really holds some words. Erasure goes by this, and never by meaning."""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence

from mempalace.errors import UsageError
from mempalace.language.terms import fold, terms

# About a sentence. Two words at opposite ends of a day's log say nothing about each other.
_SLACK_TERMS = 12
_EXCERPT_CHARACTERS = 200
# Scripts from Thai onwards may have no spaces, and so no edges to their words.
_SPACED_LETTER = r"[^\W_\u0e00-\U0010ffff]"


class Wording:
    """A phrase, in any case and spacing. Outside quotes, its words close together in any order also do."""

    def __init__(self, query: str) -> None:
        quoted = re.fullmatch(r'\s*["“](.+)["”]\s*', query, re.DOTALL)
        self._phrase = quoted[1] if quoted else query
        self._is_exact = bool(quoted)
        self._terms = set(terms(self._phrase))
        if not self._terms:
            raise UsageError(f"{query[:60]!r} has no word that tells one memory from another.", "Add one.")
        start = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, self._phrase[0]) else ""
        end = f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, self._phrase[-1]) else ""
        words = r"\s+".join(map(re.escape, fold(self._phrase).split()))
        self._pattern = re.compile(start + words + end)

    @property
    def sure_terms(self) -> list[str]:
        """Some that every match has. A whole identifier is not one, since it may be part of a longer one."""
        plain = [term for term in self._terms if "_" not in term] or self._terms
        return sorted(plain, key=lambda term: (-len(term), term))[:8]

    def is_in(self, text: str) -> bool:
        if self._pattern.search(fold(text)):
            return True
        last_seen: OrderedDict[str, int] = OrderedDict()
        for position, term in enumerate(() if self._is_exact else terms(text)):
            if term in self._terms:
                last_seen[term] = position
                last_seen.move_to_end(term)
                spread = position - next(iter(last_seen.values()))
                if len(last_seen) == len(self._terms) and spread < len(self._terms) + _SLACK_TERMS:
                    return True
        return False


def excerpt(text: str, wording: Wording | None = None) -> str:
    """The start of the text, or of the first stretch that matches."""
    starts = range(0, len(text), _EXCERPT_CHARACTERS // 2) if wording else ()
    start = next((at for at in starts if wording and wording.is_in(text[at : at + _EXCERPT_CHARACTERS])), 0)
    end = start + _EXCERPT_CHARACTERS
    return "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))


def is_distinctive(phrase: str) -> bool:
    """Too long, or too like a code, to stand in two texts by chance."""
    is_code = len(phrase) >= 8 and any(map(str.isdigit, phrase)) and any(map(str.isalpha, phrase))
    return len(terms(phrase)) >= 4 or (is_code and " " not in phrase)


def quoted_in(texts: Iterable[str], quotes: Sequence[Sequence[str]]) -> set[int]:
    """The positions of the quotes whose phrases all stand in one of the texts. Each text is read once."""
    by_term = defaultdict(list)
    for position, phrases in enumerate(quotes):
        if own := set(terms("\n".join(phrases))):
            by_term[max(own, key=len)].append((position, own))
    found = set()
    for text in texts if by_term else ():
        present, flat = set(terms(text)), _flat(text)
        for position, own in (one for term in present & by_term.keys() for one in by_term[term]):
            if own <= present and all(_flat(phrase) in flat for phrase in quotes[position]):
                found.add(position)
    return found


def _flat(text: str) -> str:
    return " ".join(fold(text).split())
