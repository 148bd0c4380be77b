"""The next drawers for a model to read: one wing's, oldest first, and of each only what can be pinned."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers import users_words
from mempalace.language import layout, voices
from mempalace.language.languages import Languages
from mempalace.language.quotations import Slice
from mempalace.recall import excerpts
from mempalace.records import Drawer
from mempalace.store import drawers, tidying
from mempalace.store.pins import PinKind
from mempalace.store.scope import Scope
from mempalace.store.tidying import Part

DEFAULT_BUDGET = 12_000
_MOST_DRAWERS = 200
# Of an assistant's turns only the last is shown, and of that its ending, which says what came of them.
_ENDING = 400
# The room that a drawer keeps for what it may change: a passage or two, and more for a long one.
_BESIDE_EACH, _BESIDE_SHARE = 260, 0.2
_ENVELOPE = 150
_SAMPLE = 400


class Passage(TypedDict):
    drawer_id: str
    date: str
    text: str


class OpenPin(Passage):
    kind: PinKind


class ShownDrawer(Passage):
    source: NotRequired[Literal["captured", "chat", "file", "diary"]]
    """Left out for a note."""
    earlier: NotRequired[list[Passage]]
    later: NotRequired[list[Passage]]
    """Of drawers that were read before this one was filed."""
    open_pins: NotRequired[list[OpenPin]]


@dataclass
class Reading:
    """One drawer's place in a batch."""

    drawer: Drawer
    part: Part
    spans: list[Slice]
    """Empty if it has nothing to pin, as code has not."""

    def shown(self) -> ShownDrawer:
        drawer, text = self.drawer, excerpts.joined(self.drawer.content, self.spans)
        shown = ShownDrawer(drawer_id=drawer.drawer_id, date=drawer.date, text=text)
        if drawer.kind == "exchange":
            shown["source"] = "captured" if users_words.is_captured(drawer) else "chat"
        elif drawer.kind != "note":
            shown["source"] = "diary" if drawer.kind == "diary" else "file"
        return shown


def next_readings(ctx: Context, scope: Scope, budget: int) -> tuple[list[Reading], int]:
    """The drawers, and how many characters may be spent on what they may change."""
    oldest = drawers.get_many(ctx.db, scope, tidying.waiting(ctx.db, scope, 1))
    if not oldest:
        return [], 0
    scope = scope.narrowed(next(iter(oldest.values())).wing)
    has_past = tidying.read_count(ctx.db, scope) > 0
    readings, left, beside = list[Reading](), budget - _ENVELOPE, 0
    for drawer, start in _waiting(ctx, scope, _MOST_DRAWERS):
        reading = _reading(drawer, start, int(budget * 0.6), ctx.languages)
        if reading.spans:
            own = size(reading.shown())
            kept = _beside(own) if has_past or start else 0
            if own + kept > left and any(one.spans for one in readings):
                break
            left, beside = left - own - kept, beside + kept
        readings.append(reading)
        if reading.part.end < len(drawer.content):
            break
    # A short batch can afford a wider look back.
    return readings, beside + min(left, max(0, budget // 8 - beside))


def estimate(ctx: Context, scope: Scope) -> int:
    """About how many bytes all the batches will hold, judged from a sample."""
    count = tidying.waiting_count(ctx.db, scope)
    sizes = []
    for drawer, start in _waiting(ctx, scope, 2 * _SAMPLE, every=count // _SAMPLE + 1):
        reading = _reading(drawer, start, 10 * len(drawer.content), ctx.languages)
        own = len(json.dumps(reading.shown(), ensure_ascii=False).encode())
        sizes.append(own + _beside(own) if reading.spans else 0)
    return count * sum(sizes) // max(len(sizes), 1)


def size(value: object) -> int:
    """Its characters in a reply, with a comma."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) + 1


def checksum(drawer: Drawer) -> int:
    return zlib.crc32(drawer.content.encode())


def _beside(own: int) -> int:
    return max(_BESIDE_EACH, int(own * _BESIDE_SHARE))


def _waiting(ctx: Context, scope: Scope, limit: int, every: int = 1) -> Iterator[tuple[Drawer, int]]:
    for drawer_id, start in tidying.waiting(ctx.db, scope, limit, every).items():
        if drawer := drawers.get(ctx.db, scope, drawer_id):
            yield drawer, start


def _reading(drawer: Drawer, start: int, most: int, languages: Languages) -> Reading:
    """From `start` on, until `most` characters are shown."""
    text, spans, end, left = drawer.content, list[Slice](), len(drawer.content), most
    worth = _worth_reading(drawer, languages)
    for piece in (
        one for first, last in worth for one in layout.pieces(text, max(first, start), last, most // 2 + 1)
    ):
        left -= size(text[slice(*piece)]) + len(excerpts.GAP)
        if left < 0 and spans:
            end = piece[0]
            break
        spans.append(piece)
    return Reading(drawer, Part(drawer.drawer_id, start, end, checksum(drawer)), excerpts.merged(text, spans))


def _worth_reading(drawer: Drawer, languages: Languages) -> Iterator[Slice]:
    stated = [one for one in voices.stretches(drawer) if one.voice in voices.STATING]
    replies = [one for one in stated if one.voice == "assistant" and drawer.kind != "diary"]
    is_short, skipped = sum(one.end - one.start for one in replies) <= _ENDING, set(replies)
    for one in stated:
        if is_short or one not in skipped:
            yield one.start, one.end
        elif one == replies[-1]:
            yield from _ending(drawer.content, one.start, one.end, languages)


def _ending(text: str, start: int, end: int, languages: Languages) -> Iterator[Slice]:
    """With its speaker's label, so that it is not taken for the user's words."""
    words = start + layout.after_speaker(text[start:end])
    starts = [at for at, _ in layout.sentences(text[:end], words, languages) if end - at <= _ENDING]
    if starts:
        yield start, words
        yield starts[0], end
