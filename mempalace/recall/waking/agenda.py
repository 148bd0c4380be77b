"""What is open, overdue and coming up."""

import datetime as dt
from collections.abc import Iterable
from typing import NotRequired, TypedDict

from mempalace.language.dates.spans import DAY
from mempalace.language.languages import Languages
from mempalace.recall.waking.wording import Said, quoted
from mempalace.store.pins import Pin
from mempalace.store.scope import Scope
from mempalace.store.standing import Standing

NEAR_DAYS = 14
# Most things get done without a word, so a proposed to-do is not kept for ever.
_DAYS_OVERDUE, _DAYS_UNDATED = 60, 365


class Item(TypedDict):
    text: str
    date: str
    """Its note's day."""
    due: NotRequired[str]
    overdue: NotRequired[bool]
    proposed: NotRequired[bool]
    """No agent or person has confirmed it."""
    wing: str
    drawer_id: str
    pin_id: str


class Agenda(TypedDict):
    open: list[Item]
    upcoming: list[Item]
    left_out: NotRequired[int]
    hint: NotRequired[str]


def today_in(scope: Scope) -> dt.date:
    return max(scope.before, dt.date.min + DAY) - DAY if scope.before else dt.date.today()


def shifted(day: dt.date, days: int) -> dt.date:
    """It stops at the ends of the calendar."""
    return dt.date.fromordinal(min(max(day.toordinal() + days, 1), dt.date.max.toordinal()))


def surest_first(found: list[Pin]) -> list[Pin]:
    return sorted(found, key=lambda pin: (not pin.is_decided, -pin.score))


def todos(standing: Standing, languages: Languages) -> list[Pin]:
    """The decided before the proposed. Of each, what is overdue or soon due, and then the newest."""
    today = today_in(standing.scope)
    bounds = (shifted(today, days) for days in (NEAR_DAYS, -_DAYS_OVERDUE, -_DAYS_UNDATED))
    return _each_once(standing.todos(*bounds), languages)


def events(standing: Standing, languages: Languages, days: int = NEAR_DAYS) -> list[Pin]:
    """The nearest first."""
    today = today_in(standing.scope)
    found = _each_once(standing.events(today, shifted(today, days)), languages)
    return sorted(found, key=lambda pin: pin.due or str(dt.date.max))


def agenda(standing: Standing, languages: Languages, days: int, budget: int) -> Agenda:
    coming, to_do = events(standing, languages, days), todos(standing, languages)
    waiting, kept = surest_first([*coming, *to_do]), set()
    for pin in waiting:
        if (size := len(quoted(pin, languages))) <= budget:
            kept.add(pin.pin_id)
            budget -= size
    today = str(today_in(standing.scope))
    reply = Agenda(
        open=[_item(pin, today, languages) for pin in to_do if pin.pin_id in kept],
        upcoming=[_item(pin, today, languages) for pin in coming if pin.pin_id in kept],
    )
    if len(kept) < len(waiting):
        reply["left_out"] = len(waiting) - len(kept)
    return reply


def _each_once(found: Iterable[Pin], languages: Languages) -> list[Pin]:
    """The same words for another wing or another day are another matter."""
    kept, said = [], dict[tuple[str, str | None], Said]()
    for pin in found:
        alike, text = said.setdefault((pin.quote.wing, pin.due), Said()), quoted(pin, languages)
        if not (alike.has(text) if pin.is_decided else alike.has_most_of(text)):
            kept.append(pin)
            alike.add(text)
    return kept


def _item(pin: Pin, today: str, languages: Languages) -> Item:
    quote = pin.quote
    item = Item(
        text=quoted(pin, languages),
        date=quote.date,
        wing=quote.wing,
        drawer_id=quote.drawer_id,
        pin_id=pin.pin_id,
    )
    if pin.due:
        item["due"] = pin.due
    if pin.due and pin.due < today:
        item["overdue"] = True
    if not pin.is_decided:
        item["proposed"] = True
    return item
