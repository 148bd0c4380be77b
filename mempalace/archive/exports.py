"""The export format: a header, one JSON record a line, and a last line that counts them."""

import datetime as dt
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json

from mempalace import __version__
from mempalace.archive import pins
from mempalace.errors import PalaceError
from mempalace.files import private_opener
from mempalace.records import Drawer, Json, timestamp
from mempalace.store import artifacts, drawers, erasure, events, facts, names, projects, source_texts, tunnels
from mempalace.store.database import Database
from mempalace.store.scope import Scope
from mempalace.store.source_texts import SourceText

FORMAT, VERSION = "mempalace-export", 2
_LONGEST_HEADER = 4096
_PERIOD = re.compile(r"[0-9]{4}(-(0[1-9]|1[0-2]))?")

Complain = Callable[[str], None]
Outcome = Literal["added", "updated", "already_here", "forgotten", "other_wing", "refused"]
"""What an import made of a record."""


class Entry(NamedTuple):
    """A record that is still to be checked."""

    kind: str
    fields: Json
    where: str = ""


@dataclass(frozen=True)
class Revision:
    replaced_at: str
    content: str


@dataclass(frozen=True)
class RevisedDrawer(Drawer):
    revisions: tuple[Revision, ...] = ()
    source_text: SourceText | None = None


@dataclass(frozen=True)
class Mark:
    """An id that must stay gone."""

    id: str
    wing: str | None = None


def _drawers(db: Database, scope: Scope) -> Iterator[RevisedDrawer]:
    return (with_its_past(db, drawer) for drawer in drawers.in_written_order(db, scope))


def with_its_past(db: Database, drawer: Drawer) -> RevisedDrawer:
    revisions = tuple(Revision(*one) for one in drawers.revisions(db, drawer.drawer_id))
    source_text = source_texts.get(db, drawer.drawer_id)
    return RevisedDrawer(**vars(drawer), revisions=revisions, source_text=source_text)


# In the order of import: artifacts before the events that name them, and tombstones last, since what was
# forgotten may have been filed again on purpose.
KINDS: dict[str, Callable[[Database, Scope], Iterable[object]]] = {
    "drawer": _drawers,
    "pin": pins.every_pin,
    "tidied": pins.every_tidied,
    "name": names.everything,
    "fact": facts.everything,
    "project": projects.everything,
    "tunnel": tunnels.everything,
    "deleted_hallway": lambda db, scope: (
        Mark(*one) for one in tunnels.dismissed_hallways(db, scope).items()
    ),
    "artifact": artifacts.every,
    "event": events.every,
    "log_tombstone": lambda db, scope: (Mark(*one) for one in events.tombstones(db, scope)),
    "tombstone": lambda db, scope: (Mark(one.hex()) for one in erasure.tombstones(db, scope)),
}


def entries(db: Database, scope: Scope) -> Iterator[Entry]:
    """Streamed, so use it inside a snapshot."""
    for kind, every in KINDS.items():
        for number, record in enumerate(every(db, scope), 1):
            yield entry_of(kind, record, f"{kind} {number}")


def entry_of(kind: str, record: object, where: str = "") -> Entry:
    # An event's place in the log is its place in the export.
    fields = {name: value for name, value in vars(record).items() if name != "seq"}
    for name in ("source_text", "replaces"):
        if inner := fields.pop(name, None):
            fields[name] = vars(inner)
    return Entry(kind, fields, where)


def write(records: Iterable[Entry], path: Path) -> Counter[str]:
    """Write a new file, and read it back."""

    def line(kind: str, fields: Json) -> str:
        return json.dumps({"record": kind, **fields}, ensure_ascii=False, default=vars) + "\n"

    counts: Counter[str] = Counter()
    with open(path, "w", encoding="utf-8", newline="\n", opener=private_opener) as file:
        file.write(
            line("header", {"format": FORMAT, "version": VERSION, "by": __version__, "at": timestamp()})
        )
        for kind, fields, _ in records:
            file.write(line(kind, fields))
            counts[kind] += 1
        file.write(line("end", {"records": counts.total()}))
    problems: list[str] = []
    if Counter(entry.kind for entry in read(path, problems.append)) != counts or problems:
        raise PalaceError(
            f"The export does not read back as it was written. {' '.join(problems[:1])}".strip(),
            "Any earlier file is as it was. Check the disk, and run `mempalace doctor`.",
        )
    return counts


def holds_records(path: Path) -> bool:
    with suppress(PalaceError):
        return any(read(path, lambda problem: None))
    return False


def read(path: Path, complain: Complain) -> Iterator[Entry]:
    """A bad line costs only itself."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        # Only so much, since another kind of file may be one endless line.
        _check_header(path, file.read(_LONGEST_HEADER).lstrip().partition("\n")[0])
        file.seek(0)
        count, has_ended = 0, False
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            kind, fields = _parsed(line)
            has_ended = kind == "end"
            if kind == "header":  # several exports may have been joined
                _check_header(path, line)
                count = 0
            elif has_ended:
                if fields.get("records") != count:
                    complain(
                        f"line {number}: {fields.get('records')} records were exported, and {count} are here."
                    )
            else:
                count += 1
                if kind:
                    yield Entry(kind, fields, f"line {number}")
                else:
                    complain(f"line {number}: it is not a record in UTF-8 JSON.")
    if not has_ended:
        complain("The file lacks its last line, so it may have been cut short.")


def read_id(text: str) -> str:
    if not 0 < len(text) <= 512 or not text.isprintable():
        raise ValueError(f"{text[:40]!r} cannot be an id.")
    return text


def read_instant(text: str) -> str:
    return timestamp(read_time(text))


def read_time(text: str) -> dt.datetime:
    try:
        return dt.datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date like 2026-03-14 or 2026-03-14T09:30:00Z.") from None


def read_bound(text: str | None) -> str | None:
    if not text or _PERIOD.fullmatch(text):
        return text or None
    return read_instant(text) if ":" in text else str(read_time(text).date())


def _parsed(line: str) -> tuple[str, Json]:
    try:
        fields: Any = from_json(line.encode(), allow_inf_nan=False)
    except ValueError:
        return "", {}
    return (str(fields.pop("record", "")), fields) if isinstance(fields, dict) else ("", {})


def _check_header(path: Path, line: str) -> None:
    _, header = _parsed(line)
    if header.get("format") != FORMAT or not isinstance(header.get("version"), int | float):
        raise PalaceError(
            f"{path} does not begin with the header of an export, in UTF-8.",
            "Import takes an export, a backup or a MemPalace 3.x palace. For notes and chats, use `mempalace mine`.",
        )
    if header["version"] > VERSION:
        raise PalaceError(
            f"{path} is an export of version {header['version']}, and this mempalace reads up to {VERSION}.",
            "Upgrade mempalace.",
        )
