"""What pins say replaced what. No rule here knows any language."""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial

from mempalace.language import layout
from mempalace.language.dates.spans import Calendar
from mempalace.language.languages import Languages
from mempalace.language.sentence import read_sentence, terms_of
from mempalace.store import pins
from mempalace.store.database import Database
from mempalace.store.pins import Pin, Quotation
from mempalace.store.scope import Scope

LONGEST_QUOTE = 500
_MOST_LINKS = 500
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")


@dataclass(frozen=True)
class Link:
    """Words that an agent or a person pinned as replacing earlier ones."""

    old: Quotation
    new: Quotation
    pin: Pin
    languages: Languages

    @property
    def topic(self) -> frozenset[str]:
        return frozenset(
            terms_of(f"{self.pin.topic or ''} {self.pin.subject or ''} {self.pin.predicate or ''}")
        )


@dataclass(frozen=True)
class Step:
    """One state of a matter, as it was first said."""

    words: Quotation
    values: list[str]
    last_seen: str


class Chains:
    """Reads one state of one palace, so use it inside a snapshot."""

    def __init__(self, db: Database, scope: Scope) -> None:
        are_any = pins.have_links(db)

        def links(select: Callable[[Database, Scope, list[str]], list[Pin]], drawer_id: str) -> list[Link]:
            return _links(db, select(db, scope, [drawer_id])) if are_any else []

        self._into = cache(partial(links, pins.pointing_to))
        self._out_of = cache(partial(links, pins.on_drawers))

    def replacing(self, words: Quotation) -> list[Link]:
        return [link for link in self._into(words.drawer_id) if link.old.overlaps(words)]

    def replaced_by(self, words: Quotation) -> list[Link]:
        return [link for link in self._out_of(words.drawer_id) if link.new.overlaps(words)]

    def onward(self, link: Link) -> list[Link]:
        """It, and all that followed from it, oldest first."""
        return self._reached(link, backward=False)

    def whole(self, link: Link) -> list[Link]:
        """It, and all that came before or after it, oldest first."""
        return self._reached(link, backward=True)

    def _reached(self, first: Link, *, backward: bool) -> list[Link]:
        found, waiting = {first.pin.pin_id: first}, [first]
        while waiting and len(found) < _MOST_LINKS:
            link = waiting.pop(0)
            meetings = [(link.new, other.old, other) for other in self.replacing(link.new)]
            meetings += [(link.old, other.old, other) for other in self.replacing(link.old)]
            if backward:
                meetings += [(link.old, other.new, other) for other in self.replaced_by(link.old)]
                meetings += [(link.new, other.new, other) for other in self.replaced_by(link.new)]
            for own, its, other in meetings:
                if other.pin.pin_id not in found and _is_one_matter(link, own, other, its):
                    found[other.pin.pin_id] = other
                    waiting.append(other)
        return sorted(found.values(), key=lambda link: (link.new.order, link.old.order))


def steps(chain: list[Link]) -> list[Step]:
    """Oldest first. Words that only say the same figures again add no step."""
    said: list[Quotation] = []
    for words in [*(link.new for link in chain), *(link.old for link in chain)]:
        if not any(words.overlaps(other) for other in said):
            said.append(words)
    made = {link.new: link for link in chain}
    found: list[Step] = []
    for words in sorted(said, key=lambda words: words.order):
        if link := made.get(words):
            found.append(Step(words, new_values(link), words.date))
        elif found and _repeats(words, found[-1].words):
            found[-1] = Step(found[-1].words, found[-1].values, words.date)
        else:
            found.append(Step(words, old_values(next(one for one in chain if one.old == words)), words.date))
    return found


def new_values(link: Link) -> list[str]:
    """As written: what the new words have and the old ones lack."""
    return [link.pin.object] if link.pin.object else _differing(link.new, link.old, link.languages)


def old_values(link: Link) -> list[str]:
    return _differing(link.old, link.new, link.languages) or [
        text for _, text in _values(link.old, link.languages)
    ]


def share(rarity: Mapping[str, float], held: Iterable[str]) -> float:
    """How much of a query some terms hold, weighed by rarity."""
    return math.fsum(rarity.get(term, 0) for term in set(held)) / (sum(rarity.values()) or 1)


def _links(db: Database, found: Iterable[Pin]) -> list[Link]:
    links = [
        Link(pin.replaces, pin.quote, pin, db.languages)
        for pin in found
        if pin.replaces and pin.is_replacing(pin.replaces)
    ]
    return sorted(links, key=lambda link: link.new.order)


def _is_one_matter(link: Link, own: Quotation, other: Link, its: Quotation) -> bool:
    """Two links meet in some words. One sentence can speak of two things, and then only topics tell them apart."""
    if (
        link.topic
        and other.topic
        and share(dict.fromkeys(link.topic | other.topic, 1), link.topic & other.topic) >= 0.5
    ):
        return True
    # Two changes to the same words, or by the same words, are as often of two things as of one.
    is_fork = (own is link.old) == (its is other.old)
    if link.topic and other.topic:
        return not is_fork and _is_most_of(own, its)
    return (
        not is_fork or link.new.overlaps(other.new) or len(layout.sentences(own.text, 0, link.languages)) == 1
    )


def _is_most_of(one: Quotation, other: Quotation) -> bool:
    common = min(one.end, other.end) - max(one.start, other.start)
    return 2 * common > max(len(one.text), len(other.text))


def _repeats(words: Quotation, earlier: Quotation) -> bool:
    own, other = set(_NUMBER.findall(words.text)), set(_NUMBER.findall(earlier.text))
    return bool(own and other and (own <= other or other <= own)) or words.text == earlier.text


def _differing(words: Quotation, other: Quotation, languages: Languages) -> list[str]:
    """Of its values that the other lacks, those of a kind that both have, if any are."""
    others = _values(other, languages)
    own = [(kind, text) for kind, text in _values(words, languages) if text not in other.text]
    alike = [text for kind, text in own if any(kind == other_kind for other_kind, _ in others)]
    return list(dict.fromkeys(alike or [text for _, text in own]))


def _values(words: Quotation, languages: Languages) -> list[tuple[str, str]]:
    """Each with its kind: its figures, or else its names."""
    text = words.text[:LONGEST_QUOTE]
    calendar = Calendar(dt.date.fromisoformat(words.date), looks_ahead=True, languages=languages)
    sentence = read_sentence(text, calendar)
    figures = [(value.kind, text[value.start : value.end]) for value in sentence.values]
    return figures or [("name", name.text) for name in sentence.names if name.is_sure]
