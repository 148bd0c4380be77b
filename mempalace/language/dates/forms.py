"""The ways that people write one date or period. Each form is a pattern and a function that reads it.

Patterns see lower-case text. A reader returns every span that the words can mean, or raises ValueError.
"""

import datetime as dt
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from mempalace.language.dates.spans import DAY, Calendar, Span, day_span, month_span, week_span

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_ORDINALS += [f"twenty-{unit}" for unit in _ORDINALS[:9]] + ["thirtieth", "thirty-first"]
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {word: n for n, word in enumerate(_CARDINALS, 1)} | {"a": 1, "an": 1, "couple": 2, "few": 3}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}

MONTH_NAME = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_MONTH = rf"(?P<month>{MONTH_NAME})\b\.?"
_ORDINAL = "|".join(word.replace("-", "[- ]") for word in reversed(_ORDINALS))
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{_ORDINAL})\b(?![:%]|[.,]\d(?!\d{{3}}\b))"
_DAYS = rf"(?P<day>{_DAY})(?:(?:[-–—]| [–—] | (?:to|through|and) )(?P<until>{_DAY})(?! (?:{MONTH_NAME})\b))?"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_WITH_YEAR = rf"(?:(?:,? ?|[-_/]| of ){_YEAR}(?!-\d))?"
WEEKDAY = "|".join(WEEKDAYS)
COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT = "(?P<unit>day|weekend|week|month|year)s?"
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"

TELLING_WORDS = frozenset(
    [*MONTH_NAME.split("|"), *WEEKDAYS, *_SEASONS, "today", "tonight", "yesterday", "tomorrow", "ago"]
) | {"last", "past", "week", "weekend", "month", "year", "morning", "afternoon", "evening"}
"""A date without a digit has one of these in it."""
FIRST_WORDS = TELLING_WORDS | {*_ORDINALS, *_COUNTS, *_STEPS, "twenty", "thirty", "q1", "q2", "q3", "q4"}
"""A date starts with one of these or with a digit."""

Reader = Callable[[re.Match[str], Calendar], list[Span]]


@dataclass(frozen=True)
class Form:
    pattern: re.Pattern[str]
    read: Reader
    needs_cue: bool
    """It is a date only after a word such as "on" or "in": "may", "1/2" and "2048" are often not."""


FORMS: list[Form] = []


def form(pattern: str, *, needs_cue: bool = False) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        FORMS.append(Form(re.compile(pattern), read, needs_cue))
        return read

    return register


def count(word: str) -> int:
    return _COUNTS.get(word) or int(word)


def weekday_from(day: dt.date, weekday: str, direction: int) -> dt.date:
    """The nearest such weekday before (-1) or after (1) `day`."""
    return day + direction * ((WEEKDAYS.index(weekday) - day.weekday()) * direction % 7 or 7) * DAY


def period(unit: str, day: dt.date, step: int) -> Span:
    """The day, weekend, week, month or year that lies `step` of them from the one around `day`."""
    if unit == "day":
        return day_span(day + step * DAY)
    if unit == "month":
        return month_span(day.year, day.month + step)
    if unit == "year":
        return month_span(day.year + step, 1, 12)
    week = week_span(day + 7 * step * DAY)
    return Span(week.end - 2 * DAY, week.end) if unit == "weekend" else week


def _month(word: str) -> int:
    return int(word) if word.isdigit() else [month[:3] for month in MONTHS].index(word[:3]) + 1


def _day(word: str) -> int:
    return int(word.rstrip("stndrh")) if word[0].isdigit() else _ORDINALS.index(word.replace(" ", "-")) + 1


def _on(year: str | None, month: int, day: int, calendar: Calendar) -> Span:
    if not day:
        raise ValueError("no month has a day 0")
    if year is None:
        return calendar.place(month, day)
    full = int(year) if len(year) == 4 else dt.datetime.strptime(year, "%y").year
    return day_span(dt.date(full, month, day))


@form(r"(?P<year>\d{4})(?P<joint>[-/._])(?P<month>\d\d?)(?P=joint)(?P<day>\d\d?)(?:t\d\d:[\d:.+z-]+)?(?!\d)")
@form(r"(?:(?P<year>\d{4})[年년] ?)?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日号일]")
@form(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)\b", needs_cue=True)
@form(rf"{_YEAR}[-_ /]{_MONTH}[-_ /](?P<day>\d\d?)\b")
@form(rf"(?P<day>\d\d?)[-/]{_MONTH}[-/](?P<year>\d\d)\b")
def _full_date(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [_on(match["year"], _month(match["month"]), int(match["day"]), calendar)]


@form(r"(?P<a>\d\d?)(?P<joint>[-/._])(?P<b>\d\d?)(?P=joint)(?P<year>(?:19|20)\d\d)(?!\d)")
@form(r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>\d\d)\b")
@form(r"(?P<a>\d\d)(?P<joint>[-.])(?P<b>\d\d)(?P=joint)(?P<year>\d\d)\b(?![-.]\d)", needs_cue=True)
@form(r"(?P<a>\d\d?)/(?P<b>\d\d?)\b(?!/)", needs_cue=True)
def _numeric(match: re.Match[str], calendar: Calendar) -> list[Span]:
    a, b = int(match["a"]), int(match["b"])
    readings = {}
    for order, month, day in (("month-first", a, b), ("day-first", b, a)):
        with suppress(ValueError):
            readings[order] = _on(match.groupdict().get("year"), month, day, calendar)
    if not readings:
        raise ValueError("neither order gives a date")
    return [readings[calendar.order]] if calendar.order in readings else [*dict.fromkeys(readings.values())]


@form(rf"{_MONTH}[-_ ]?(?:the )?{_DAYS}{_WITH_YEAR}")
@form(
    rf"(?P<day>{_DAY})(?:(?: ?[-–—] ?| (?:to|and) (?:the )?)(?P<until>{_DAY}))?"
    rf"(?:\.? (?:of )?|[-_/]){_MONTH}{_WITH_YEAR}"
)
def _day_in_words(match: re.Match[str], calendar: Calendar) -> list[Span]:
    month = _month(match["month"])
    span = _on(match["year"], month, _day(match["day"]), calendar)
    until = _day(match["until"]) if match["until"] else 0
    if span.first.day < until <= month_span(span.first.year, month).days:
        return [Span(span.first, span.first.replace(day=until) + DAY)]
    return [span]


@form(rf"{_MONTH}(?:,? | of |-){_YEAR}")
@form(rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])\b(?![-/]\d)")
@form(r"(?P<year>\d{4})年(?P<month>1[0-2]|0?[1-9])月")
def _month_of_year(match: re.Match[str], _: Calendar) -> list[Span]:
    return [month_span(int(match["year"]), _month(match["month"]))]


