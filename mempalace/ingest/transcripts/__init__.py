"""Reads chat transcripts and exports. Imports and hooks share it, so they agree on what was filed."""

from collections.abc import Iterator
from typing import Protocol, cast

from mempalace.discovery import modules_of
from mempalace.ingest.skips import EMPTY, Skipped
from mempalace.ingest.transcripts.exchanges import Exchange, group
from mempalace.ingest.transcripts.source import Source
from mempalace.ingest.transcripts.turns import Turn


class Format(Protocol):
    """What each module in `formats/` defines."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def turns(self, source: Source) -> Iterator[Turn]: ...


def format_of(source: Source) -> Format | None:
    formats = cast(list[Format], modules_of(f"{__name__}.formats"))
    return next((candidate for candidate in formats if candidate.recognises(source)), None)


def exchanges_in(source: Source) -> Iterator[Exchange]:
    if found := format_of(source):
        return group(found.NAME, found.turns(source))
    raise Skipped(EMPTY if source.is_empty() else "not a known chat format")
