"""Finding the dates in a text, with the words around them: "the day after", "mid-", "from … to …"."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal

from mempalace.errors import UsageError
from mempalace.language.dates import forms
from mempalace.language.dates.spans import DAY, Calendar, Order, Span, day_span, week_span
from mempalace.language.languages import ENGLISH, Languages

if TYPE_CHECKING:
    from mempalace.language.dates.translating import Translated

Relation = Literal["on", "before", "after", "since", "until"]

_WORD = re.compile(r"(?<![a-z\d$€£#])(?<!\d[.,:/])(?:\d+|[a-z]+\d?)")
_LOOK_BACK = 48
_OPENING = re.compile(r"[ .,]*(?:(?:on|in|the|from|between)[ .,]*){0,2}")
_CUE = re.compile(
    r"\b(?:on|in|of|by|since|until|till|through|during|from|between|before|after|around|early|late|mid)"
    r"(?: the)?[ -]$"
)
_WEEKDAY_PREFIX = re.compile(rf"\b(?:{forms.WEEKDAY}|mon|tues?|wed|thu(?:rs)?|fri|sat|sun)\.?,? (?:the )?$")
_SHIFT = re.compile(
    rf"\b(?:the )?(?:(?P<count>{forms.COUNT}) )?(?:(?P<unit>day|weekend|week|month)s?|(?P<weekday>"
    rf"{forms.WEEKDAY})) (?P<way>before|prior to|after|following) (?:the )?$"
)
_PART = re.compile(
    r"\b(?:the )?(?:(?P<third>early|beginning|start|mid|middle|late|end)(?:-| of | in | )"
    r"|(?:(?P<nth>first|second|third|fourth|last) )?(?P<unit>week|weekend) of (?:the )?)$"
)
_RELATION = re.compile(r"\b(?P<word>before|prior to|after|since|until|till|up to|as of|as at|by) (?:the )?$")
_RELATIONS: dict[str, Relation] = {
    "before": "before",
    "prior to": "before",
    "after": "after",
    "since": "since",
}
_RANGE_JOINT = re.compile(r" ?(?:to|through|thru|until|till|[-–—]|\.\.) ?(?:the )?")
_UP_TO_A_MONTH = re.compile(rf"{_RANGE_JOINT.pattern}(?:{forms.MONTH_NAME})\b")


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` names one of `spans`. There are two when 03/04 can be read both ways: month first."""

    start: int
    end: int
    spans: tuple[Span, ...]
    relation: Relation = "on"
    lead: int = 0
    """How many of its characters state the relation, as in "as of "."""
    english: str = ""
    """Its words as they were read: in English, and in lower case."""


def find_dates(text: str, calendar: Calendar) -> list[Mention]:
    if calendar.languages.is_english(text):
        return _find_in_english(_lowered(text), calendar)
    translated, calendar = _translated(text, calendar)
    mentions: list[Mention] = []
    for found in _find_in_english(translated.text, calendar):
        start, end = translated.source(found.start, found.end)
        lead = translated.source(found.start + found.lead, found.end)[0] - start
        # One phrase of the original may have given two.
        if not mentions or mentions[-1].end <= start:
            mentions.append(replace(found, start=start, end=end, lead=lead))
    return mentions


def _lowered(text: str) -> str:
    # Lowering U+0130 would lengthen the text and so shift every offset.
    return text.replace("İ", "I").replace("\xa0", " ").replace("\u202f", " ").lower()


def _translated(text: str, calendar: Calendar) -> "tuple[Translated, Calendar]":
    """With the calendar that reads 03/04 as the text's language does, unless `date_order` is set."""
    from mempalace.language.dates.glossary import date_order
    from mempalace.language.dates.translating import translate

    orders = set(map(date_order, calendar.languages.of(text)))
    order = calendar.order or (orders.pop() if len(orders) == 1 else None)
    return translate(_lowered(text), calendar.languages.others_of(text)), replace(calendar, order=order)


def _find_in_english(lowered: str, calendar: Calendar) -> list[Mention]:
    singles = list(_scan(lowered, calendar))
    mentions: list[Mention] = []
    for found, following in zip_longest(singles, singles[1:]):
        if following and following.start < found.end:
            continue  # the Monday of "Monday, March 2"
        if joined := mentions and _join(mentions[-1], found, lowered, calendar):
            mentions[-1] = joined
        else:
            mentions.append(found)
    related = (_with_relation(mention, lowered) for mention in mentions)
    return [replace(mention, english=lowered[mention.start : mention.end]) for mention in related]


def parse_span(text: str, calendar: Calendar) -> Span:
    """Read an argument that is nothing but a date, a datetime or a period."""
    phrase = " ".join(text.split())
    if ":" in phrase:
        with suppress(ValueError, OverflowError, OSError):
            return day_span(dt.datetime.fromisoformat(phrase).astimezone().date())
    phrase = phrase if len(phrase) <= 100 else ""
    if not calendar.languages.is_english(phrase):
        translated, calendar = _translated(phrase, calendar)
        phrase = translated.text
    found = _find_in_english(_lowered(phrase), calendar)
    rest = (phrase[: found[0].start] + phrase[found[0].end :]).lower() if found else ""
    if len(found) != 1 or found[0].relation != "on" or not _OPENING.fullmatch(rest):
        raise UsageError(f"{text[:60]!r} is not a date.", "Write it like 2026-03-14, March 14 or last week.")
    if len(found[0].spans) > 1:
        readings = " or ".join(span.in_words for span in found[0].spans)
        raise UsageError(f"{text!r} could be {readings}.", "Write it as YYYY-MM-DD, or set date_order.")
    return found[0].spans[0]


