"""Reading the SQLite files of MemPalace 3.x. Only copies of them are ever opened."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mempalace.errors import PalaceError
from mempalace.records import Json
from mempalace.store.backups import scratch_copy
from mempalace.store.database import Database

DRAWERS_FILE = "chroma.sqlite3"
# Closets are derived, and assets are only the vectors of media files.
_ROWS = """SELECT e.id, e.embedding_id FROM collections c
    JOIN segments s ON s.collection = c.id AND s.scope = 'METADATA' JOIN embeddings e ON e.segment_id = s.id
    WHERE c.name NOT LIKE '%closets' AND c.name NOT LIKE '%assets'"""
_VALUE = "coalesce(string_value, int_value, float_value, bool_value)"


@contextmanager
def opened(path: Path, scratch: Path) -> Iterator[sqlite3.Connection]:
    """A copy of it, made in `scratch`."""
    with scratch_copy(path, scratch) as copy, closing(sqlite3.connect(copy)) as connection:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")
        try:
            yield connection
        except sqlite3.DatabaseError as error:
            raise PalaceError(
                f"{path} cannot be read as a file of MemPalace 3.x: {error}.",
                "If 3.x still opens it, run its `repair` there and import again.",
            ) from error


def rows(chroma: sqlite3.Connection) -> Iterator[Json]:
    """Each row's metadata with its `id` and `text`. The chunks of one text come together, in order."""

    def field(key: str) -> str:
        return f"(SELECT {_VALUE} FROM embedding_metadata WHERE id = r.id AND key = '{key}')"

    whole = f"coalesce({field('parent_drawer_id')}, {field('parent_entry_id')}, {field('source_file')})"
    order = f"{whole}, {field('wing')}, {field('extract_mode')}, {field('chunk_index')}, r.id"
    for number, public_id in chroma.execute(f"SELECT * FROM ({_ROWS}) r ORDER BY {order}"):
        row = dict(
            map(tuple, chroma.execute(f"SELECT key, {_VALUE} FROM embedding_metadata WHERE id = ?", [number]))
        )
        yield row | {"id": public_id, "text": row.pop("chroma:document", None) or ""}


def triples(graph: sqlite3.Connection) -> list[Json]:
    spelling = "coalesce((SELECT name FROM entities WHERE id = t.{0}), t.{0}) AS {0}_name"
    sql = f"SELECT t.*, {spelling.format('subject')}, {spelling.format('object')} FROM triples t ORDER BY t.rowid"
    return [dict(row) for row in graph.execute(sql)]


def typed_entities(graph: sqlite3.Connection) -> list[Json]:
    return [
        dict(row) for row in graph.execute("SELECT name, type AS kind FROM entities WHERE type != 'unknown'")
    ]


def artifacts(log: sqlite3.Connection) -> Iterator[Json]:
    return map(dict, log.execute("SELECT * FROM artifacts ORDER BY rowid"))


def events(log: sqlite3.Connection) -> Iterator[Json]:
    named = "SELECT json_group_array(artifact_id) FROM event_artifacts WHERE event_id = e.id"
    for row in log.execute(f"SELECT e.*, ({named}) AS artifact_ids FROM events e ORDER BY e.rowid"):
        yield dict(row) | {"artifact_ids": json.loads(row["artifact_ids"])}


def note_imported(db: Database, folder: Path) -> None:
    db.execute("INSERT OR IGNORE INTO meta VALUES (?, '')", _key(db, folder))


def was_imported(db: Database, folder: Path) -> bool:
    return bool(db.value("SELECT 1 FROM meta WHERE key = ?", _key(db, folder)))


def _key(db: Database, folder: Path) -> str:
    # One that shares our folder moves with it.
    return f"imported {'.' if folder.resolve() == db.folder.resolve() else folder.resolve().as_uri()}"
