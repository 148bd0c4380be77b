"""Reading the SQLite files in which OpenCode and OpenClaw keep their sessions.

A session's path is its database's with its id added, as if it were a file in a folder.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from mempalace.errors import PalaceError
from mempalace.records import Json

_HEADER = b"SQLite format 3\0"
_OPENCODE_TABLES = {"session", "message", "part"}
_OPENCLAW_TABLES = {"session_windows", "transcript_events"}


def is_database(path: Path) -> bool:
    if path.suffix.lower() not in (".db", ".sqlite") or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def sessions(database: Path) -> list[Path]:
    """Oldest first."""
    with _opened(database) as (db, is_opencode):
        opencode = "SELECT id FROM session ORDER BY time_created"
        openclaw = "SELECT session_id FROM session_windows ORDER BY created_at"
        return [database / str(row[0]) for row in db.execute(opencode if is_opencode else openclaw)]


def rows(session: Path, until: int | None = None) -> Iterator[Json]:
    """A header, then what was begun before the instant `until`, in milliseconds since 1970."""
    with _opened(session.parent) as (db, is_opencode):
        read = _opencode_rows if is_opencode else _openclaw_rows
        yield from read(db, session.name, 2**62 if until is None else until)


def changed(database: Path) -> list[tuple[int, int]]:
    """Differs after each write. The newest of them are in the log beside the database."""
    files = (database, database.with_name(f"{database.name}-wal"))
    return [(stat.st_size, stat.st_mtime_ns) for file in files if file.exists() and (stat := file.stat()).st_size]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[sqlite3.Connection, bool]]:
    """With whether it is OpenCode's."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if not (tables >= _OPENCODE_TABLES or tables >= _OPENCLAW_TABLES):
                raise PalaceError("a database, but not of OpenCode's or OpenClaw's sessions")
            yield db, tables >= _OPENCODE_TABLES
    except sqlite3.Error as error:
        raise PalaceError(f"its database cannot be read: {error}") from None


def _opencode_rows(db: sqlite3.Connection, session: str, until: int) -> Iterator[Json]:
    """Shaped as `opencode export` gives them."""
    for folder, title, parent in db.execute(
        "SELECT directory, title, parent_id FROM session WHERE id = ?", [session]
    ):
        yield {"info": {"id": session, "directory": folder, "title": title, "parentID": parent}}
    parts = db.execute(
        """SELECT m.id, m.data, p.data FROM message m JOIN part p ON p.message_id = m.id
        WHERE m.session_id = ? AND m.time_created < ? ORDER BY m.time_created, m.id, p.id""",
        [session, until],
    )
    for (_, message), own in groupby(parts, lambda row: row[:2]):
        yield {"info": _parsed(message), "parts": [_parsed(row[2]) for row in own]}


def _openclaw_rows(db: sqlite3.Connection, session: str, until: int) -> Iterator[Json]:
    """As its JSONL files had them. The header gains the key, which says what kind of session it is."""
    import zstandard

    events = db.execute(
        """SELECT w.session_key, e.* FROM transcript_events e JOIN session_windows w USING (session_id)
        WHERE session_id = ? AND e.created_at < ? ORDER BY e.seq""",
        [session, until],
    )
    events.row_factory = sqlite3.Row
    for event in events:
        try:
            row = _parsed(event["event_json"] or zstandard.decompress(event["event_zstd"]))
        except zstandard.ZstdError as error:
            raise PalaceError(f"its database is damaged: {error}") from None
        yield row | {"sessionKey": event["session_key"]} if row.get("type") == "session" else row


def _parsed(text: str | bytes) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        raise PalaceError("its database has a row that is not JSON") from None
    return value if isinstance(value, dict) else {}
