"""The text of a file: as it stands, or extracted by the module here that names its suffix."""

from functools import cache
from pathlib import Path
from typing import Protocol, cast

from mempalace.discovery import modules_of
from mempalace.files import decode
from mempalace.ingest.media import media_kind
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source

_BLANK_BYTES = 4096  # Larger files are not opened just to see whether they are all white space.


class Document(Protocol):
    """What each module here defines."""

    SUFFIX: str

    def text(self, source: Source) -> str: ...


@cache
def readers() -> dict[str, Document]:
    return {reader.SUFFIX: reader for reader in cast(list[Document], modules_of(__name__))}


def text_of(source: Source) -> str:
    if not (reader := readers().get(source.name.suffix.lower())):
        return source.text()
    try:
        return reader.text(source)
    except Skipped:
        raise
    except Exception as error:  # On a damaged file, parsers raise almost anything.
        raise Skipped("a damaged or encrypted document") from error


def is_blank(path: Path) -> bool:
    """Whether a file has no text left. A media file is filed for its name, and so is never blank."""
    if media_kind(path) or not path.is_file() or path.stat().st_size > _BLANK_BYTES:
        return False
    return not decode(path.read_bytes()).strip()
