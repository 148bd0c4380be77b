"""The day that a file says it is about: in its front matter, its name or its folders."""

import datetime as dt
import re
from collections.abc import Iterator
from pathlib import PurePath

from mempalace.ingest.skips import Skipped
from mempalace.language import properties
from mempalace.language.dates.reading import find_dates
from mempalace.language.dates.spans import Calendar, Order
from mempalace.language.languages import ENGLISH, Languages
from mempalace.records import DateSource

_DATE = "date|day"
_CREATED = "created(?: ?(?:at|on|time|date))?|date ?created|creation ?date"
_EDITED = "last edited(?: time)?"
_UTC = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+Z")
_QUARTER_OR_WEEK = re.compile(r"(?i)[ _-]?(?<![a-z])(?:q[1-4]|w(?:eek)?[ _-]?\d\d?)$")
_MONTH_BETWEEN_NUMBERS = re.compile(r"(?<!\d)(\d\d?)([a-z]{3,9})((?:19|20)\d\d)(?!\d)")
# As names have them: 20260304, IMG_20260304_0915, 202603040915, "2026 03 04", notes2026-03-04.
_RUN_TOGETHER = re.compile(r"(?<!\d)((?:19|20)\d\d)([ :._-]?)([01]\d)\2([0-3]\d)(?:\d{4}|\d{6})?(?!\d)")
_HASH = re.compile(r"(?<![0-9a-z])(?=[0-9]*[a-f])[0-9a-f]{12,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# 26-03-14 is in 2014 to some people, and in 2026 to those who name files so that they sort.
_SHORT_YEAR = re.compile(r"(?<![\d._-])\d\d([._-])[01]\d\1[0-3]\d(?![._-]?\d)")
_YEAR_WAS_GUESSED = "its two-digit year was taken to come last: write it in full, or set date_order"
# Words such as "today" and "March 3" name different days on these two, and so say nothing about a file.
_FAR_APART = (dt.date(2001, 1, 1), dt.date(2021, 7, 7))


def stated_day(
    path: PurePath, text: str, order: Order | None, warnings: set[str], languages: Languages = ENGLISH
) -> tuple[dt.date, DateSource] | None:
    """The first day that the file states. A later statement may settle how to read an ambiguous one."""
    undecided: tuple[str, list[dt.date]] | None = None
    for words, source in _statements(path, text):
        days = readings(words, order, languages)
        if not days and source == "front_matter":
            warnings.add(f"{words[:40]!r} in its front matter is not a day")
        if len(days) == 1 and (not undecided or days[0] in undecided[1]):
            if not order and _SHORT_YEAR.search(words) and str(days[0].year) not in words:
                warnings.add(_YEAR_WAS_GUESSED)
            return days[0], source
        undecided = undecided or ((words, days) if days else None)
    if undecided:
        raise ambiguous(*undecided)
    return None


def ambiguous(words: str, days: list[dt.date]) -> Skipped:
    return Skipped(f"{words!r} could be {days[0]} or {days[1]}: set date_order in config.json")


def readings(words: str, order: Order | None, languages: Languages = ENGLISH) -> list[dt.date]:
    """The first full date in a few words: no day, one, or two when 03/04/2026 can be read both ways."""
    plain = " ".join(_RUN_TOGETHER.sub(r" \1-\3-\4 ", _HASH.sub(" ", words[:200].lower())).split())
    plain = _MONTH_BETWEEN_NUMBERS.sub(r" \1 \2 \3 ", plain)
    plain = re.sub(r"(?<!\d)_|_(?!\d)", " ", plain).replace("_", "-")
    if not re.search(r"\d", plain):
        return []
    days = _fixed_days(f"on {plain}", order, ENGLISH)
    return days if len(days) == 1 or languages.are_english else _fixed_days(plain, order, languages) or days


def _fixed_days(text: str, order: Order | None, languages: Languages) -> list[dt.date]:
    early, late = (find_dates(text, Calendar(today, order, languages=languages)) for today in _FAR_APART)
    fixed = (mention.spans for mention in early if mention in late and mention.spans[0].days == 1)
    return [span.first for span in next(fixed, ())]


def noted_day(
    text: str, order: Order | None, warnings: set[str], languages: Languages = ENGLISH
) -> dt.date | None:
    """The day in the `Created: March 14, 2026` lines that Notion, and people, put under a title."""
    labelled = properties.under_title(text)
    for keys in (_DATE, _CREATED, _EDITED):
        for words in _values(labelled, keys):
            days = readings(words.partition("→")[0], order, languages)
            if len(days) == 1:
                return days[0]
            if days:
                warnings.add(ambiguous(words, days).message)
    return None


def _statements(path: PurePath, text: str) -> Iterator[tuple[str, DateSource]]:
    front = properties.front_matter(text)
    yield from ((words, "front_matter") for words in _values(front, _DATE))
    name = path.stem if path.suffix[1:2].isalpha() else path.name
    yield name, "filename"
    # Folders hold the rest, as in 2026/03/04.md and 2026/03-March/04.md, or all, as in 2026-03-04/notes.md.
    folders = [folder for part in path.parts[-6:-1] if (folder := _QUARTER_OR_WEEK.sub("", part))][-3:]
    folders = [re.sub(r"^(\d\d)[ ._-]+[^\W\d]+$", r"\1", folder) for folder in folders]
    for depth in range(1, len(folders) + 1):
        if re.match(r"(?:19|20)\d\d(?:\D|\d{4}\b|$)", folders[-depth]):
            yield "-".join([*folders[-depth:], name]), "filename"
            yield f"{name} {folders[-depth][:4]}", "filename"
    # After the name, since a daily note is often created on another day than its own.
    yield from ((words, "front_matter") for words in _values(front, _CREATED))


def _values(found: properties.Properties, keys: str) -> Iterator[str]:
    for key, written in found.items():
        if re.fullmatch(keys, key) and (value := written[0].strip(" \t\"'[]<>")):
            yield _local(value) if _UTC.fullmatch(value) else value


def _local(utc: str) -> str:
    """Programs write a bare date as midnight UTC, which is the evening before in America."""
    try:
        moment = dt.datetime.fromisoformat(utc)
        return str((moment if moment.time() == dt.time() else moment.astimezone()).date())
    except (ValueError, OverflowError, OSError):
        return utc