def parse_day(text: str, order: Order | None = None, languages: Languages = ENGLISH) -> dt.date:
    """Read an argument that names one day."""
    span = parse_span(text, Calendar(order=order, languages=languages))
    if span.days != 1:
        raise UsageError(f"{text!r} is {span.days} days long.", "Name one day, such as 2026-03-14.")
    return span.first


def coming_span(mention: Mention, calendar: Calendar) -> Span:
    """A bare weekday reads as the last one, and in a plan means the next."""
    span = mention.spans[0]
    is_weekday = re.fullmatch(rf"(?:(?!last )\w+ )*(?:{forms.WEEKDAY})", mention.english)
    return (
        day_span(span.first + 7 * DAY)
        if is_weekday and span.days == 1 and span.last < calendar.today
        else span
    )


def _scan(text: str, calendar: Calendar) -> Iterator[Mention]:
    taken = 0
    for word in _WORD.finditer(text):
        if word.start() >= taken and (word[0] in forms.FIRST_WORDS or word[0].isdigit()):
            with suppress(ValueError, OverflowError):
                if found := _longest_at(text, word.start(), taken, calendar):
                    taken = found.end
                    yield _with_modifiers(found, text)


def _longest_at(text: str, start: int, previous_end: int, calendar: Calendar) -> Mention | None:
    def is_cued(end: int) -> bool:
        if previous_end and start - previous_end < 6 and text[previous_end:start] in (" to ", " and "):
            return True
        stands_alone = len(text) - (end - start) < 8 and (text[:start] + text[end:]).strip(" ?.") in (
            "",
            "the",
        )
        return stands_alone or bool(_before(_CUE, text, start) or _UP_TO_A_MONTH.match(text, end))

    matches = [
        (match, form)
        for form in forms.FORMS
        if (match := form.pattern.match(text, start)) and (not form.needs_cue or is_cued(match.end()))
    ]
    if not matches:
        return None
    match, form = max(matches, key=lambda pair: pair[0].end())
    return Mention(start, match.end(), tuple(form.read(match, calendar)))


def _before(pattern: re.Pattern[str], text: str, start: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, start - _LOOK_BACK), start)


def _with_modifiers(mention: Mention, text: str) -> Mention:
    if mention.spans[0].days == 1 and (weekday := _before(_WEEKDAY_PREFIX, text, mention.start)):
        mention = replace(mention, start=weekday.start())
    for pattern, modify in ((_PART, _part), (_SHIFT, _shift)):
        if match := _before(pattern, text, mention.start):
            mention = Mention(match.start(), mention.end, tuple(modify(match, s) for s in mention.spans))
    return mention


def _part(match: re.Match[str], span: Span) -> Span:
    if match["third"]:
        third = {"mid": 1, "middle": 1, "late": 2, "end": 2}.get(match["third"], 0)
        first, end = (span.first + span.days * n // 3 * DAY for n in (third, third + 1))
        return Span(first, end) if span.days >= 3 else span
    if match["nth"] == "last":
        week = day_span(span.end - 7 * DAY, 7)
    elif match["nth"]:
        week = day_span(span.first + 7 * ["first", "second", "third", "fourth"].index(match["nth"]) * DAY, 7)
    else:
        week = week_span(span.first)
    if match["unit"] == "week":
        return week
    return day_span(forms.weekday_from(week.first - DAY, "saturday", 1), 2)


def _shift(match: re.Match[str], span: Span) -> Span:
    way = -1 if match["way"] in ("before", "prior to") else 1
    edge = span.first if way < 0 else span.last
    steps = forms.count(match["count"] or "1")
    if match["weekday"]:
        return day_span(forms.weekday_from(edge, match["weekday"], way))
    if match["unit"] == "weekend":
        return day_span(forms.weekday_from(edge, "saturday", way) + 7 * way * (steps - 1) * DAY, 2)
    if match["unit"] == "week":
        far = edge + 7 * way * steps * DAY
        return day_span(far if way < 0 else far - 6 * DAY, 7)
    return forms.period(match["unit"], edge, way * steps)


def _join(left: Mention, right: Mention, text: str, calendar: Calendar) -> Mention | None:
    """One range, if the two are its ends."""
    joint = text[left.end : right.start]
    is_between = joint in (" and ", " and the ") and text.endswith(
        ("between ", "between the "), 0, left.start
    )
    if not is_between and not _RANGE_JOINT.fullmatch(joint):
        return None
    # An end without a year takes it from the other: "December 28 to January 3, 2026".
    opening, closing = left.spans[0], right.spans[0]
    other = left.spans[-1], right.spans[-1]
    if again := _yearless(left, text, replace(calendar, today=closing.first, filled=(), looks_ahead=False)):
        opening, other = again, (again, other[1])
    elif again := _yearless(right, text, replace(calendar, today=opening.first, filled=(), looks_ahead=True)):
        closing, other = again, (other[0], again)
    # Both ends are read month first, or both day first.
    spans = dict.fromkeys(Span(a.first, b.end) for a, b in ((opening, closing), other) if a < b)
    return Mention(left.start, right.end, tuple(spans)) if spans else None


def _yearless(mention: Mention, text: str, calendar: Calendar) -> Span | None:
    words = text[mention.start : mention.end]
    if re.search(r"\d{4}|last|next|this", words) or not any(month[:3] in words for month in forms.MONTHS):
        return None
    return next((found.spans[0] for found in _scan(words, calendar)), None)


def _with_relation(mention: Mention, text: str) -> Mention:
    match = _before(_RELATION, text, mention.start)
    if not match:
        return mention
    relation = _RELATIONS.get(match["word"], "until")
    return replace(mention, start=match.start(), relation=relation, lead=len(match[0]))
