"""One file of a project, or one daily note, as drafts."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

from mempalace.ingest import media
from mempalace.ingest.dating import stated_day
from mempalace.ingest.documents import text_of
from mempalace.ingest.journals import by_day
from mempalace.ingest.parts import in_parts
from mempalace.ingest.skips import EMPTY, Skipped
from mempalace.language.dates.spans import Order
from mempalace.records import DateSource, Draft

# In code, `#` starts a comment and no heading.
_NOTES = (".md", ".markdown", ".txt")


def file_drafts(
    path: Path, *, wing: str, added_by: str, order: Order | None, warnings: set[str]
) -> Iterator[Draft]:
    kind = media.media_kind(path)
    taken = media.taken_at(path) if kind == "image" else None
    if kind:
        text = media.descriptor(kind, f"{path.parent.name}/{path.name}", taken, _caption(path, warnings))
    elif not (text := text_of(path, warnings)).strip():
        raise Skipped(EMPTY)
    modified = dt.datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    stated: tuple[dt.date, DateSource] | None
    stated = (taken.date(), "timestamp") if taken else stated_day(path, text, order, warnings)
    day, date_source = stated or (modified.date(), "mtime")
    draft = Draft(
        wing=wing,
        content=text,
        date=day,
        date_source=date_source,
        kind="media" if kind else "file",
        source_file=str(path),
        added_by=added_by,
        said_at=taken,
        origin=f"file:{path}",
        details={"media": kind} if kind else {},
    )
    may_be_journal = not stated and path.suffix.lower() in _NOTES
    return (part for one in (by_day(draft, order) if may_be_journal else [draft]) for part in in_parts(one))


def _caption(path: Path, warnings: set[str]) -> str:
    file = media.caption_file(path)
    try:
        return text_of(file, warnings) if file else ""
    except Skipped as skipped:
        warnings.add(f"its caption was left out, since it is {skipped.message}")
        return ""
