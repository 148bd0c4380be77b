"""Reads chat transcripts and exports. Imports and hooks share it, so they agree on what was filed."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol, cast

from mempalace.discovery import modules_of
from mempalace.ingest.skips import EMPTY, Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import roles
from mempalace.ingest.transcripts.exchanges import Exchange, group
from mempalace.ingest.transcripts.turns import Turn

_LONG_HEAD = 1000


class Format(Protocol):
    """What each module in `formats/` defines."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def turns(self, source: Source) -> Iterator[Turn]: ...


def format_of(source: Source) -> Format | None:
    formats = cast(list[Format], modules_of(f"{__name__}.formats"))
    return next((candidate for candidate in formats if candidate.recognises(source)), None)


def exchanges_in(source: Source) -> Iterator[Exchange]:
    found = format_of(source)
    if not found and source.shape == "rows":
        # A host may have come to open its files with many rows of a new kind.
        source.head = list(islice(source.records(), _LONG_HEAD))
        found = format_of(source)
    if not found and roles.recognises(source):
        found = cast(Format, roles)
    if found:
        return group(found.NAME, found.turns(source))
    raise Skipped(EMPTY if source.is_empty() else "not a known chat format")
