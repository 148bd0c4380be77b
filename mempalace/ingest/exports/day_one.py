"""Day One's JSON export: a file for each journal, with its `entries`."""

import datetime as dt
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from zoneinfo import ZoneInfo

from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.tags import as_tags
from mempalace.ingest.transcripts.fields import objects, string
from mempalace.ingest.transcripts.turns import instant
from mempalace.records import Draft, Json, timestamp

NAME = "day-one"

_PHOTO = re.compile(r"!\[[^\[\]]*\]\(dayone-moment:[^()]*\)\s*")
# The app writes "3\.5" and "Hello\!" for what was typed without backslashes.
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def recognises(source: Source) -> bool:
    if source.name.suffix.lower() == ".json" and b'"entries"' in source.opening():
        with suppress(Skipped):
            first = (entry for record in source.head for entry in objects(record, "entries")[:1] or [record])
            return any({"creationDate", "uuid"} <= entry.keys() for entry in first)
    return False


def drafts(source: Source, blank: Draft) -> Iterator[Draft]:
    for entry in (entry for record in source.records() for entry in objects(record, "entries") or [record]):
        at, identity = instant(entry.get("creationDate")), string(entry, "uuid")
        text = _PHOTO.sub("", _ESCAPE.sub(r"\1", string(entry, "text")) or _rich_text(entry)).strip()
        if not (text and at and identity):
            reason = "an entry with no date or id" if text else "an entry with no text"
            source.skipped.append((identity or "entry", reason))
            continue
        place = (string(entry, "location", key) for key in ("placeName", "localityName", "country"))
        details = {
            "place": ", ".join(dict.fromkeys(filter(None, place)))[:300],
            "edited": timestamp(instant(entry.get("modifiedDate")) or at),
        }
        yield replace(
            blank,
            content=text,
            date=_day(at, string(entry, "timeZone")),
            date_source="timestamp",
            said_at=at,
            tags=_tags(entry),
            origin=f"{NAME}:{identity}",
            details={key: value for key, value in details.items() if value},
        )


def _day(at: dt.datetime, zone: str) -> dt.date:
    """Where the entry was written, as the app shows it."""
    try:
        return at.astimezone(ZoneInfo(zone)).date()
    except (KeyError, ValueError, OSError, OverflowError):
        return at.date()


def _rich_text(entry: Json) -> str:
    try:
        pieces = objects(json.loads(string(entry, "richText")), "contents")
    except (ValueError, RecursionError):
        return ""
    return "".join(string(piece, "text") for piece in pieces)


def _tags(entry: Json) -> tuple[str, ...]:
    tags = entry.get("tags")
    return as_tags(map(string, tags)) if isinstance(tags, list) else ()
