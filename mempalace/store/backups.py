"""Whole copies of the database: making one, opening one, and putting one back."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mempalace import files
from mempalace.errors import DamagedError, PalaceError
from mempalace.store import backup_folders, erasure, health, vectors
from mempalace.store.database import FILE_NAME, REPAIR, Database

_SIGNATURE, _COMPRESSED = b"SQLite format 3\0", b"\x28\xb5\x2f\xfd"
_NONE_MADE = "No backup was made, and earlier ones are as they were."
_STEPS_BETWEEN_LOOKS = 100_000


def is_database(path: Path) -> bool:
    """Plain, or compressed with Zstandard."""
    return _starts_with(path, _SIGNATURE, _COMPRESSED)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Not among the system's temporary files, where what a kill left behind would never be looked for."""
    files.sweep_partials(parent)
    folder = files.private_folder(files.partial_in(parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write(db: Database, folder: Path, is_wanted: Callable[[], bool] = lambda: True) -> Path:
    """One checked snapshot, as one file in an empty folder. Writers are not held up."""
    path = folder / FILE_NAME
    path.touch(0o600)
    db.close()  # a connection that has read the file before would check its cache
    with db.connection() as source:
        source.set_progress_handler(lambda: not is_wanted(), _STEPS_BETWEEN_LOOKS)
        is_query_only = db.value("PRAGMA query_only")
        try:
            health.require_sound(db, _NONE_MADE)
            # An older palace is read under this guard, which also forbids writing a copy.
            source.execute("PRAGMA query_only = OFF")
            source.execute("VACUUM INTO ?", [str(path)])
        finally:
            source.set_progress_handler(None, 0)
            source.execute(f"PRAGMA query_only = {is_query_only}")
    # It also works when it is copied into place by hand: the index is then rebuilt, and no process's cache fits.
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("PRAGMA journal_mode = WAL")
        copy.execute("UPDATE meta SET value = lower(hex(randomblob(8))) WHERE key = 'epoch'")
        # By this a process knows that the backup was copied over the file that it has open.
        [version] = copy.execute("PRAGMA schema_version").fetchone()
        copy.execute(f"PRAGMA schema_version = {version + 10_000}")
    with closing(Database(folder, is_scratch=True)) as written:
        if erasure.unfinished(written):  # its keywords may still hold the forgotten words
            erasure.finish(written)
        if faults := _faults(written):
            raise DamagedError(
                f"The copy of {db.path} is not sound: {health.summary(faults)}.",
                f"{_NONE_MADE} {REPAIR}",
            )
    return path


def compress(plain: Path, packed: Path) -> None:
    """And unpack it again, against its checksum."""
    import zstandard

    with plain.open("rb") as source, open(packed, "wb", opener=files.private_opener) as target:
        zstandard.ZstdCompressor(write_checksum=True).copy_stream(source, target)
    size = plain.stat().st_size
    _unpack(packed, plain)
    if plain.stat().st_size != size:
        raise PalaceError(f"{packed} does not read back as it was written.", "Check that disk.")


@contextmanager
def scratch_copy(source: Path, parent: Path) -> Iterator[Path]:
    """A copy of a SQLite file to work on, since even a read-only connection writes beside its database."""

    def stamps() -> dict[str, tuple[int, int]]:
        parts = {end: Path(f"{source}{end}") for end in ("", "-wal", "-journal")}
        return {end: (f.stat().st_size, f.stat().st_mtime_ns) for end, f in parts.items() if f.exists()}

    copy = _unpack if _starts_with(source, _COMPRESSED) else shutil.copyfile
    with scratch_folder(parent) as folder:
        before = stamps()
        for end in before:
            with suppress(FileNotFoundError):  # the stamps then differ
                copy(Path(f"{source}{end}"), folder / f"{FILE_NAME}{end}")
        if stamps() != before:
            raise PalaceError(f"{source} is being written.", "Close the programs that use it, and try again.")
        yield folder / FILE_NAME


@contextmanager
def opened(backup: Path, parent: Path) -> Iterator[Database]:
    """A checked copy of a backup, made in `parent`."""
    with scratch_copy(backup, parent) as copy, closing(Database(copy.parent, is_scratch=True)) as db:
        if faults := health.damage(db):
            raise _unfit(backup, health.summary(faults))
        yield db


def restore(db: Database, backup: Database) -> Path | None:
    """Replace everything in one transaction, which open servers follow. Gives where a damaged file went."""
    with backup.transaction():
        vectors.schedule_compaction(backup)
        # Or its next events would repeat the numbers of those that it made after the backup.
        backup.execute("UPDATE meta SET value = 'rep_' || lower(hex(randomblob(16))) WHERE key = 'replica'")
        backup.execute("DELETE FROM peers")
    try:
        with health.blaming_damage(db):
            _overwrite(db, backup)
    except DamagedError:
        aside = _set_aside(db)
        _overwrite(db, backup)
        return aside
    return None


def _overwrite(db: Database, backup: Database) -> None:
    with db.maintenance() as target:
        with backup.transaction():
            _keep_what_stays(db, backup)
        with closing(sqlite3.connect(backup.path)) as source:
            source.backup(target)


def _faults(copy: Database) -> list[str]:
    if faults := health.damage(copy):
        return faults
    # Checking the keywords takes a write, which would migrate a copy of an older palace.
    with closing(sqlite3.connect(copy.path, isolation_level=None)) as connection:
        try:
            connection.execute(health.CHECK_KEYWORDS)
        except sqlite3.DatabaseError:
            return ["its keywords do not agree with its text"]
    return []


def _starts_with(path: Path, *signatures: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)).startswith(signatures)


def _unpack(packed: Path, plain: Path) -> None:
    import zstandard

    with packed.open("rb") as source, open(plain, "wb", opener=files.private_opener) as target:
        try:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        except zstandard.ZstdError as error:
            raise _unfit(packed, str(error)) from None


def _unfit(backup: Path, cause: str) -> PalaceError:
    return PalaceError(
        f"{backup} cannot serve as a backup: it is damaged, or is no palace ({cause}).",
        "Nothing was changed. `mempalace restore` lists the automatic backups.",
    )


def _keep_what_stays(db: Database, backup: Database) -> None:
    """A revoked token must not come back, and what other processes know by number must not change meaning."""
    for table in ("tokens", "grants"):
        backup.execute(f"DELETE FROM {table}")
        for row in db.rows(f"SELECT * FROM {table}"):
            backup.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
    for name, last in db.rows("SELECT name, seq FROM sqlite_sequence"):
        if not backup.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", last, name):
            backup.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", name, last)
    for key, owner in db.rows("SELECT key, value FROM meta WHERE key GLOB ?", f"{backup_folders.PREFIX}*"):
        backup.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, owner)


def _set_aside(db: Database) -> Path:
    db.close()
    aside = files.private_folder(db.folder / time.strftime("damaged-%Y%m%d-%H%M%S"))
    for file in db.folder.glob(f"{FILE_NAME}*"):
        files.replace(file, aside / file.name)
    return aside
