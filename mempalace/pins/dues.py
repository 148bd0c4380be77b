"""The day that a to-do is due or an appointment falls on, read against its note's day."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress

from mempalace.context import Context
from mempalace.language.dates import forms
from mempalace.language.dates.reading import Mention, coming_span, find_dates
from mempalace.language.dates.spans import DAY, Calendar, Span, day_span

# Ways of looking ahead that a question about the past has no use for.
_IN_A_WHILE = re.compile(rf"\b(?:in|within) (?:a (?=few|couple))?({forms.COUNT})(?: of)? (day|week)s?\b")
_END_OF = re.compile(r"\bend of (?:the )?(day|week|month|year)\b")
_WEEKDAY = re.compile(
    rf"(?<!last )(?<!every )\b({forms.WEEKDAY}|tues|thurs?|fri)\b(?! (?!at|morning|afternoon|evening|night)[a-z])"
)
_NTH = re.compile(r"\bthe (\d\d?)(?:st|nd|rd|th)\b(?= at\b| ?[.,;!]|$)")


def calendar_of(ctx: Context, date: str) -> Calendar:
    """For words that were written on that day."""
    day = dt.date.fromisoformat(date)
    return Calendar(day, ctx.settings.date_order, looks_ahead=True, languages=ctx.languages)


def ahead(text: str, calendar: Calendar) -> list[Span]:
    """The days and periods that it names which are not over. A date that reads two ways is left out."""
    with suppress(ValueError, OverflowError):
        named = find_dates(text, calendar)
        plain = [one for one in named if len(one.spans) == 1 and one.relation not in ("since", "after")]
        spans = [_meant(one, calendar) for one in plain] if named else _loose(text, calendar.today)
        return [span for span in spans if span.last >= calendar.today]
    return []


def only_day(text: str, calendar: Calendar, *, is_event: bool) -> str | None:
    """None unless the words leave no choice. A to-do is due by a period's end, but an event needs one day."""
    spans = ahead(text, calendar)
    days = {span.last for span in spans} | {span.first for span in spans if is_event}
    return str(days.pop()) if len(days) == 1 else None


def _meant(mention: Mention, calendar: Calendar) -> Span:
    """What is wanted before March is not due at its end."""
    span = coming_span(mention, calendar)
    return day_span(span.first - DAY) if mention.relation == "before" and span.days > 1 else span


def _loose(text: str, day: dt.date) -> Iterator[Span]:
    text = text.lower()
    for count, unit in _IN_A_WHILE.findall(text):
        yield day_span(day + forms.count(count) * (7 if unit == "week" else 1) * DAY)
    for unit in _END_OF.findall(text):
        yield day_span(forms.period(unit, day, 0).last)
    for name in _WEEKDAY.findall(text):
        weekday = next(one for one in forms.WEEKDAYS if one.startswith(name))
        yield day_span(forms.weekday_from(day - DAY, weekday, 1))
    for number in map(int, _NTH.findall(text)):
        yield day_span(forms.period("month", day, number < day.day).first.replace(day=number))
