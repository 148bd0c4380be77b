"""Keeping a reply's size bounded, whatever the palace holds."""

import json
from collections.abc import Iterable, Mapping, Sized
from typing import TypeVar

from mempalace.drawers.finding import Hinted

Item = TypeVar("Item")

# Room for the largest drawer, and as much again.
REPLY_CHARACTERS = 2_000_000
FULL = f"A reply holds up to {REPLY_CHARACTERS:,} characters"


def fitting(items: Iterable[Item], characters: int | None = None) -> list[Item]:
    """The first items, as many as fit as JSON, and one at least. No more of them is read than that takes."""
    room, kept = characters or REPLY_CHARACTERS, list[Item]()
    for item in items:
        room -= len(json.dumps(item, ensure_ascii=False))
        if kept and room < 0:
            break
        kept.append(item)
    return kept


def fitting_entries(entries: Mapping[str, Item]) -> dict[str, Item]:
    return dict(fitting(entries.items()))


def left_out(whole: Sized, shown: Sized, advice: str) -> Hinted:
    count = len(whole) - len(shown)
    return {"hint": f"{FULL}, so {count:,} more are left out. {advice}"} if count else {}
