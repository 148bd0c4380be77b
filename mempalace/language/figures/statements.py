"""Whether one clause plainly gives its value to a thing, and to what."""

import re
from typing import NamedTuple

from mempalace.language.figures import english
from mempalace.language.terms import STOP_WORDS, is_past_tense, terms

_WORD = re.compile(r"(?:\w+[-'’.])*\w+")
_LONGEST_THING = 7
CALENDAR_KINDS = ("date", "weekday", "time")


class Statement(NamedTuple):
    thing: list[str]
    """The terms that name it, the main noun last."""
    whose: list[str]
    """The terms that narrow it, as in "Ada's rent" and "$90 for members"."""
    unit: list[str]
    """What goes with the value, as in "$90 each a month". A rate begins with a slash."""
    is_change: bool
    is_lasting: bool
    is_own: bool
    """It says "my" or "we"."""
    is_field: bool
    """It is written as "Rent: $900"."""
    doer: str
    """Who changed it."""


def read_statement(before: str, after: str, kind: str) -> Statement | None:
    """`before` and `after` are the lower-case words of the clause on each side of its value."""
    if kind == "name" and not before:
        shape, after = english.POST.fullmatch(after), ""
    else:
        opening = english.FROM_THEN_ON.match(before)
        bare = before[opening.end() :].lstrip() if opening else before
        shape = next(filter(None, (shape.fullmatch(bare) for shape in english.SHAPES)), None)
    if shape is None:
        return None
    parts = shape.groupdict()
    said = _WORD.findall(parts["thing"])
    is_change = bool(parts.get("change"))
    after = english.FROM_THEN_ON.sub("", after)
    if is_change and kind not in CALENDAR_KINDS:
        after = english.WHEN_OR_WHY.sub("", after)
    unit, which = _around_preposition(_WORD.findall(english.RATE.sub("", after)))
    if not _is_plain(said, kind, is_verbless="verbless" in parts) or english.NOT_THE_VALUE.search(
        " ".join(unit)
    ):
        return None
    if kind == "name" and unit:  # the name goes on, as in "is Ada's idea"
        return None

    owned = max((at + 1 for at, word in enumerate(said) if word.endswith(("'s", "’s"))), default=0)
    head, complement = _around_preposition(said[owned:])
    thing = _terms([*complement, *head, *(parts.get("verb") or "").split()])
    if kind == "number":  # in "we have 80 guests", it is the guests that are counted
        thing, unit = thing + terms(" ".join(unit)), []
    if which[:1] == ["of"]:  # "10 mg of aspirin"
        thing, which = thing + _terms(which), []
    elif (
        kind == "date" and not english.OCCASIONS.issuperset(thing) and which[:1] in (["at"], ["in"])
    ):  # where it is held
        which = []
    rate = terms(" ".join([*english.RATE.findall(after), *(english.PERIODS.get(word, "") for word in said)]))
    is_field = "field" in parts
    is_lasting = "verbless" not in parts and _is_lasting(thing, kind, rate, is_field=is_field)
    if thing[:1] == ["new"] and thing[-1] in english.LASTING:  # "the new laptop" is another laptop
        thing, is_change = thing[1:], True
    # "Maya moved to Finance" leaves her living where she did.
    if not thing or (kind == "name" and is_change and not (is_lasting or parts.get("former"))):
        return None
    whose = _terms(said[:owned]) + (_terms(which) or which)
    is_own = not english.OWN.isdisjoint(said)
    unit = [*(word for word in unit if word not in english.IDLE), *(f"/{term}" for term in rate)]
    return Statement(thing, whose, unit, is_change, is_lasting, is_own, is_field, parts.get("doer") or "")


def _is_plain(said: list[str], kind: str, *, is_verbless: bool) -> bool:
    """Whether the words are a noun phrase and no more."""
    if is_verbless and (kind in ("name", "number") or any(map(is_past_tense, said))):
        return False
    bare = (re.split("['’]", word)[0] for at, word in enumerate(said) if not at or len(word) > 1)
    return len(said) <= _LONGEST_THING and english.NEVER_IN_A_THING.isdisjoint(bare)


def _around_preposition(said: list[str]) -> tuple[list[str], list[str]]:
    cut = next((at for at, word in enumerate(said) if word in english.PREPOSITIONS), len(said))
    return said[:cut], said[cut:]


def _terms(said: list[str]) -> list[str]:
    """A letter tells vitamin A from vitamin D, though the index leaves both out."""
    telling = [word for word in said if word not in english.IDLE and word not in english.PERIODS]
    found = []
    for previous, word in zip(["the", *telling], telling, strict=False):
        is_letter = len(word) == 1 and word.isalpha() and previous not in STOP_WORDS
        found += [word] if is_letter else terms(word)
    return found


def _is_lasting(thing: list[str], kind: str, rate: list[str], *, is_field: bool) -> bool:
    """Whether it has one value at a time, and keeps it until something changes it."""
    if not thing or thing[-1] in english.OCCASIONS:
        return False
    if thing[-1] in english.lasting_nouns(kind) or (kind == "money" and rate):
        return True
    # Counts, sizes and shares are mostly readings, which are taken anew each time.
    return len(thing) > 1 and not is_field and kind in ("money", "mass", "time")
