"""Joining the chunks of MemPalace 3.x into whole drawers, each with the best date that it offers."""

import datetime as dt
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from mempalace.archive.exports import Entry
from mempalace.ingest.parts import in_parts
from mempalace.records import DateSource, Draft, Json, Kind, timestamp

_CHUNK_CHARACTERS = 800
# A mined file's chunks repeat about 100 characters. A few could be alike by chance.
_USUAL_OVERLAP, _OVERLAPS = 100, range(20, 400)
_EPOCH = dt.datetime(1970, 1, 2, tzinfo=dt.UTC)


def wholes(rows: Iterable[Json]) -> Iterator[list[Json]]:
    chunks: list[Json] = []
    for row in rows:
        if chunks and not _continues(chunks[-1], row):
            yield chunks
            chunks = []
        chunks.append(row)
    if chunks:
        yield chunks


def id_of(chunks: list[Json]) -> str:
    return str(_parent(chunks[0]) or chunks[0]["id"])


def is_memory(chunks: list[Json]) -> bool:
    return chunks[0].get("room") != "_registry" and any(row["text"].strip() for row in chunks)


def entries(chunks: list[Json]) -> Iterator[Entry]:
    """One drawer, or several for a file that is too long for one."""
    first, drawer_id, kind = chunks[0], id_of(chunks), _kind(chunks[0])
    if not is_memory(chunks):
        return
    texts = [row["text"] for row in chunks]
    text = _without_overlaps(texts) if kind == "file" else "".join(texts)
    filed = _moment(first.get("filed_at")) or _EPOCH
    said = _moment(first.get("timestamp")) or _moment(first.get("authored_at"))
    day, date_source = _best_date(first, said, filed)
    # With the origin that mining gives it, mining the file again revises this drawer.
    origin = f"file:{first['source_file']}" if kind == "file" else f"3.x:{drawer_id}"
    details: Json = {key: first[key] for key in ("agent", "topic") if kind == "diary" and key in first}
    for number, part in enumerate(in_parts(Draft("", text, origin=origin, details=details)), 1):
        fields: Json = {
            "drawer_id": drawer_id if number == 1 else f"{drawer_id}_part{number}",
            "wing": first.get("wing") or "unknown",
            "room": first.get("room") or str(day),
            "date": str(day),
            "date_source": date_source,
            "content": part.content,
            "kind": kind,
            "source_file": first.get("source_file") or None,
            "added_by": first.get("added_by") or first.get("agent") or "mempalace 3.x",
            "tags": [],
            "importance": 0,
            "said_at": timestamp(said or filed),
            "filed_at": timestamp(filed),
            "origin": None if kind == "note" else part.origin,
            "details": part.details,
        }
        yield Entry("drawer", fields, f"drawer {drawer_id}")


def _parent(row: Json) -> str | None:
    return row.get("parent_drawer_id") or row.get("parent_entry_id")


def _kind(row: Json) -> Kind:
    if row.get("type") == "diary_entry":
        return "diary"
    if row.get("ingest_mode") in ("convos", "sweep"):
        return "exchange"
    return "file" if row.get("source_file") and "source_mtime" in row and not _parent(row) else "note"


def _continues(last: Json, row: Json) -> bool:
    if _parent(last) or _parent(row):
        return _parent(last) == _parent(row)
    if any(last.get(key) != row.get(key) for key in ("source_file", "wing", "ingest_mode", "extract_mode")):
        return False
    if row.get("ingest_mode") == "convos":
        # A long exchange is cut after a space near the limit, or else at it.
        was_cut = len(last["text"]) == _CHUNK_CHARACTERS or last["text"][-1:].isspace()
        return was_cut and not row["text"].startswith("> ")
    return _kind(last) == _kind(row) == "file"


def _without_overlaps(texts: list[str]) -> str:
    pieces = texts[:1]
    for before, text in pairwise(texts):
        # Text that repeats itself overlaps in several ways, and trimming only ever shortens the usual one.
        sizes = [size for size in _OVERLAPS if size <= len(text) and before.endswith(text[:size])]
        size = min(sizes, key=lambda size: (size > _USUAL_OVERLAP, abs(size - _USUAL_OVERLAP)), default=0)
        pieces.append(text[size:] if size else f"\n\n{text}")
    return "".join(pieces)


def _best_date(row: Json, said: dt.datetime | None, filed: dt.datetime) -> tuple[dt.date, DateSource]:
    stated: dict[str, DateSource] = {"filename": "filename", "mtime": "mtime"}
    candidates: list[tuple[dt.datetime | None, DateSource]] = [
        (_moment(row.get("room")) if len(str(row.get("room"))) == len("2026-03-14") else None, "room"),
        (said, "timestamp"),
        (_moment(row.get("content_date")), stated.get(row.get("content_date_source", ""), "front_matter")),
        (_moment(row.get("date")), "timestamp"),
        (filed, "filed"),
    ]
    return next((moment.date(), source) for moment, source in candidates if moment)


def _moment(text: object) -> dt.datetime | None:
    """In local time, which is what 3.x means where it names no zone."""
    with suppress(ValueError, OverflowError, OSError):
        return dt.datetime.fromisoformat(str(text)).astimezone()
    return None
