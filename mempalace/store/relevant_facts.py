"""The facts that bear on a query, or on a conversation that is about to start."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mempalace.language.terms import STOP_WORDS, terms
from mempalace.records import name_key, timestamp
from mempalace.store import facts, names
from mempalace.store.database import Database
from mempalace.store.facts import Fact
from mempalace.store.scope import Condition, Scope

_LONGEST_NAME_WORDS = 6
_MOST_NAMES = 24
# How many facts are read in order to choose a few.
_POOL = 300
_EDGES = "\"'“”‘’()[]{}<>,;:!?.*`"
_POSSESSIVE = re.compile(r"['’]s$")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


class Change(NamedTuple):
    ended: Fact
    successor: Fact | None


def in_force(
    db: Database, scope: Scope, text: str, day: dt.date | None = None, limit: int = 10
) -> list[Fact]:
    """The facts about the names in a text, on a day or else now. Those that share most words with it lead."""
    if scope.before and (day is None or day >= scope.before):
        day = scope.before - dt.timedelta(days=1)
    found = _about(db, scope, text, facts.in_force(facts.last_instant(day) if day else timestamp()))
    asked = set(terms(text))
    return sorted(found, key=lambda fact: -len(asked.intersection(terms(fact.sentence))))[:limit]


def timeline(db: Database, scope: Scope, text: str) -> list[Fact]:
    """The facts about the names in a text, ended ones included, by their start."""
    return sorted(_about(db, scope, text), key=lambda fact: fact.start)


def standing(db: Database, scope: Scope, limit: int) -> tuple[list[Fact], list[Change]]:
    """Of the facts that were recorded last: those in force, and those that have ended, the latest first.

    Those that a pin gave are a model's wording, so the pin's quotation is shown in their place.
    """
    now = facts.last_instant(scope.before - dt.timedelta(days=1)) if scope.before else timestamp()
    recorded = facts.last_recorded(db, scope, _POOL, *_dated_before(scope))
    pool = [fact for fact in recorded if not (fact.source_closet or "").startswith("pin_")]
    successors = {(_slot(fact), fact.start): fact for fact in pool}
    ended = sorted((fact for fact in pool if fact.end <= now), key=lambda fact: fact.end, reverse=True)
    changes = [Change(fact, successors.get((_slot(fact), fact.end))) for fact in ended[:limit]]
    # Subjects take turns, the most talked about first, so that no one of them fills the page.
    current = [fact for fact in pool if fact.holds_at(now)]
    weights, turns = Counter(fact.subject for fact in pool), Counter[str]()

    def turn(fact: Fact) -> tuple[int, int]:
        turns[fact.subject] += 1
        return turns[fact.subject] // 3, -weights[fact.subject]

    return sorted(current, key=turn)[:limit], changes


def names_in(db: Database, scope: Scope, text: str) -> list[names.Entity]:
    """By whole name or alias, and by a capitalised word that is part of only one proper name."""
    words = text.split()
    phrases = dict(_phrases(words))
    whole = sorted(names.known(db, scope, phrases), key=len, reverse=True)[:_MOST_NAMES]
    found: list[names.Entity] = []
    taken: set[int] = set()
    for key in whole:
        if not phrases[key] or not taken.issuperset(phrases[key]):
            taken.update(phrases[key])
            if len(meant := names.exactly(db, scope, key)) == 1:
                found += meant
    is_caseless = text.islower()
    rest = (_bare(word) for at, word in enumerate(words) if at not in taken)
    parts = [word for word in dict.fromkeys(rest) if (is_caseless or word[:1].isupper()) and _can_name(word)]
    for word in parts[:_MOST_NAMES]:
        meant = names.partly(db, scope, word)
        if len(meant) == 1 and meant[0].is_proper:
            found += meant
    return list(dict.fromkeys(found))


def _about(db: Database, scope: Scope, text: str, *conditions: Condition) -> list[Fact]:
    with db.snapshot():
        if not db.value("SELECT 1 FROM facts LIMIT 1"):
            return []
        keys = {key for entity in names_in(db, scope, text) for key in entity.keys}
        if not keys:
            return []
        seen = (facts.believed(scope), *conditions, *_dated_before(scope))
        # Apart, so that a name's own facts are not crowded out by the many that point at it.
        found = facts.latest_about(db, keys, "outgoing", *seen, limit=_POOL)
        found += facts.latest_about(db, keys, "incoming", *seen, limit=_POOL)
    # To a reader in the past, an end that came later has not come.
    horizon = facts.instant(str(scope.before)) if scope.before else facts.NEVER
    return [fact if fact.end < horizon else replace(fact, valid_to=None) for fact in dict.fromkeys(found)]


def _dated_before(scope: Scope) -> Iterator[Condition]:
    if scope.before:
        yield facts.in_force(facts.DAWN, facts.last_instant(scope.before - dt.timedelta(days=1)))
        later_source = "SELECT 1 FROM drawers WHERE drawer_id = source_drawer_id AND date >= ?"
        yield f"(valid_from IS NOT NULL OR NOT EXISTS ({later_source}))", [str(scope.before)]


def _phrases(words: list[str]) -> Iterator[tuple[str, range]]:
    """The key of each run of words that could be a name, with its place among them."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME_WORDS, len(words)) + 1):
            phrase = " ".join(words[start:end])
            for spelling in {phrase.rstrip(",;:!?"), phrase.strip(_EDGES), _bare(phrase)}:
                if _can_name(spelling):
                    yield name_key(spelling), range(start, end)
        for run in _UNSPACED.findall(words[start]):
            for at in range(len(run)):
                yield from ((run[at : at + size], range(0)) for size in range(2, _LONGEST_NAME_WORDS + 1))


def _bare(phrase: str) -> str:
    return _POSSESSIVE.sub("", phrase.strip(_EDGES))


def _can_name(phrase: str) -> bool:
    return phrase.lower() not in STOP_WORDS and any(map(str.isalpha, phrase))


def _slot(fact: Fact) -> tuple[str, str]:
    return name_key(fact.subject), fact.predicate
