"""Reading the time arguments of facts."""

import datetime as dt
import re
from contextlib import suppress
from typing import NamedTuple

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.language.dates.spans import Span, month_span
from mempalace.records import timestamp
from mempalace.store import facts

# Databases write "no end" as the last day of this year.
_FOR_EVER = "9999"
_YEAR_OR_MONTH = re.compile(r"([0-9]{4})(?:-(0[1-9]|1[0-2]))?")


class When(NamedTuple):
    """An instant, or a run of days."""

    bound: str
    """Its beginning as a fact stores it, no more exact than it was given."""
    span: Span | None = None

    @property
    def first(self) -> str:
        return facts.instant(self.bound)

    @property
    def last(self) -> str:
        return facts.last_instant(self.span.last) if self.span else self.bound

    @property
    def is_period(self) -> bool:
        return bool(self.span and self.span.days > 1)


def read(ctx: Context, text: str) -> When:
    text = text.strip()
    if text.lower() == "now":
        return When(timestamp())
    with suppress(ValueError, OverflowError, OSError):
        if ":" in text:
            return When(timestamp(dt.datetime.fromisoformat(text.upper())))
        if partial := _YEAR_OR_MONTH.fullmatch(text):
            return When(text, month_span(int(partial[1]), int(partial[2] or 1), 1 if partial[2] else 12))
    span = ctx.span(text)
    is_month = span.first.day == span.end.day == 1 and span.days <= 31
    return When(str(span.first)[:7] if is_month else str(span.first), span)


def interval(ctx: Context, valid_from: str | None, valid_to: str | None) -> tuple[str | None, str | None]:
    """The same day twice can only mean that whole day."""
    if valid_to and valid_to.strip().startswith(_FOR_EVER):
        valid_to = None
    start, end = (read(ctx, text) if text else None for text in (valid_from, valid_to))
    if start and end and start.first >= end.first:
        if not end.span or start.first > end.last:
            raise UsageError(
                f"valid_from ({facts.shown(start.bound)}) is not earlier than valid_to ({facts.shown(end.bound)}).",
                "A fact holds from valid_from until just before valid_to. Swap or correct them.",
            )
        return start.bound, str(end.span.end)
    return start.bound if start else None, end.bound if end else None
