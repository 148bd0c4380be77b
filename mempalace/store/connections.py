"""Open connections, and the file under them, which a user may replace, move, empty or delete at any time.

SQLite notices none of that: it goes on with the file that it opened, and would lay that file's write-ahead log
over whatever takes its place. So a connection is checked before each use, and kept only while calls keep coming.
"""

import os
import shutil
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from mempalace import files

if TYPE_CHECKING:
    from filelock import BaseFileLock

_BUSY_SECONDS = 60
_MOST_IDLE = 8
_IDLE_SECONDS, _GLANCE_SECONDS, _COPYING_SECONDS = 1.0, 0.1, 0.2


class Files(NamedTuple):
    """Which files stand at the database's path. None for one that is missing."""

    database: tuple[int, int] | None
    log: tuple[int, int] | None
    is_empty: bool
    written: int

    @classmethod
    def at(cls, path: Path) -> "Files":
        database, log = _status(path), _status(f"{path}-wal")
        return cls(
            database and (database.st_dev, database.st_ino),
            log and (log.st_dev, log.st_ino),
            bool(database and not database.st_size),
            database.st_mtime_ns if database else 0,
        )

    def are(self, other: "Files") -> bool:
        return (self.database, self.log) == (other.database, other.log)


class Connection(sqlite3.Connection):
    files: Files | None = None
    """What it has open. None for the empty palace in memory."""
    is_stale = False
    is_passing = False
    """It would not see a later write, so it serves one use."""
    stands_in_for: int | None = None
    """The older format for which it shows empty tables, or 0 for no palace at all. It cannot write."""


def connect(path: PurePath | None, options: str = "", *, is_passing: bool = False) -> Connection:
    """With no path, to a database in memory."""
    connection = sqlite3.connect(
        uri(path, options) if path else ":memory:",
        uri=True,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Connection,
    )
    connection.is_passing = is_passing
    connection.row_factory = sqlite3.Row
    try:
        # fullfsync: on macOS a plain fsync stops at the drive's cache. secure_delete: `forget` relies on it.
        for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()  # or Windows would refuse to move a damaged file aside
        raise
    return connection


def uri(path: PurePath, options: str) -> str:
    # Not `as_uri`, which turns the server of a Windows share into a host, and SQLite refuses those.
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


def creation_lock(path: Path) -> "BaseFileLock":
    """For whoever puts a database at this path, or takes its log away."""
    from filelock import FileLock

    return FileLock(path.with_name("create.lock"), mode=0o600)


def remove_log(path: Path) -> None:
    for ending in ("-wal", "-shm"):
        files.remove(Path(f"{path}{ending}"))


class Continuity:
    """Whether the database at a path goes on from the one that this process saw there last."""

    def __init__(self) -> None:
        self.breaks = 0
        self._file: tuple[int, int] | None = None
        self._last_write: tuple[int, str] | None = None

    def opened(self, connection: Connection) -> None:
        # The write tells an older copy that was laid over the file, or that was given its number.
        file = connection.files and connection.files.database
        last, sql = self._last_write, "SELECT 1 FROM writes WHERE id = ? AND at = ?"
        if file != self._file or (last and not connection.execute(sql, last).fetchone()):
            self.breaks += 1
            self._file, self._last_write = file, None

    def closing(self, connection: Connection) -> None:
        if last := connection.execute("SELECT id, at FROM writes ORDER BY id DESC LIMIT 1").fetchone():
            self._last_write = (last[0], last[1])


@cache
def continuity(path: Path) -> Continuity:
    return Continuity()


