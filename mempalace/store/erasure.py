"""Finding what holds some words, and getting deleted text out of the database's files."""

import secrets
import sqlite3
import time
from collections.abc import Iterator, Sequence

from mempalace.errors import PalaceError
from mempalace.records import name_key
from mempalace.store import catalogue_files, vectors
from mempalace.store.database import Database
from mempalace.store.scope import Scope

_WAIT_FOR_READERS_SECONDS = 20
_TRY_MILLISECONDS = 500


def drawers_with(db: Database, scope: Scope, terms: Sequence[str]) -> list[str]:
    """The ids of the drawers that have every one of these terms, in any of their passages."""
    visible, parameters = scope.condition()
    holders = (
        "SELECT drawer FROM keywords CROSS JOIN passages p ON p.id = keywords.rowid WHERE keywords MATCH ?"
    )
    sql = f"SELECT drawer_id FROM drawers d WHERE id IN ({' INTERSECT '.join([holders] * len(terms))})"
    return db.column(f"{sql} AND {visible} ORDER BY id", *(f'"{term}"' for term in terms), *parameters)


def texts(db: Database, scope: Scope) -> Iterator[sqlite3.Row]:
    """A drawer's id, its text with its closet, and what no index holds: its labels, or one revision.

    Use it inside a snapshot.
    """
    visible, parameters = scope.condition()
    sql = f"""SELECT drawer_id, content || ' ' || coalesce(c.lines, ''),
        printf('%s %s %s %s %s %s', wing_name, room_name, added_by, source_file, tags, details)
        FROM named_drawers d LEFT JOIN closets c ON c.drawer = d.id WHERE {visible}
        UNION ALL SELECT drawer_id, '', r.content FROM revisions r CROSS JOIN drawers d ON d.id = r.drawer
        WHERE {visible}"""
    return db.stream(sql, *parameters, *parameters)


def source_files(db: Database, scope: Scope) -> list[str]:
    visible, parameters = scope.condition()
    sql = f"SELECT DISTINCT source_file FROM drawers d WHERE source_file IS NOT NULL AND {visible} ORDER BY 1"
    return db.column(sql, *parameters)


def names_on_record(db: Database) -> list[sqlite3.Row]:
    """What the palace's own bookkeeping holds that someone chose: each kind of record, and a name in it."""
    return db.rows(
        """SELECT 'write_log', actor FROM writes UNION SELECT 'write_log', wing FROM writes WHERE wing NOT NULL
        UNION SELECT 'log_tombstone', wing FROM tombstones WHERE wing NOT NULL
        UNION SELECT 'token', name || ' ' || wings FROM tokens UNION SELECT 'peer', url FROM peers"""
    )


def delete_revision(db: Database, drawer_id: str, content: str) -> None:
    sql = "DELETE FROM revisions WHERE drawer = (SELECT id FROM drawers WHERE drawer_id = ?) AND content = ?"
    db.execute(sql, drawer_id, content)


def rewrite_revision(db: Database, drawer_id: str, content: str, shortened: str) -> None:
    whose = "drawer = (SELECT id FROM drawers WHERE drawer_id = ?)"
    db.execute(
        f"UPDATE revisions SET content = ? WHERE {whose} AND content = ?", shortened, drawer_id, content
    )


def blank_event(db: Database, event_id: str) -> None:
    """Leave only what its task's state is worked out from."""
    db.execute(
        """UPDATE events SET body = '', topic = NULL, branch = NULL, metadata = iif(
            json_type(metadata, '$.lease_seconds') = 'integer',
            json_object('lease_seconds', json_extract(metadata, '$.lease_seconds')), '{}'
        ) WHERE id = ?""",
        event_id,
    )


def tombstones(db: Database, scope: Scope) -> list[bytes]:
    """They belong to no wing."""
    return db.column("SELECT digest FROM forgotten") if scope.allows(None) else []


def has_tombstone(db: Database, digest: bytes) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten WHERE digest = ?", digest))


def has_tombstones(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten"))


def unname_wing(db: Database, wing: str) -> None:
    """Take a wing's name out of the write log. The ids of MemPalace 3.x spell it too, before their hash."""
    sql = "UPDATE writes SET wing = NULL, target = iif(instr(lower(target), ?1), substr(target, -12), target)"
    db.execute(f"{sql} WHERE wing = ?1", name_key(wing))


def begin(db: Database) -> None:
    """Call it in the transaction that deletes, so that a crash cannot leave traces unnoticed."""
    db.execute("INSERT OR REPLACE INTO meta VALUES ('erasing', ?)", secrets.token_hex(8))
    if db.value("SELECT 1 FROM removals"):
        vectors.schedule_compaction(db)


def unfinished(db: Database) -> str | None:
    mark: str | None = db.value("SELECT value FROM meta WHERE key = 'erasing'")
    return mark


def finish(db: Database) -> None:
    """Write the database afresh, while others have it open. It takes time in proportion to the palace."""
    mark = unfinished(db)
    catalogue_files.erase(db)
    # FTS5 keeps deleted terms until they are merged away, and `optimize` does not always do so.
    rebuild_keywords(db)
    with db.maintenance() as connection:
        # `secure_delete` misses the old copies that a row leaves behind when it moves between pages.
        connection.execute("VACUUM")
    deadline = time.monotonic() + _WAIT_FOR_READERS_SECONDS
    while not _emptied_wal(db):
        if time.monotonic() > deadline:
            raise PalaceError(
                "Another program is in the middle of a long read, such as an export.", "Let it end."
            )
        time.sleep(0.2)
    db.execute("DELETE FROM meta WHERE key = 'erasing' AND value = ?", mark)


def rebuild_keywords(db: Database) -> None:
    db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def _emptied_wal(db: Database) -> bool:
    """Writers are held up while this waits for readers, so it waits only briefly."""
    with db.maintenance() as connection:
        patience = db.value("PRAGMA busy_timeout")
        connection.execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
        try:
            return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            connection.execute(f"PRAGMA busy_timeout = {patience}")
