"""Days as they were written, or rolled up to fit a budget."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NotRequired, TypedDict

from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.language.terms import terms
from mempalace.recall import excerpts
from mempalace.records import Drawer

_SMALLEST_EXCERPT = 400
# The keys and punctuation around a drawer's text in a reply.
_FRAME = 90


class DayEntry(TypedDict):
    drawer_id: str
    wing: str
    text: str
    left_out: NotRequired[int]


class Day(TypedDict):
    date: str
    drawers: list[DayEntry]


def read_days(
    drawers: Iterable[Drawer], query: str | None, budget: int, languages: Languages
) -> tuple[list[Day], int | None]:
    """The days, and how many drawers were read if more remain."""
    page, more = _page(iter(drawers), budget)
    sizes = _shares([len(drawer.content) for drawer in page], budget - sum(map(_frame, page[1:])))
    rarity = _rarity(page, query) if query else {}
    entries = [(d.date, _entry(d, size, rarity, languages)) for d, size in zip(page, sizes, strict=True)]
    days: list[Day] = [
        {"date": date, "drawers": [entry for _, entry in of_day]}
        for date, of_day in groupby(entries, lambda pair: pair[0])
    ]
    return days, len(page) if more else None


def _page(drawers: Iterator[Drawer], budget: int) -> tuple[list[Drawer], bool]:
    """As many as can each have a useful excerpt."""
    page, least = list[Drawer](), 0
    for drawer in drawers:
        least += min(len(drawer.content), _SMALLEST_EXCERPT) + (_frame(drawer) if page else 0)
        if page and least > budget:
            return page, True
        page.append(drawer)
    return page, False


def _frame(drawer: Drawer) -> int:
    """What one more drawer costs besides its text. With many short ones, that is most of the reply."""
    return _FRAME + len(drawer.drawer_id) + len(drawer.wing)


def _shares(lengths: list[int], budget: int) -> list[int]:
    """Equal shares, with what short drawers leave going to long ones."""
    sizes = [0] * len(lengths)
    for done, at in enumerate(sorted(range(len(lengths)), key=lengths.__getitem__)):
        sizes[at] = min(lengths[at], budget // (len(lengths) - done))
        budget -= sizes[at]
    return sizes


def _rarity(page: list[Drawer], query: str) -> dict[str, float]:
    held = [set(terms(line)) for drawer in page for line in drawer.content.splitlines()]
    return {term: 1 / (1 + sum(term in line for line in held)) ** 0.3 for term in terms(query)[:64]}


def _entry(drawer: Drawer, size: int, rarity: dict[str, float], languages: Languages) -> DayEntry:
    text = drawer.content
    entry: DayEntry = {"drawer_id": drawer.drawer_id, "wing": drawer.wing, "text": text}
    if len(text) <= size and not rarity:
        return entry
    weights = _matching(text, rarity, languages) if rarity else _outline(text, languages)
    spans = excerpts.excerpt(text, weights, size)
    left_out = len(text.strip()) - sum(end - start for start, end in spans)
    entry["text"] = excerpts.joined(text, spans)
    return {**entry, "left_out": left_out} if left_out else entry


def _matching(text: str, rarity: dict[str, float], languages: Languages) -> dict[excerpts.Slice, float]:
    """The sentences that hold a word of the query, and those of a short section that does."""
    weights: dict[excerpts.Slice, float] = {}
    for section in layout.sections(text):
        own = excerpts.weigh(text[section.start : section.end], rarity, languages, figure_bonus=0)
        heading_matches = not rarity.keys().isdisjoint(terms(" ".join(section.headings[-1:])))
        shared = max(own.values(), default=0) / 4 if heading_matches or len(own) <= 8 else 0
        weights |= {
            (section.start + a, section.start + b): w + shared for (a, b), w in own.items() if w + shared
        }
    return weights


def _outline(text: str, languages: Languages) -> dict[excerpts.Slice, float]:
    """Each section's opening first, then its figures, so that every subject of the day shows."""
    weights = {}
    for section in layout.sections(text):
        own = excerpts.weigh(text[section.start : section.end], {}, languages)
        for rank, ((start, end), weight) in enumerate(own.items()):
            weights[section.start + start, section.start + end] = weight + 1 / (1 + rank)
    return weights
