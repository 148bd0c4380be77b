"""What other apps export: files whose entries each have their own day, and an id that later exports keep."""

from collections.abc import Iterator
from typing import Protocol, cast

from mempalace.discovery import modules_of
from mempalace.ingest.source import Source
from mempalace.records import Draft


class Export(Protocol):
    """What each module here defines."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def drafts(self, source: Source, blank: Draft) -> Iterator[Draft]:
        """Each is `blank` with an entry's text, day and origin. Name what is left out in `source.skipped`."""


def export_of(source: Source) -> Export | None:
    exports = cast(list[Export], modules_of(__name__))
    return next((export for export in exports if export.recognises(source)), None)
