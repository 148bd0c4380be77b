"""Spellings that probably mean one thing. Each is found by a shared key, never by comparing all pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mempalace.language.terms import fold, terms
from mempalace.store.names import words_of

_FILLER = re.compile(r"^the |,? (?:inc|ltd|llc|corp|gmbh|plc)\.?$")
_MARKS = re.compile(r"[\s_.,'’-]")
_AUXILIARY = re.compile(r"^(?:is_|currently_)+")
# Shorter words that differ by a letter are mostly different words.
_SHORTEST_WITH_TYPO = 6


class Likeness(NamedTuple):
    odd: str
    usual: str
    why: str
    is_sure: bool


def among_names(uses: Counter[str]) -> list[Likeness]:
    """Names with digits are left alone: "room 12" and "room 13" are as meant."""
    plain = Counter({name: count for name, count in uses.items() if not re.search(r"\d", name)})
    return _each_once(
        _sharing(plain, lambda name: [_squashed(name)], "the same but for marks or a suffix", True),
        _parts(plain),
        _sharing(plain, _typos, "a letter apart", False),
    )


def among_predicates(uses: Counter[str]) -> list[Likeness]:
    """A past tense may mean that it no longer holds, so that merge is only offered."""

    def keeping_tense(predicate: str) -> list[str]:
        return [
            _stems(predicate) + "!" * bool(re.search(r"ed(?:_|$)", predicate)),
            predicate.replace("_", ""),
        ]

    return _each_once(
        _sharing(uses, keeping_tense, "another form of the same words", True),
        _sharing(uses, lambda predicate: [_stems(predicate)], "the same words in another tense", False),
    )


def _sharing(
    uses: Counter[str], keys: Callable[[str], Iterable[str]], why: str, sure: bool
) -> Iterator[Likeness]:
    usual: dict[str, str] = {}
    for text in sorted(uses, key=lambda text: (-uses[text], text)):
        own = [key for key in keys(text) if key]
        if earlier := next((usual[key] for key in own if key in usual), None):
            yield Likeness(text, earlier, why, sure)
        else:
            usual.update(dict.fromkeys(own, text))


def _parts(uses: Counter[str]) -> Iterator[Likeness]:
    """One capitalised word that only one longer name has. "Paris" need not be "Paris Office", so it is unsure."""
    holders = defaultdict(list)
    for name in uses:
        if name.istitle() and len(words := words_of(name)) > 1:
            for word in set(words):
                holders[word].append(name)
    for name in uses:
        if name.istitle() and len(longer := holders.get(fold(name), [])) == 1:
            yield Likeness(name, longer[0], "part of only that name", False)


def _each_once(*kinds: Iterable[Likeness]) -> list[Likeness]:
    found: dict[str, Likeness] = {}
    for likeness in (one for kind in kinds for one in kind):
        if likeness.usual not in found:
            found.setdefault(likeness.odd, likeness)
    return list(found.values())


def _squashed(name: str) -> str:
    return _MARKS.sub("", _FILLER.sub("", fold(name)))


def _typos(name: str) -> list[str]:
    key = _squashed(name)
    return (
        [key, *(key[:at] + key[at + 1 :] for at in range(len(key)))]
        if len(key) >= _SHORTEST_WITH_TYPO
        else []
    )


def _stems(predicate: str) -> str:
    # Small words stay, since works_at is not works_with. So do endings that make a noun: employer, employee.
    words = _AUXILIARY.sub("", predicate).split("_")
    return " ".join("".join(terms(w)) or w if re.search(r"(?:s|ed|ing|[^e]e)$", w) else w for w in words)
