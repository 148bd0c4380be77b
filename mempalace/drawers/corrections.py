"""Corrections stand: what a drawer says once its source has been read again."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from mempalace.drawers import tombstones
from mempalace.drawers.merging import digests_of, merge
from mempalace.language.record import extent, speech_and_record
from mempalace.records import Drawer
from mempalace.store import drawers, source_texts
from mempalace.store.database import Database
from mempalace.store.scope import Scope
from mempalace.store.source_texts import UNCORRECTED, SourceText


class Reading(NamedTuple):
    content: str
    """Empty if all of it was forgotten."""
    source: SourceText | None
    """To record, unless the source has nothing new."""


def has_source(drawer: Drawer) -> bool:
    """Whether it may be filed again by itself. A diary entry is written on purpose."""
    return bool(drawer.origin) and not str(drawer.origin).startswith("diary/")


def note(db: Database, drawer: Drawer) -> None:
    """Call it before someone changes the drawer's text, in the same transaction."""
    if source_texts.get(db, drawer.drawer_id) == UNCORRECTED:
        source_texts.save(db, drawer.drawer_id, _described(drawer.content))


def is_corrected(db: Database, drawer: Drawer) -> bool:
    return source_texts.get(db, drawer.drawer_id) not in (None, UNCORRECTED)


def read(db: Database, fresh: Drawer, earlier: Drawer | None) -> Reading:
    """`fresh` is as the source has it now, and `earlier` as the palace does."""
    if not has_source(fresh):
        return Reading(fresh.content, None)
    if earlier and earlier.content == fresh.content:
        return Reading(fresh.content, UNCORRECTED if is_corrected(db, earlier) else None)
    if tombstones.has_drawer(db, fresh):
        return Reading("", None)
    content, held = fresh.content, earlier.content if earlier else ""
    base = _last_said(db, fresh, earlier)
    if fresh.kind == "exchange" and base != UNCORRECTED and not speech_and_record(held)[1]:
        # A record of actions could repeat what was taken out, in other words.
        fresh = replace(fresh, content=speech_and_record(content)[0])
        content = fresh.content
    if fresh.kind == "exchange" and (_lags(content, held, base) or _was_filed_apart(db, fresh, earlier)):
        return Reading(held, None)
    if base != UNCORRECTED:
        if base == _described(content):
            return Reading(held, None)
        content = merge(base.sentences.split(), held, content)
    content = tombstones.without_forgotten(db, earlier or fresh, content, held)
    return Reading(content, UNCORRECTED if content == fresh.content else _described(fresh.content))


def read_imported(db: Database, drawer: Drawer, source: SourceText | None) -> Reading:
    """For one that this palace lacks. `source` is what the other palace had recorded."""
    if tombstones.has_drawer(db, drawer):
        return Reading("", None)
    if has_source(drawer):
        content = read(db, drawer, None).content
    else:
        content = tombstones.without_forgotten(db, drawer, drawer.content)
    has_lost_some = content != drawer.content
    return Reading(content, _described(drawer.content) if has_lost_some and source == UNCORRECTED else source)


def _lags(content: str, held: str, base: SourceText) -> bool:
    """An exchange only grows: a shorter copy comes from a transcript that lags or was cut."""
    return extent(content) < extent(held) if base == UNCORRECTED else len(content) < base.characters


def _was_filed_apart(db: Database, fresh: Drawer, earlier: Drawer | None) -> bool:
    """1.0.0 gave a prompt that was queued in mid-turn a drawer of its own, and the reply with it."""
    apart = (replace(fresh, origin=origin) for origin in str(fresh.details.get("joined", "")).split())
    return bool(earlier) and any(
        drawers.duplicate_of(db, Scope(), one) or tombstones.has_origin(db, one) for one in apart
    )


def _last_said(db: Database, fresh: Drawer, earlier: Drawer | None) -> SourceText:
    if earlier:
        return source_texts.get(db, earlier.drawer_id) or _inferred(db, fresh, earlier)
    was_forgotten = tombstones.has_origin(db, fresh) and not tombstones.has_sentences(db, fresh)
    text = tombstones.text_within(db, fresh.content) if was_forgotten else None
    return _described(text) if text else UNCORRECTED


def _inferred(db: Database, fresh: Drawer, earlier: Drawer) -> SourceText:
    """For a drawer that 1.0.0 filed: of the texts that it has had, the nearest to what the source says now."""
    since = source_texts.last_revised(db, earlier.drawer_id)
    texts = [one.content for one in drawers.revisions(db, earlier.drawer_id) if one.replaced_at > since]
    if forgotten := tombstones.text_within(db, fresh.content):
        texts.append(forgotten)
    now = Counter(digests_of(fresh.content))

    def distance(text: str) -> tuple[bool, int]:
        then = Counter(digests_of(text))
        return text != fresh.content, (now - then).total() + (then - now).total()

    nearest = min([earlier.content, *texts], key=distance)
    return UNCORRECTED if nearest == earlier.content else _described(nearest)


def _described(text: str) -> SourceText:
    return SourceText(len(text), " ".join(digests_of(text)))
