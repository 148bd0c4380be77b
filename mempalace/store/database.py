"""Queries and transactions on the palace's one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mempalace import files
from mempalace.errors import DamagedError, PalaceError
from mempalace.language.languages import ENGLISH, Languages
from mempalace.store import connections, schema
from mempalace.store.connections import Connection, Files, connect

FILE_NAME = "palace.sqlite3"
REPAIR = "Run `mempalace doctor`. `mempalace restore` lists the backups."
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
    sqlite3.SQLITE_CORRUPT: ("The database is damaged", REPAIR),
    sqlite3.SQLITE_NOTADB: (
        "This is not a palace's database",
        "Check the path. If it is right, `mempalace restore` lists the backups.",
    ),
}


def listed(values: Iterable[object]) -> str:
    """Any number of values as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))


def record_languages(connection: sqlite3.Connection, languages: Languages) -> None:
    connection.execute("INSERT OR REPLACE INTO meta VALUES ('languages', ?)", (str(languages),))


class _Thread(threading.local):
    connection: Connection | None = None


class Database:
    """Safe to share between threads. Until the first write creates the file, it reads as empty."""

    def __init__(
        self, folder: Path, *, read_only: bool = False, is_scratch: bool = False, if_new: Languages = ENGLISH
    ) -> None:
        """A scratch database is itself a copy, so none is kept when it is migrated."""
        self._if_new = if_new
        self._is_scratch = is_scratch
        self.folder = folder
        self.path = folder / FILE_NAME
        self.read_only = read_only
        self._pool = connections.Pool(self.path)
        self._thread = _Thread()
        # Threads queue here, since SQLite's own wait sleeps and polls.
        self._writer = threading.RLock()

    @property
    def era(self) -> int:
        """It changes when another file has taken this one's place. Whatever is cached must then go."""
        return connections.continuity(self.path).breaks

    @property
    def languages(self) -> Languages:
        """As the palace records them, which another process may change. Format 1 has no record."""
        if recorded := self.value("SELECT value FROM meta WHERE key = 'languages'"):
            return Languages(tuple(recorded.split(",")))
        return ENGLISH if self.path.exists() else self._if_new

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        if held := self._thread.connection:  # entering a context costs as much as a short query
            return held.execute(sql, parameters).fetchall()
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        rows = self.rows(sql, *parameters)
        return rows[0] if rows else None

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def table(self, columns: str, source: str, *parameters: object) -> list[list[Any]]:
        """`SELECT columns FROM source` in one piece, for texts and plain numbers, and in no certain order.

        `sqlite3` gives up the interpreter at every value, so threads that read many mostly wake each other.
        """
        sql = f"SELECT json_group_array(json_array({columns})) FROM {source}"
        rows: list[list[Any]] = json.loads(self.value(sql, *parameters))
        return rows

    def stream(self, sql: str, *parameters: object) -> Iterator[sqlite3.Row]:
        """Rows one at a time. Use it inside a `snapshot`."""
        with self.connection() as connection:
            cursor = connection.execute(sql, parameters)
        # Not `yield from cursor`, which would close it, perhaps after its connection.
        yield from iter(cursor.fetchone, None)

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
        if (held := self._thread.connection) and held.in_transaction:
            with self._writer:
                yield held
            return
        with self.maintenance() as connection, _begun(connection, "IMMEDIATE"):
            yield connection

    @contextmanager
    def maintenance(self) -> Iterator[Connection]:
        """The writer's connection outside a transaction, which `VACUUM` and a restore need."""
        with self._writer, self.connection(create=True) as connection:
            yield connection
            if not connection.in_transaction and not self._pool.is_current(connection):
                raise PalaceError(
                    f"{self.path} was replaced, moved or deleted during this change, which it does not hold.",
                    "Check that the palace is where it should be, and try again.",
                )

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Reads that agree with each other, whatever others write meanwhile. Do not write inside one."""
        with self.connection() as connection, _begun(connection, "DEFERRED"):
            yield connection

    @contextmanager
    def connection(self, *, create: bool = False) -> Iterator[Connection]:
        """The connection that this thread already holds, or else one lent for the block."""
        if held := self._thread.connection:
            yield held
            return
        try:
            with self._lent(create) as connection:
                self._thread.connection = connection
                yield connection
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if not code and str(error).startswith("Could not decode"):
                # Its own message quotes the text, which may be of any wing.
                raise DamagedError(
                    f"The database is damaged: {self.path} (some text is garbled).", REPAIR
                ) from None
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
        self._pool.close()

    @contextmanager
    def _lent(self, create: bool) -> Iterator[Connection]:
        writing = create and not self.read_only
        connection = self._pool.take(writing=writing) or self._open(writing)
        try:
            yield connection
        finally:
            self._pool.give_back(connection)

    def _open(self, create: bool) -> Connection:
        try:
            if create and not self.path.exists():
                self._create()
            connection = self._open_file(create) if create or self.path.exists() else _empty_palace()
        except OSError as error:
            raise PalaceError(
                f"The palace cannot be opened at {self.folder}: {error.strerror}.",
                "Choose a folder that you can write to, with --palace.",
            ) from error
        with suppress(sqlite3.DatabaseError):  # damage is for the caller's own query to meet
            connections.continuity(self.path).opened(connection)
        return connection

    def _create(self) -> None:
        """Aside and then renamed, so that a file with no palace in it is always a sign of damage."""
        partial = files.partial_in(self.folder)
        with connections.creation_lock(self.path):
            if self.path.exists():
                return
            try:
                partial.touch(0o600)  # SQLite gives its log the permissions of this file
                with closing(connect(partial)) as connection:
                    schema.migrate(connection)
                    record_languages(connection, self._if_new)
                    connection.execute("PRAGMA journal_mode = WAL")
                connections.remove_log(self.path)
                files.replace(partial, self.path)
            finally:
                files.remove(partial)

    def _open_file(self, writing: bool) -> Connection:
        opened = Files.at(self.path)
        if opened.is_empty:
            raise self._holds_no_palace()
        with ExitStack() as unless_ready:
            connection = unless_ready.enter_context(closing(self._connect_file(writing)))
            found = schema.format_of(connection)
            if found < 1:
                raise self._holds_no_palace()
            if found < schema.FORMAT and writing:
                self._migrate(connection)
            elif found < schema.FORMAT:
                schema.stand_in(connection)
                connection.stands_in_for = found
            connection.files = opened._replace(log=Files.at(self.path).log)
            unless_ready.pop_all()
            return connection

    def _holds_no_palace(self) -> DamagedError:
        return DamagedError(
            f"The database is damaged: {self.path} (it has been emptied, or holds no palace).",
            "`mempalace restore` lists the backups. To start afresh instead, delete that file.",
        )

    def _connect_file(self, writing: bool) -> Connection:
        try:
            return connect(self.path, "mode=ro" if self.read_only else "mode=rw")
        except sqlite3.OperationalError as error:
            # A read-only folder or a full disk has no room for SQLite's WAL files. While they are empty, all is here.
            wal = Path(f"{self.path}-wal")
            if (
                writing
                or error.sqlite_errorcode & 0xFF not in _UNWRITABLE
                or (wal.exists() and wal.stat().st_size)
            ):
                raise
        return connect(self.path, "immutable=1", is_passing=True)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # Changing the journal mode does not wait for other connections, so processes take turns.
        with connections.creation_lock(self.path):
            connection.execute("PRAGMA journal_mode = WAL")
            schema.migrate(connection, None if self._is_scratch else self.folder)


def _empty_palace() -> Connection:
    connection = connect(None)
    connection.stands_in_for = 0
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
