"""The words around a value that say what it is the value of."""

import re
from typing import NamedTuple

from mempalace.language.terms import is_past_tense, terms, words

# Verbs that only tie a thing to its value.
_LINKING = words(
    """is are was were be been being m am has have had will would should must keep keeps kept hold holds held
    remain remains remained stay stays stayed staying stand stands stood set sets put fixed locked pinned capped
    confirm confirmed agreed approved record recorded noted scheduled planned booked quoted estimated use uses
    used using choose chose chosen picked selected decided run runs running start starts started starting take
    takes taking pay pays paying charge charges cost costs come comes came reaffirmed preserved retained
    maintained carried left aim aims aiming planning hope hoping want wants wanted need needs expect expects
    expected get gets got prescribed priced"""
)
_CHANGING = words(
    """change changed changes raise raised raises lowered increase increased increases decrease decreased reduce
    reduced cut dropped drops rose rises fell grew bump bumped move moved moves push pushed slip slipped postponed
    rescheduled delayed extended shortened switch switched switches migrated upgraded downgraded updated revise
    revised corrected correction replaced renamed doubled halved went goes gone upped brought became"""
)
_RUNNING = words("run runs running use uses using")
_FILLERS = words(
    """now still currently current already unchanged again new newly latest working initial initially final
    finally around approximately roughly exactly up down back forward out over under not exceed officially
    actually today yesterday going old previous previously prior earlier former original originally superseded
    no longer yes ok okay"""
)
_OPENS_CLAUSE = words(
    "that because so if when while but and which who whose said says told i we he she they you it"
)
_PREPOSITIONS = words("of for on in at with from to by per after before until")
_ARTICLES = words("the a an my our his her their")
_BREAKS = frozenset(",;:()|—+")
_TOKEN = re.compile(r"\w[\w.-]*\w|\w|[,;:()|—+]")
_CALENDAR_KINDS = ("time", "date", "weekday")


class Subject(NamedTuple):
    words: list[str]
    is_event: bool
    """A past-tense verb leads to the value, as in "spent $14"."""


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def has_change_verb(said: list[str]) -> bool:
    return not _CHANGING.isdisjoint(said)


def own_part(between: list[str]) -> list[str]:
    """Of the words between two values, those after the first break: the others describe the first value."""
    breaks = (at for at, word in enumerate(between) if word in _BREAKS or word in ("with", "and"))
    return between[next(breaks, 0) :]


def subject(before: list[str], kind: str) -> Subject:
    """The noun phrase that leads up to a value."""
    if kind in _CALENDAR_KINDS and not _ARTICLES.isdisjoint(before[-1:]):
        return Subject([], False)  # "the March 26 meeting" is named by what follows
    phrase: list[str] = []
    is_linked = is_event = False
    for word in reversed(before):
        is_verb = word in _LINKING or word in _CHANGING
        if word in ("her", "him") and not phrase:
            break  # in "the doctor put her on 5 mg" it is hers
        if is_verb or word in _BREAKS or word in _OPENS_CLAUSE:
            # In "staging runs Node 20" the number is Node's, and that Node is staging's.
            is_version = (
                kind == "number" and word in _RUNNING and phrase[-1:] == before[-1:] and not is_linked
            )
            if (phrase and not is_version) or word in (";", "and", "but", "while"):
                break
            is_linked = is_linked or is_verb or word == ":"
        elif is_past_tense(word) and (not phrase or phrase[0] in _ARTICLES):
            is_event = not is_linked
            if phrase:
                break
        elif word not in _FILLERS and (phrase or terms(word)):
            phrase.insert(0, word)
    if len(phrase) > 1 and phrase[-1:] == before[-1:] and not _PREPOSITIONS.isdisjoint(phrase[-2:-1]):
        del phrase[-2]  # in "the till to Postgres 16" the number belongs to the last word
    is_event = is_event or (not is_linked and any(map(is_past_tense, phrase[1:])))
    is_ticket = kind == "number" and before[:1] == ["fixed"] and phrase[-1:] == before[-1:]  # "fixed bug 12"
    return Subject(phrase[-8:], is_event or is_ticket)


def label(leading: list[str], after: list[str], kind: str) -> tuple[str, ...]:
    """The main noun goes last: "the budget for the offsite" reads like "the offsite budget"."""
    cut = next((at for at, word in enumerate(leading) if at and word in _PREPOSITIONS), len(leading))
    phrase, following = [*leading[cut:], *leading[:cut]], _complement(after, kind)
    if kind in _CALENDAR_KINDS:
        phrase = phrase or (following if following[:1] == after[:1] else [])
    elif not leading or after[:1] == ["of"] or (kind == "number" and following[:1] == after[:1] != []):
        phrase += following  # "10 mg of aspirin", "40 guests"
    elif after[:1] in (["for"], ["as"]):
        phrase = following + phrase
    return tuple(dict.fromkeys(terms(" ".join(phrase))))[-6:]


def surroundings(before: list[str], after: list[str]) -> tuple[str, ...]:
    """The other terms of a value's clause."""
    stops = (at for at, word in enumerate(after) if word in _BREAKS or word in _OPENS_CLAUSE)
    said = [*before[-10:], *after[: next(stops, len(after))][:5]]
    return tuple(dict.fromkeys(terms(" ".join(word for word in said if word not in _FILLERS))))


def _complement(after: list[str], kind: str) -> list[str]:
    phrase: list[str] = []
    for word in after[after[:1] in (["of"], ["for"], ["in"], ["as"]) :][:5]:
        is_rate = word in ("a", "an", "each", "every") and after[0] != "as"
        if is_rate or word in _BREAKS or word in _OPENS_CLAUSE or word in _PREPOSITIONS or word in _LINKING:
            break
        if word not in _FILLERS:
            phrase.append(word)
    return phrase[:2] if kind == "number" else phrase