class Pool:
    """Idle connections. They are closed after a second, so a palace at rest is one file that no one has open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Connection] = []
        self._last_use = 0.0
        self._watcher: threading.Thread | None = None
        self._changing = threading.Lock()
        self._closing = threading.RLock()

    def is_current(self, connection: Connection) -> bool:
        """Whether its file is still the one at the path. Only for the thread that has the connection."""
        if connection.files and not connection.is_stale and (now := Files.at(self._path)) != connection.files:
            connection.is_stale = (
                now.is_empty or not now.are(connection.files) or self._was_overwritten(connection)
            )
            if not connection.is_stale:
                connection.files = now
        return not connection.is_stale

    def take(self, *, writing: bool) -> Connection | None:
        """None if a new one must be opened, which it is then safe to do."""
        with self._closing:
            with self._changing:
                connection = self._idle.pop() if self._idle else None
            if connection is None or (self.is_current(connection) and self._serves(connection, writing)):
                return connection
            self._close(connection)
            self.close()
            return None

    def give_back(self, connection: Connection) -> None:
        if connection.is_passing or len(self._idle) >= _MOST_IDLE:
            self._close(connection)
            return
        with self._changing:
            self._idle.append(connection)
            self._last_use = time.monotonic()
            if self._watcher is None:
                self._watcher = threading.Thread(target=self._watch, name="idle connections", daemon=True)
                self._watcher.start()

    def close(self) -> None:
        with self._closing:
            with self._changing:
                idle, self._idle = self._idle, []
            for connection in idle:
                self._close(connection, empty_log=bool(connection.total_changes))

    def _watch(self) -> None:
        while True:
            time.sleep(_GLANCE_SECONDS)
            with self._changing:
                if not self._idle:
                    self._watcher = None
                    return
                had = self._idle[0].files
            if time.monotonic() > self._last_use + _IDLE_SECONDS or (had and Files.at(self._path) != had):
                self.close()

    def _serves(self, connection: Connection, writing: bool) -> bool:
        """A stand-in serves reads, until any process creates or migrates the palace."""
        if connection.stands_in_for is None:
            return True
        if writing:
            return False
        if connection.files is None:
            continuity(self._path).opened(connection)  # a palace may have come and gone since its last use
            return _status(self._path) is None
        with suppress(sqlite3.Error):
            return bool(connection.execute("PRAGMA user_version").fetchone()[0] == connection.stands_in_for)
        return False

    def _close(self, connection: Connection, *, empty_log: bool = False) -> None:
        with suppress(sqlite3.Error, OSError):
            if not self.is_current(connection):
                self._part_from_path(connection)
            elif connection.files:
                continuity(self._path).closing(connection)
                if empty_log:  # the last to close would do it, unless that one is read-only
                    _checkpoint(connection)
        connection.close()

    def _was_overwritten(self, connection: Connection) -> bool:
        """The schema's version only rises, and reaches the file by way of the log. A backup's is far ahead."""
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(uri(self._path, "immutable=1"), uri=True)) as file,
        ):
            [in_file], [in_log] = (
                one.execute("PRAGMA schema_version").fetchone() for one in (file, connection)
            )
            return bool(in_file > in_log)
        return False

    def _part_from_path(self, stale: Connection) -> None:
        """Leave the last writes with the file that they were made to, and none of them at the path."""
        had = stale.files
        assert had
        if Files.at(self._path).are(had):
            with creation_lock(self._path):
                if Files.at(self._path).are(had):
                    _renew(self._path, stale)
        if sys.platform == "win32":  # where an open file cannot have left its path
            return
        with suppress(sqlite3.Error):
            _checkpoint(stale)
        if had.log and Files.at(self._path).log == had.log:
            with creation_lock(self._path):
                if Files.at(self._path).log == had.log:
                    remove_log(self._path)


def _renew(path: Path, stale: Connection) -> None:
    """Put what was written over the database into a file of its own, beyond the old connections' reach."""
    seen = None
    while seen != (seen := Files.at(path).written):  # until the copying has ended
        time.sleep(_COPYING_SECONDS)
    partial = files.partial_in(path.parent)
    try:
        partial.touch(0o600)
        shutil.copyfile(path, partial)
        files.sync(partial)
        if sys.platform == "win32":
            # No open file can be replaced there. So the old log is emptied into it, and then written over.
            continuity(path).breaks += 1
            with suppress(sqlite3.Error):
                stale.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            shutil.copyfile(partial, path)
            files.sync(path)
        else:
            remove_log(path)
            files.replace(partial, path)
    finally:
        files.remove(partial)


def _checkpoint(connection: Connection) -> None:
    connection.execute("PRAGMA busy_timeout = 0")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _status(path: Path | str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116 (quicker, and it is done for every call)
    except OSError:
        return None
