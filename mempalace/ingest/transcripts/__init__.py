"""Reads chat transcripts and exports. Imports and hooks share it, so they agree on what was filed."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from typing import Protocol, cast

from mempalace.ingest.skips import Skipped
from mempalace.ingest.transcripts import formats
from mempalace.ingest.transcripts.exchanges import Exchange, group
from mempalace.ingest.transcripts.source import Source
from mempalace.ingest.transcripts.turns import Turn


class Format(Protocol):
    """What each module in `formats/` defines."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def turns(self, source: Source) -> Iterator[Turn]: ...


@cache
def known_formats() -> list[Format]:
    names = [f"{formats.__name__}.{module.name}" for module in pkgutil.iter_modules(formats.__path__)]
    return [cast(Format, importlib.import_module(name)) for name in names]


def exchanges_in(source: Source) -> Iterator[Exchange]:
    for candidate in known_formats():
        if candidate.recognises(source):
            return group(candidate.NAME, candidate.turns(source))
    raise Skipped("empty" if source.is_empty() else "not a known chat format")
