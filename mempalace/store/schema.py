"""Numbered migrations. Format N is made by the files `migrations/NNN_*.sql`; released ones never change."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from mempalace.errors import PalaceError

FORMAT = 1
_MIGRATIONS = Path(__file__).with_name("migrations")


def format_of(connection: sqlite3.Connection) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise PalaceError(
            f"This palace has format {found}, and this mempalace reads up to format {FORMAT}.",
            "Upgrade mempalace. Nothing was changed.",
        )
    return found


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database to the present format, wholly or not at all."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for step in range(format_of(connection) + 1, FORMAT + 1):
            for script in sorted(_MIGRATIONS.glob(f"{step:03}_*.sql")):
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {step}")


def _statements(script: Path) -> Iterator[str]:
    # `executescript` would commit the transaction first.
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
