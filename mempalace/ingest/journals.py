"""One file that holds many days, each under a heading that names it."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby

from mempalace.ingest.dating import ambiguous, readings
from mempalace.language import layout
from mempalace.language.dates.spans import Order
from mempalace.language.languages import ENGLISH, Languages
from mempalace.records import Draft

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def by_day(draft: Draft, name: str, order: Order | None, languages: Languages = ENGLISH) -> Iterator[Draft]:
    """The draft or, if most of it stands under dated headings, several whose texts add up to it."""
    sections = list(layout.sections(draft.content))
    days = _days(sections, _YEAR.findall(name)[:1], order, languages)
    if not days:
        yield draft
        return
    seen = Counter[dt.date | None]()
    for day, group in groupby(zip(days, sections, strict=True), lambda pair: pair[0]):
        run = [section for _, section in group]
        seen[day] += 1
        # Known by its day and not its place, since many journals grow at the top.
        entry = replace(
            draft,
            content=draft.content[run[0].start : run[-1].end],
            origin=f"{draft.origin}@{day or 'undated'}/{seen[day]}",
        )
        yield replace(entry, date=day, date_source="heading") if day else entry


def _days(
    sections: list[layout.Section], year: list[str], order: Order | None, languages: Languages
) -> list[dt.date | None]:
    """Each section's, from its outermost dated heading: a lower one tends to name a deadline or the like."""

    @cache
    def named(heading: str) -> list[dt.date]:
        days = readings(heading, order, languages)
        return readings(f"{heading} {year[0]}", order, languages) if year and not days else days

    # A date in the file's title may be merely the day on which the journal began.
    has_title = len({one.headings[:1] for one in sections}) == 1
    for skipped in (1, 0) if has_title else (0,):
        headings = [next(filter(named, one.headings[skipped:]), "") for one in sections]
        dated = sum(one.end - one.start for one, heading in zip(sections, headings, strict=True) if heading)
        if 2 * dated >= sections[-1].end:
            if unclear := next((heading for heading in headings if len(named(heading)) > 1), None):
                raise ambiguous(unclear, named(unclear))
            return [next(iter(named(heading)), None) for heading in headings]
    return []
