"""Whole copies of the database: making one, opening one, and putting one back."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mempalace.errors import DamagedError, PalaceError
from mempalace.files import private_folder
from mempalace.store import health, vectors
from mempalace.store.database import FILE_NAME, Database

SIGNATURE = b"SQLite format 3\0"


def write(db: Database, empty_file: Path) -> None:
    """One snapshot, in a file that needs no WAL beside it. Writers are not held up."""
    db.rows("VACUUM INTO ?", str(empty_file))
    with closing(sqlite3.connect(empty_file)) as copy:
        copy.execute("PRAGMA journal_mode = WAL")  # so that it also works when copied into place by hand


@contextmanager
def scratch_copy(source: Path) -> Iterator[Path]:
    """A copy of a SQLite file to work on, since even a read-only connection writes beside its database."""

    def stamps() -> dict[str, tuple[int, int]]:
        files = {end: Path(f"{source}{end}") for end in ("", "-wal", "-journal")}
        return {end: (f.stat().st_size, f.stat().st_mtime_ns) for end, f in files.items() if f.exists()}

    with tempfile.TemporaryDirectory(prefix="mempalace-") as folder:
        before = stamps()
        for end in before:
            shutil.copyfile(f"{source}{end}", Path(folder, f"{FILE_NAME}{end}"))
        if stamps() != before:
            raise PalaceError(f"{source} is being written.", "Close the programs that use it, and try again.")
        yield Path(folder, FILE_NAME)


@contextmanager
def opened(backup: Path) -> Iterator[Database]:
    """A checked copy of a backup."""
    with scratch_copy(backup) as copy, closing(Database(copy.parent, is_scratch=True)) as db:
        try:
            problems = health.damage(db) if _is_palace(copy) else ["it is not one that `backup` made"]
        except sqlite3.DatabaseError:
            problems = ["it is damaged, or is not a database"]
        if problems:
            raise PalaceError(
                f"{backup} cannot serve as a backup: {problems[0]}.",
                "Nothing was changed. An export is read by `mempalace import`.",
            )
        yield db


def restore(db: Database, backup: Database) -> Path | None:
    """Replace everything in one transaction, which open servers follow. Gives where a damaged file went."""
    with backup.transaction():
        vectors.schedule_compaction(backup)
        # Or its next events would repeat the numbers of those that it made after the backup.
        backup.execute("UPDATE meta SET value = 'rep_' || lower(hex(randomblob(16))) WHERE key = 'replica'")
        backup.execute("DELETE FROM peers")
    try:
        _overwrite(db, backup)
    except DamagedError:
        aside = _set_aside(db)
        _overwrite(db, backup)
        return aside
    return None


def _overwrite(db: Database, backup: Database) -> None:
    with db.maintenance() as target:
        _keep_tokens_and_numbers(db, backup)
        with closing(sqlite3.connect(backup.path)) as source:
            source.backup(target)


def _is_palace(copy: Path) -> bool:
    with closing(sqlite3.connect(copy)) as connection:
        return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'shelves'").fetchone())


def _keep_tokens_and_numbers(db: Database, backup: Database) -> None:
    """A revoked token must not come back, and what other processes know by number must not change meaning."""
    backup.execute("DELETE FROM tokens")
    for token in db.rows("SELECT * FROM tokens"):
        backup.execute(f"INSERT INTO tokens VALUES ({', '.join('?' * len(token))})", *token)
    for name, last in db.rows("SELECT name, seq FROM sqlite_sequence"):
        if not backup.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", last, name):
            backup.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", name, last)


def _set_aside(db: Database) -> Path:
    db.close()
    aside = private_folder(db.folder / time.strftime("damaged-%Y%m%d-%H%M%S"))
    for file in db.folder.glob(f"{FILE_NAME}*"):
        file.rename(aside / file.name)
    return aside
