"""Numbered migrations. Format N is made by the files `migrations/NNN_*.sql`; released ones never change.

A migration adds tables, indexes and triggers, and alters none, so that an older palace can be read as it is.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

from mempalace import files
from mempalace.errors import DamagedError, PalaceError

FORMAT = 2
COPIES = "before-format-*.sqlite3"
"""In the palace's folder: the database as it was before each migration."""
_MIGRATIONS = Path(__file__).with_name("migrations")


def format_of(connection: sqlite3.Connection) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise PalaceError(
            f"This palace has format {found}, and this mempalace reads up to format {FORMAT}.",
            "Upgrade mempalace. Nothing was changed.",
        )
    return found


def migrate(connection: sqlite3.Connection, copy_to: Path | None = None) -> None:
    """Bring a database to the present format, wholly or not at all. A checked copy is first kept in `copy_to`."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if copy_to and 0 < format_of(connection) < FORMAT:
            _keep_copy(connection, copy_to)
        for step in range(format_of(connection) + 1, FORMAT + 1):
            for script in sorted(_MIGRATIONS.glob(f"{step:03}_*.sql")):
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {step}")


def stand_in(connection: sqlite3.Connection) -> None:
    """Let an older palace be read as it is: SQLite finds the tables that it lacks in an empty one."""
    connection.execute("ATTACH ':memory:' AS empty")
    connection.deserialize(empty_palace(), name="empty")
    connection.execute("PRAGMA query_only = ON")


@cache
def empty_palace() -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        migrate(connection)
        return connection.serialize()


@cache
def first_statements() -> dict[str, str]:
    """By name, what made each table, index, view and trigger that a palace of any format has."""
    with closing(sqlite3.connect(":memory:")) as connection:
        for script in sorted(_MIGRATIONS.glob("001_*.sql")):
            connection.executescript(script.read_text(encoding="utf-8"))
        # SQLite writes the others itself, in ways that may change.
        own = "name NOT GLOB 'sqlite_*' AND name NOT GLOB 'keywords_*'"
        return dict(connection.execute(f"SELECT name, sql FROM sqlite_master WHERE {own}"))


def _keep_copy(locked: sqlite3.Connection, folder: Path) -> None:
    """Through a second connection, while the first keeps writers out."""
    source = locked.execute("PRAGMA database_list").fetchone()[2]
    kept = folder / COPIES.replace("*", str(FORMAT))
    files.sweep_partials(folder)
    partial = files.partial_in(folder)
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(source)) as palace, closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            palace.backup(copy)
            if fault := _fault(copy):
                # A damaged index must not bar the writes by which `doctor --fix` mends it.
                copy.execute("REINDEX")
                fault = _fault(copy)
        if fault:
            raise DamagedError(
                f"The database is damaged, so it was not upgraded: {source} ({fault}).",
                "Nothing was changed. Run `mempalace doctor`. `mempalace restore` lists the backups.",
            )
        files.sync(partial)
        files.replace(partial, kept)
    finally:
        files.remove(partial)


def _fault(connection: sqlite3.Connection) -> str:
    # Not `quick_check`, which in SQLite 3.40 finds NULLs in sound tables WITHOUT ROWID.
    [said] = connection.execute("PRAGMA integrity_check(1)").fetchone()
    return "" if said == "ok" else str(said)


def _statements(script: Path) -> Iterator[str]:
    # `executescript` would commit the transaction first.
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
