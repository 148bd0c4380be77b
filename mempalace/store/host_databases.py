"""Reading the SQLite files in which OpenCode and OpenClaw keep their sessions.

A session's path is its database's with its id added, as if it were a file in a folder.
Whatever is wrong with a database is raised as an `sqlite3.Error`.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from mempalace.records import Json
from mempalace.store import backups, connections

_OPENCODE_TABLES = {"session", "message", "part"}
_OPENCLAW_TABLES = {"session_windows", "transcript_events"}


def is_database(path: Path) -> bool:
    return path.suffix.lower() in (".db", ".sqlite") and backups.is_database(path)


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
    return [
        (stat.st_size, stat.st_mtime_ns) for file in files if file.exists() and (stat := file.stat()).st_size
    ]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[sqlite3.Connection, bool]]:
    """With whether it is OpenCode's."""
    with closing(connections.connect(path, "mode=ro")) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if not (tables >= _OPENCODE_TABLES or tables >= _OPENCLAW_TABLES):
            raise sqlite3.DatabaseError("it lacks OpenCode's and OpenClaw's tables")
        yield db, tables >= _OPENCODE_TABLES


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
    for event in events:
        try:
            row = _parsed(event["event_json"] or zstandard.decompress(event["event_zstd"]))
        except zstandard.ZstdError as error:
            raise sqlite3.DataError(f"a row is damaged ({error})") from None
        yield row | {"sessionKey": event["session_key"]} if row.get("type") == "session" else row


def _parsed(text: str | bytes) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        raise sqlite3.DataError("a row is not JSON") from None
    return value if isinstance(value, dict) else {}
