"""Connections and transactions on the palace's one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from mempalace.errors import DamagedError, PalaceError
from mempalace.files import private_folder
from mempalace.store import schema

FILE_NAME = "palace.sqlite3"
_BUSY_SECONDS = 60
_IDLE_CONNECTIONS = 8
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
_REMEDIES = {
    sqlite3.SQLITE_FULL: ("The disk is full", "Free some space and try again. Nothing was lost."),
    sqlite3.SQLITE_IOERR: ("The disk failed or is full", "Check its free space. Nothing filed was lost."),
    sqlite3.SQLITE_READONLY: (
        "The palace is read-only",
        "Check its folder's permissions. Nothing was changed.",
    ),
    sqlite3.SQLITE_CANTOPEN: ("The palace cannot be opened", "Check its path and its folder's permissions."),
    sqlite3.SQLITE_BUSY: ("Another program has locked the palace", "Try again. Nothing was changed."),
    sqlite3.SQLITE_CORRUPT: (
        "The database is damaged",
        "Run `mempalace doctor`, or `mempalace restore` a backup.",
    ),
    sqlite3.SQLITE_NOTADB: (
        "This is not a palace's database",
        "Check the path, or `mempalace restore` a backup.",
    ),
}


def listed(values: Iterable[object]) -> str:
    """Any number of values as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))


class _Connection(sqlite3.Connection):
    is_passing = False
    """It would not see a later write or migration, so it serves one use."""


class Database:
    """Safe to share between threads. Until the first write creates the file, it reads as empty."""

    def __init__(self, folder: Path, *, read_only: bool = False, is_scratch: bool = False) -> None:
        """A scratch database is itself a copy, so none is kept when it is migrated."""
        self._is_scratch = is_scratch
        self.folder = folder
        self.path = folder / FILE_NAME
        self.read_only = read_only
        self._idle: list[_Connection] = []
        self._thread = threading.local()
        # Threads queue here, since SQLite's own wait sleeps and polls.
        self._writer = threading.RLock()

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def stream(self, sql: str, *parameters: object) -> Iterator[sqlite3.Row]:
        """Rows one at a time. Use it inside a `snapshot`."""
        with self.connection() as connection:
            cursor = connection.execute(sql, parameters)
        yield from cursor

    def execute(self, sql: str, *parameters: object) -> int:
        """Make a change, and return how many rows it touched."""
        with self.transaction() as connection:
            return connection.execute(sql, parameters).rowcount

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction() as connection:
            connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One durable change. An inner transaction joins the outer one."""
        with self.maintenance() as connection, _begun(connection, "IMMEDIATE"):
            yield connection

    @contextmanager
    def maintenance(self) -> Iterator[sqlite3.Connection]:
        """The writer's connection outside a transaction, which `VACUUM` and a restore need."""
        with self._writer, self.connection(create=True) as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Reads that agree with each other, whatever others write meanwhile. Do not write inside one."""
        with self.connection() as connection, _begun(connection, "DEFERRED"):
            yield connection

    @contextmanager
    def connection(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """The connection that this thread already holds, or else one lent for the block."""
        if held := getattr(self._thread, "connection", None):
            yield held
            return
        try:
            with self._lent(create) as connection:
                self._thread.connection = connection
                yield connection
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in _REMEDIES:
                raise
            kind = DamagedError if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else PalaceError
            cause, remedy = _REMEDIES[code]
            raise kind(f"{cause}: {self.path} ({error}).", remedy) from error
        finally:
            self._thread.connection = None

    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def upgrade(self) -> None:
        """Migrate now. Otherwise the first write does, and reads take the palace as it is."""
        if self.format() < schema.FORMAT:
            with self.maintenance():
                pass

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _lent(self, create: bool) -> Iterator[_Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._open(create and not self.read_only) or _empty_palace()
        try:
            yield connection
        finally:
            if not connection.is_passing and len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(connection)
            else:
                connection.close()

    def _open(self, create: bool) -> _Connection | None:
        try:
            if not self.path.exists():
                if not create:
                    return None
                # SQLite gives its WAL the permissions of this file.
                private_folder(self.folder).joinpath(FILE_NAME).touch(0o600)
            with ExitStack() as unless_ready:
                connection = unless_ready.enter_context(closing(self._connect_file(create)))
                found = schema.format_of(connection)
                if found == 0 and not create:
                    return None
                if found < schema.FORMAT and create:
                    self._migrate(connection)
                elif found < schema.FORMAT:
                    schema.stand_in(connection)
                    connection.is_passing = True
                unless_ready.pop_all()
                return connection
        except OSError as error:
            raise PalaceError(
                f"The palace cannot be opened at {self.folder}: {error.strerror}.",
                "Choose a folder that you can write to, with --palace.",
            ) from error

    def _connect_file(self, writing: bool) -> _Connection:
        try:
            return _connect(f"{self.path.as_uri()}?mode={'ro' if self.read_only else 'rw'}")
        except sqlite3.OperationalError as error:
            # A read-only folder or a full disk has no room for SQLite's WAL files. While they are empty, all is here.
            wal = Path(f"{self.path}-wal")
            if (
                writing
                or error.sqlite_errorcode & 0xFF not in _UNWRITABLE
                or (wal.exists() and wal.stat().st_size)
            ):
                raise
        return _connect(f"{self.path.as_uri()}?immutable=1", is_passing=True)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        from filelock import FileLock

        # Changing the journal mode does not wait for other connections, so creators take turns.
        with FileLock(self.folder / "create.lock", mode=0o600):
            connection.execute("PRAGMA journal_mode = WAL")
            schema.migrate(connection, None if self._is_scratch else self.folder)


def _connect(uri: str, *, is_passing: bool = False) -> _Connection:
    connection = sqlite3.connect(
        uri,
        uri=True,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=_Connection,
    )
    connection.is_passing = is_passing
    connection.row_factory = sqlite3.Row
    # fullfsync: on macOS a plain fsync stops at the drive's cache. secure_delete: `forget` relies on it.
    for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _empty_palace() -> _Connection:
    connection = _connect(":memory:", is_passing=True)
    connection.deserialize(schema.empty_palace())
    connection.execute("PRAGMA query_only = ON")
    return connection


@contextmanager
def _begun(connection: sqlite3.Connection, mode: str) -> Iterator[None]:
    if connection.in_transaction:
        yield
        return
    with connection:
        connection.execute(f"BEGIN {mode}")
        schema.format_of(connection)  # a newer mempalace may have migrated it since it was opened
        yield
