"""Text to the terms that the keyword index holds.

They are the same in every palace, whatever its languages: it is a query that `languages.py` widens to a word's
other forms. Terms are stored, so a change here raises the version in `drawers/deriving.py`.
"""

import datetime as dt
import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

from mempalace.language.words import en


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = words(en.STOP_WORDS)
_IRREGULAR = {
    form: base
    for entry in en.IRREGULAR.split()
    for base, forms in [entry.split(":")]
    for form in forms.split(",")
}
# Scripts written without spaces (Thai, kana, Han, Hangul) are indexed by characters and their pairs.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
# `\w` leaves out the vowel signs of Indic scripts, Hebrew and Arabic.
LETTER = "\\w\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e30-\u0e4e"
_TOKEN = re.compile(rf"[{LETTER}]+(?:(?:[-./:@]|(?<=\d),(?=\d{{3}}\b))[{LETTER}]+)*")
_JOINT = re.compile(r"[-./:@_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
# Normalising sorts a run of combining marks, in time that grows with its square. No word has this many.
_RUN_OF_MARKS = re.compile(r"[^\w\s][^\w\s]{29}")
# As terms have them: 10:30, 3.5, 500mg, 1990s.
_FIGURE = re.compile(r"\d+(?:_\d+)?[a-z]{0,3}")
_LONGEST_TERM = 80
# Porter's algorithm is frozen, whereas Snowball's English changes between releases.
_stemmer = Stemmer.Stemmer("porter", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Without case, accents or compatibility forms."""
    if text.isascii():
        return text.lower()
    # These two pass for letters, until normalising makes marks of them.
    text = _RUN_OF_MARKS.sub(r"\g<0> ", text.replace("\uff9e", "\u3099").replace("\uff9f", "\u309a"))
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def terms(text: str) -> list[str]:
    """The text's terms in order. An identifier such as `rel-7.3.1` gives its parts and also itself."""
    found: list[str] = []
    for written in text.split():
        found += _known_terms(written) if len(written) <= _LONGEST_TERM else _written_terms(written)
    return found


def is_identifier(term: str) -> bool:
    """Whether a term is a code, path or version, which is found exactly or not at all."""
    if _FIGURE.fullmatch(term):
        return False
    if any(map(str.isdigit, term)):
        return "_" in term or len(term) >= 5
    # Neither "a.m." nor "and/or" is one.
    return "_" in term and any(len(part) > 2 and part not in STOP_WORDS for part in term.split("_"))


def is_past_tense(word: str) -> bool:
    is_regular = len(word) > 4 and word.endswith("ed") and not word.endswith("eed")
    return is_regular or (word in _IRREGULAR and word != "children")


def marker(kind: str, value: str) -> str:
    """A term about a passage, such as its speaker, that no word in it can imitate."""
    return f"{kind}§{value}"


def without_markers(mixed: Iterable[str]) -> list[str]:
    return [term for term in mixed if "§" not in term]


def marker_count(mixed: Iterable[str]) -> int:
    return "".join(mixed).count("§")


def day_marker(day: dt.date) -> str:
    return marker("day", f"{day:%Y%m%d}")


def month_marker(day: dt.date) -> str:
    return marker("month", f"{day:%Y%m}")


def _written_terms(written: str) -> tuple[str, ...]:
    """Of what stands between two spaces."""
    return tuple(term for token in _TOKEN.findall(fold(written)) for term in _token_terms(token[:400]))


_known_terms = lru_cache(maxsize=30_000)(_written_terms)


@lru_cache(maxsize=20_000)
def _token_terms(token: str) -> tuple[str, ...]:
    token = token.replace(",", "")
    parts = [part for part in _JOINT.split(token) if part]
    found = [term for part in parts for term in _word_terms(part)]
    is_hyphenated_prose = token.replace("-", "").isalpha()
    if len(parts) > 1 and not is_hyphenated_prose:
        found.append("_".join(parts))
    return tuple(term[:_LONGEST_TERM] for term in found)


def _word_terms(word: str) -> list[str]:
    found: list[str] = []
    for position, run in enumerate(UNSPACED_RUN.split(word)):
        if position % 2:
            found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        elif run and run not in STOP_WORDS:
            found.append(_stem(run) if run.isalpha() and len(run) > 2 else run)
    return found


def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(_IRREGULAR.get(word, word)))
