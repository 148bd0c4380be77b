"""Whose a thing is: "their rent is $900" holds the words of "what is my rent?", and is no answer to it."""

import math
import re
from collections.abc import Mapping

from mempalace.language import layout
from mempalace.language.sentence import terms_of
from mempalace.language.terms import words
from mempalace.recall.question import Question
from mempalace.recall.search.ranking import Candidate

ANOTHERS = "anothers"
"""The adjustment that such a passage gets."""
_FIRST_PERSON = words("i my mine we our ours")
_THIRD_PERSON = words("his her their whose")
_WORD = re.compile(r"(\w+)(['’]s\b)?")
# An owner stands at most this many words before the thing.
_REACH = 3
_PASSAGES_READ = 6
_PENALTY = 1.0


def lower_what_is_anothers(question: Question, rarity: Mapping[str, float], page: list[Candidate]) -> None:
    names = {term for name in question.names.values() for term in name}
    things = {term: weight for term, weight in rarity.items() if term not in names}
    asked = {word for word, _ in _WORD.findall(question.topic.lower())}
    if not asked.isdisjoint(_THIRD_PERSON):
        return
    has_owner = bool(names) or not asked.isdisjoint(_FIRST_PERSON)
    for candidate in page[:_PASSAGES_READ]:
        # Where the passage names the one asked about, "her" may well be that one.
        is_of_them = any(f" {name} " in candidate.passage.terms for name in names)
        if not is_of_them and _is_anothers(candidate.passage.text, things, has_owner):
            candidate.adjust(ANOTHERS, -_PENALTY)
    page.sort(key=lambda one: -round(one.score, 4))


def _is_anothers(text: str, things: Mapping[str, float], has_owner: bool) -> bool:
    """Whether the sentence that best fits the query gives its thing to someone else."""
    sentences = [text[start:end] for start, end in layout.sentences(text)]
    sentence = max(
        sentences, key=lambda one: math.fsum(things.get(t, 0) for t in set(terms_of(one))), default=""
    )
    left = 0
    for word, possessive in _WORD.findall(sentence):
        if any(term in things for term in terms_of(word)):
            return left > 0
        if word.lower() in _THIRD_PERSON or (possessive and has_owner and word.istitle() and terms_of(word)):
            left = _REACH
        else:
            left = 0 if word.lower() in _FIRST_PERSON else left - 1
    return False
