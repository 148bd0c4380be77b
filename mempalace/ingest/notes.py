"""A note, a document, a source file or a photo, as drafts under their days."""

from collections.abc import Iterator
from dataclasses import replace

from mempalace.ingest import media
from mempalace.ingest.dating import noted_day, stated_day
from mempalace.ingest.documents import text_of
from mempalace.ingest.journals import by_day
from mempalace.ingest.skips import EMPTY, Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.tags import front_matter_tags
from mempalace.records import Draft

# In code, `#` starts a comment and no heading.
SUFFIXES = (".md", ".markdown", ".txt")


def blank_draft(source: Source, wing: str, added_by: str) -> Draft:
    """All that is known of a file before it is read."""
    return Draft(
        wing=wing,
        content="",
        date=source.modified.astimezone().date(),
        date_source="mtime",
        kind="file",
        source_file=str(source.path),
        added_by=added_by,
        origin=f"file:{source.name}",
        details={"name": source.name.name} if source.member else {},
    )


def drafts(source: Source, blank: Draft) -> Iterator[Draft]:
    if not (kind := media.media_kind(source.path)):
        return dated(source, replace(blank, content=text_of(source)))
    path = source.path
    taken = media.taken_at(path) if kind == "image" else None
    text = media.descriptor(kind, f"{path.parent.name}/{path.name}", taken, _caption(source))
    draft = replace(blank, content=text, kind="media", said_at=taken, details={"media": kind})
    return (
        iter([replace(draft, date=taken.date(), date_source="timestamp")]) if taken else dated(source, draft)
    )


def dated(source: Source, draft: Draft) -> Iterator[Draft]:
    """The draft under the day that it states or, if it is a journal, one for each of its days."""
    text, order = draft.content, source.date_order
    if not text.strip():
        raise Skipped(EMPTY)
    if source.name.suffix.lower() in SUFFIXES:
        draft = replace(draft, tags=front_matter_tags(text))
    if stated := stated_day(source.name, text, order, source.warnings, source.languages):
        yield replace(draft, date=stated[0], date_source=stated[1])
    elif source.name.suffix.lower() in SUFFIXES:
        noted = noted_day(text, order, source.warnings, source.languages)
        draft = replace(draft, date=noted, date_source="front_matter") if noted else draft
        yield from by_day(draft, source.name.stem, order, source.languages)
    else:
        yield draft


def _caption(source: Source) -> str:
    file = media.caption_file(source.path)
    try:
        return Source(file).text() if file else ""
    except Skipped as skipped:
        source.warnings.add(f"its caption was left out: {skipped.message}")
        return ""
