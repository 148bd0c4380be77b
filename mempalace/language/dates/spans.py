"""Spans of days, and the calendar that places a date whose year was not said."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from mempalace.language.languages import ENGLISH, Languages

Order = Literal["month-first", "day-first"]
DAY = dt.timedelta(days=1)


class Span(NamedTuple):
    """Half-open: `first` is in it and `end` is not."""

    first: dt.date
    end: dt.date

    @property
    def last(self) -> dt.date:
        return max(self.end, dt.date.min + DAY) - DAY  # "before 0001-01-01" has no last day

    @property
    def days(self) -> int:
        return (self.end - self.first).days

    @property
    def in_words(self) -> str:
        return f"{self.first} to {self.last}" if self.days > 1 else str(self.first)

    def distance(self, day: dt.date) -> int:
        return max(0, (self.first - day).days, (day - self.last).days)


def day_span(day: dt.date, days: int = 1) -> Span:
    return Span(day, day + days * DAY)


def month_span(year: int, month: int, months: int = 1) -> Span:
    """`month` may lie outside 1 to 12: month 0 is the December before."""

    def start(index: int) -> dt.date:
        return dt.date(year + index // 12, index % 12 + 1, 1)

    return Span(start(month - 1), start(month - 1 + months))


def week_span(day: dt.date) -> Span:
    return day_span(day - day.weekday() * DAY, 7)


@lru_cache(maxsize=512)
def _in_each(years: range, month: int, day: int | None, months: int) -> tuple[Span, ...]:
    spans = []
    for year in years:
        with suppress(ValueError, OverflowError):
            spans.append(day_span(dt.date(year, month, day)) if day else month_span(year, month, months))
    return tuple(spans)


@dataclass(frozen=True)
class Calendar:
    """What a date is read against."""

    today: dt.date = field(default_factory=dt.date.today)
    order: Order | None = None
    filled: Sequence[dt.date] = ()
    """The days that have drawers, in order."""
    looks_ahead: bool = False
    """Notes speak of plans, so their "March 3" is the nearest one. Questions mean the last one."""
    languages: Languages = ENGLISH

    def has_drawers(self, span: Span) -> bool:
        at = bisect_left(self.filled, span.first)
        return at < len(self.filled) and self.filled[at] < span.end

    def place(self, month: int, day: int | None = None, months: int = 1) -> Span:
        """The likeliest year for a month or a day."""
        known = (self.filled[0], self.filled[-1]) if self.filled else (self.today, self.today)
        # Four years back reaches a February 29.
        years = range(max(known[0].year - 4, known[1].year - 100), known[1].year + 2)
        return self.likeliest(_in_each(years, month, day, months))

    def likeliest(self, candidates: Iterable[Span]) -> Span:
        """The latest that has drawers, else the one nearest to any. Raises ValueError if there is none."""
        return min(candidates, key=lambda span: (self._remoteness(span), -span.first.toordinal()))

    def _remoteness(self, span: Span) -> float:
        if self.filled:
            at = bisect_left(self.filled, span.first)
            return min(span.distance(day) for day in self.filled[max(at - 1, 0) : at + 1])
        is_ruled_out = span.first > self.today and not self.looks_ahead
        return float("inf") if is_ruled_out else span.distance(self.today)