@form(rf"(?P<month>{MONTH_NAME})\b(?!['’]s)", needs_cue=True)
def _month_alone(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [calendar.place(_month(match["month"]))]


@form(rf"q(?P<quarter>[1-4]),? (?:of )?{_YEAR}")
def _quarter(match: re.Match[str], _: Calendar) -> list[Span]:
    return [month_span(int(match["year"]), 3 * int(match["quarter"]) - 2, 3)]


@form(rf"{_SEASON},? (?:of )?{_YEAR}")
def _season(match: re.Match[str], _: Calendar) -> list[Span]:
    return [month_span(int(match["year"]), _SEASONS[match["season"]], 3)]


@form(rf"{_YEAR}(?![-.,/:]\d)", needs_cue=True)
def _year(match: re.Match[str], _: Calendar) -> list[Span]:
    return [month_span(int(match["year"]), 1, 12)]


@form(r"(?P<day>\d\d?)(?:st|nd|rd|th)(?= ?(?:[?.,!]|$))", needs_cue=True)
def _day_of_some_month(match: re.Match[str], calendar: Calendar) -> list[Span]:
    latest = calendar.filled[-1] if calendar.filled else calendar.today
    months = (month_span(latest.year, latest.month + step) for step in range(-2, 2))
    day = int(match["day"])
    return [calendar.likeliest(day_span(m.first.replace(day=day)) for m in months if day <= m.days)]


@form(r"(?P<word>today|tonight|this (?:morning|afternoon|evening)|yesterday|last night|tomorrow)\b")
def _near_day(match: re.Match[str], calendar: Calendar) -> list[Span]:
    step = {"yesterday": -1, "last night": -1, "tomorrow": 1}.get(match["word"], 0)
    return [period("day", calendar.today, step)]


@form(rf"(?P<count>{COUNT}) (?:of )?{_UNIT} ago\b")
def _ago(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [period(match["unit"], calendar.today, -count(match["count"]))]


@form(rf"(?P<count>\d{{1,3}}) {_UNIT} hence\b")
def _hence(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [period(match["unit"], calendar.today, count(match["count"]))]


@form(rf"(?:last|past) (?P<count>{COUNT}) (?:of )?{_UNIT}\b(?! of\b)")
@form(r"past (?P<count>)(?P<unit>week|month|year)\b")
def _lately(match: re.Match[str], calendar: Calendar) -> list[Span]:
    length = {"day": 1, "weekend": 7, "week": 7, "month": 31, "year": 366}[match["unit"]]
    return [Span(calendar.today - length * count(match["count"] or "1") * DAY, calendar.today + DAY)]


@form(r"(?:last|past) (?P<count>\d{1,3}) hours\b(?! of\b)")
def _last_hours(match: re.Match[str], calendar: Calendar) -> list[Span]:
    """Every day that they may reach into, since drawers are dated by the day."""
    return [Span(calendar.today - math.ceil(int(match["count"]) / 24) * DAY, calendar.today + DAY)]


@form(rf"{_STEP} (?P<unit>weekend|week|month|year)\b(?! (?:of|before|after)\b)")
def _stepped_period(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [period(match["unit"], calendar.today, _STEPS[match["step"]])]


@form(rf"{_STEP} (?:{_SEASON}|(?P<month>{'|'.join(MONTHS)}))\b(?! \d)")
def _stepped_months(match: re.Match[str], calendar: Calendar) -> list[Span]:
    month, months = (_SEASONS[match["season"]], 3) if match["season"] else (_month(match["month"]), 1)
    today, step = calendar.today, _STEPS[match["step"]]
    if step == 0 and match["month"] == "may":
        raise ValueError('"this may" is a verb')
    spans = [month_span(today.year + years, month, months) for years in (-2, -1, 0, 1)]
    possible = [s for s in spans if step == 0 or (s.end <= today if step < 0 else s.first > today)]
    return [min(possible, key=lambda span: span.distance(today))]


@form(rf"{_STEP} (?P<weekday>{WEEKDAY}|mon|tues?|wed|thu(?:rs)?|fri)\b(?! (?:of|before|after)\b)")
def _stepped_weekday(match: re.Match[str], calendar: Calendar) -> list[Span]:
    weekday = next(name for name in WEEKDAYS if name.startswith(match["weekday"]))
    step = _STEPS[match["step"]]
    start = calendar.today if step else week_span(calendar.today).first - DAY
    return [day_span(weekday_from(start, weekday, step or 1))]


@form(rf"(?P<weekday>{WEEKDAY})\b(?!-| (?:morning|afternoon|evening|night)s)", needs_cue=True)
def _weekday(match: re.Match[str], calendar: Calendar) -> list[Span]:
    return [day_span(weekday_from(calendar.today + DAY, match["weekday"], -1))]
