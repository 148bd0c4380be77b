"""Notion's "Markdown & CSV" zip, where each name ends in its page's id. Unpacked, its pages are plain notes."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from mempalace.ingest.notes import dated
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.records import Draft, timestamp

NAME = "notion"

_NAME = re.compile(r"(?P<title>.*) (?P<id>[0-9a-f]{32})(?P<all>_all)?\.(?P<kind>md|csv)")


def recognises(source: Source) -> bool:
    return bool(source.member and _NAME.fullmatch(source.name.name))


def drafts(source: Source, blank: Draft) -> Iterator[Draft]:
    name = _NAME.fullmatch(source.name.name)
    assert name and source.member
    if name["kind"] == "csv":
        stem, folder = f"{name['title']} {name['id']}", source.member.at.removesuffix(source.name.name)
        fuller = [f"{stem}/", f"{name['title']}/", *([] if name["all"] else [f"{stem}_all.csv"])]
        if any(zipfile.Path(source.member.root, folder + other).exists() for other in fuller):
            raise Skipped("a table whose rows are filed from their own pages, or from its `_all` copy")
    origin = f"{NAME}:{name['id']}.{name['kind']}"
    details = {**blank.details, "edited": timestamp(source.modified)}
    yield from dated(source, replace(blank, content=source.text(), origin=origin, details=details))
